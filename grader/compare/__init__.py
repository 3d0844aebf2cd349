"""Comparing a student's value with the reference's, and showing the first difference."""
