"""`grader mark`: the local web app in which staff mark by hand."""
