import time

rows = open("rows.txt").read().split()
count = len(rows) + 1
doubled = 2 * count
first = rows[0]


def sign(x):
    return 1


slow = time.sleep(1000)
