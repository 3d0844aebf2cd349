from .core import twice
