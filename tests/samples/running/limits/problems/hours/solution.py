days = 7
hours = days * 24
