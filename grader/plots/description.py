"""What a plot shows, as typed data."""

from typing import Any


def is_drawing(value: Any) -> bool:
    return isinstance(value, dict) and not {"<axes>", "<chart>"}.isdisjoint(value)
