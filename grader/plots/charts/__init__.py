"""Altair charts, which are compared by what they state: marks, encodings, settings and data."""
