grader.check("cost")
grader.check("first_line")
grader.check("draw")
grader.check("strays")
diary = ["dear " + "diary"]
parcels["kg"] = 0
lines.read()
random.seed(1)
