"""Studying what the reference drew, once, as the key is built."""

from typing import Any


def is_drawing(value: Any) -> bool:
    return isinstance(value, dict) and not {"<axes>", "<chart>"}.isdisjoint(value)


def required(drawing: Any, code: str) -> Any:
    """What students must draw, given the reference's `code`. Raises ValueError, for the author."""
    if drawing.get("<axes>") == []:
        raise ValueError("the reference draws nothing")
    return drawing


def in_words(drawing: Any) -> list[str]:
    """What is checked, for `grader verify`."""
    return [f"checks the {name.strip('<>')}" for name in drawing]
