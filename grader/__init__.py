"""An autograder for data-science homework and quizzes."""
