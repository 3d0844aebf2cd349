from __future__ import annotations
def double(x: Array) -> Array:
    return x * 2
def total(x):
    return x.sum()
