def size(kg):
    return "X" * int(kg >= 2) + "L"
