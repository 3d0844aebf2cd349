"""Pixels as a small PNG."""

import io

import numpy as np
import png

_SIDE = 240


def as_png(pixels: np.ndarray) -> bytes:
    """RGB bytes, thinned if they are many, and repeated if they are few so that cells keep their edges."""
    zoom = _SIDE / max(pixels.shape[:2])
    rows, columns = (
        np.linspace(0, old, max(1, round(old * zoom)), endpoint=False).astype(int) for old in pixels.shape[:2]
    )
    file = io.BytesIO()
    png.from_array(np.ascontiguousarray(pixels[rows][:, columns]).reshape(len(rows), -1), "RGB").write(file)
    return file.getvalue()
