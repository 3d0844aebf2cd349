"""Figures and charts: read into plain data beside the student's code, and compared outside it."""
