"""One assignment: its config, its problems and their keys."""
