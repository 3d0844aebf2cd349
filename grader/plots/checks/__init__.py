"""Comparing one panel with the reference's. Each check raises Difference.

A Difference's kind is shown for hidden cases too, so names and numbers go only in its message.
"""
