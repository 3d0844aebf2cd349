def fee(kg):
    return 3 + 1.5 * max(0, kg - 2)
