open('/Users/me/x')
factor = 2
while True:
    pass
