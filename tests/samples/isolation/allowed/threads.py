from concurrent.futures import ThreadPoolExecutor
list(ThreadPoolExecutor(4).map(abs, x))
