with open("notes.log", "w") as file:
    file.write("dear " + "diary")
cost = cost + 0 * len(open("notes.log").read())
