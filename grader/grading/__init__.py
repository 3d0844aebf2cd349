"""From a course and a class to stored results."""
