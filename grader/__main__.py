"""`python -m grader`."""

import os
import sys

# `-m` puts the working folder first, where a student's random.py or numpy.py would shadow the real one.
sys.path[:] = [entry for entry in sys.path if entry not in ("", os.getcwd())]

from grader.cli import main  # noqa: E402

main()
