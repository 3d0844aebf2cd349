"""What the grader found + what staff decided + the roster and the deadline = the gradebook."""
