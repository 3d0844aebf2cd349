"""Redrawing a described plot for feedback. Nothing that a student's process rendered is ever shown."""
