days = 7


def days_in(weeks):
    return days * weeks
