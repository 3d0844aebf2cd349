import random


class Stack(list):
    push = list.append

    def pop(self):
        return list.pop(self, 0)


def add_up():
    return f"The total is {int(input()) + int(input())}"


def save(names, path):
    with open(path, "w") as file:
        file.write(" ".join(sorted(names)))


def pick(items, k):
    return [random.choice(items)] * k


def classify(weights):
    return ["heavy" if weight >= 2 else "light" for weight in weights]


def depth(tree):
    level, lists = 0, [tree]
    while lists:
        level, lists = level + 1, [each for node in lists for each in node if type(each) is list]
    return level


def total(x):
    found = 0
    for each in x:
        found += each
    return found


def centred(x):
    return x - total(x) / x.size
