import random


class Stack(list):
    push = list.append


def add_up():
    numbers = [int(input(f"Number {n}? ")) for n in (1, 2)]
    print(f"The total is {sum(numbers)}   ")


def save(names, path):
    with open(path, "w") as file:
        file.write("\n".join(sorted(names)))


def pick(items, k):
    return random.sample(items, k)


def classify(weights):
    return [("light", "heavy")[weight > 2] for weight in weights]


def depth(tree):
    def below(node, level):
        return max([level + 1, *(below(each, level + 1) for each in node)]) if type(node) is list else level

    return below(tree, 0)


def centred(x):
    return x - x.sum() / x.size


for number in range(3):
    print(number)
