"""A child cannot start processes, so importing this makes the standard pools run their work in threads."""

import concurrent.futures
import multiprocessing.context
import multiprocessing.pool
import threading
from typing import Any

_context: Any = multiprocessing.context.BaseContext
_context.Lock = lambda _: threading.Lock()  # the real one lives in /dev/shm, which a child cannot write
_context.Pool = lambda _, *arguments, **keywords: multiprocessing.pool.ThreadPool(*arguments, **keywords)
vars(multiprocessing).update(Pool=multiprocessing.pool.ThreadPool)
vars(concurrent.futures).update(ProcessPoolExecutor=concurrent.futures.ThreadPoolExecutor)
