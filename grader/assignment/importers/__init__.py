"""Converting an Otter or nbgrader source into a solved notebook with `%%problem` cells.

source.ipynb ─► otter or nbgrader ─► Original ─► converting ─► Converted ─► writing ─► the course

`converting` takes each test apart (`steps`), decides which values come back from the student's process
(`splitting`), and keeps the first form of the test (`cases`) that the solved notebook passes (`kernel`).
"""
