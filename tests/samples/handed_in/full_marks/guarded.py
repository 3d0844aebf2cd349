def double(x):
    return x * factor
def total(x):
    return x.sum()
if __name__ == '__main__':
    factor = 2
    while True:
        double(1)
