def postage(kg):
    return 3 * kg
