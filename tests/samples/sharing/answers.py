cost = parcels.kg.sum() * rate
first_line = lines.readline()
draw = random.random()
strays = sorted(name for name in os.listdir() if name.endswith(".log"))
