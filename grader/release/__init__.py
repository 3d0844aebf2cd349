"""What the grader writes for others to run: the student kit, its wheel, and the Gradescope zip."""
