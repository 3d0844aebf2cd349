t = {'k': 0}
alias = t
alias['k'] += 1
def bump():
    t['k'] += 1
bump()
def double(x):
    return x * t['k']
def total(x):
    return x.sum()
