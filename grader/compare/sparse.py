"""Sparse matrices, by the cells that either one stores. Their formats are free."""

from typing import Any

import numpy as np
import scipy.sparse

from grader.compare import dtypes, numbers, values
from grader.compare.rules import Criteria, Difference


def same_sparse(actual: Any, expected: Any, criteria: Criteria) -> None:
    if "type" in criteria.rules.exact and actual.returned_as != expected.returned_as:
        kind = "the sparse format is wrong"
        raise Difference(kind, f"expected the {expected.returned_as} format, got {actual.returned_as}")
    if "dtype" in criteria.rules.exact:
        dtypes.same_dtype(actual, expected)
    if not scipy.sparse.issparse(actual):
        actual = _numbers(values.to_array(actual, expected), expected)
    if actual.shape != expected.shape:
        raise values.wrong_shape("the shape is wrong", actual, expected)
    places, found, wanted = _stored(actual, expected)
    marked = numbers.different_numbers(found, wanted, criteria)
    if not marked.any():
        return
    at = f"at {list(divmod(int(places[marked.argmax()]), expected.shape[1]))}"
    difference = values.wrong_cell(found[marked][0], wanted[marked][0], at)
    if (
        actual.shape == actual.shape[::-1]
        and not numbers.different_numbers(*_stored(actual.T, expected)[1:], criteria).any()
    ):
        difference.kind = "the result is transposed"
        difference.hint = "The values are right, but rows and columns are swapped."
    raise difference


def _numbers(dense: np.ndarray, expected: Any) -> np.ndarray:
    if dense.dtype == object and not all(isinstance(cell, (int, float)) for cell in dense.flat):
        raise values.wrong_type(dense, expected)
    try:
        return (
            dense if dense.dtype.isnative and dense.dtype not in (object, np.float16) else dense.astype(float)
        )
    except OverflowError:
        raise Difference("a value is wrong") from None


def _stored(actual: Any, expected: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The places, row by row, where either matrix stores a cell, and the cells of each there."""
    both = [scipy.sparse.coo_array(matrix, copy=True) for matrix in (actual, expected)]
    for matrix in both:
        matrix.sum_duplicates()
    own = [matrix.row.astype(np.int64) * expected.shape[1] + matrix.col for matrix in both]
    places = np.union1d(*own)
    found, wanted = (np.zeros(len(places), matrix.dtype) for matrix in both)
    found[np.searchsorted(places, own[0])] = both[0].data
    wanted[np.searchsorted(places, own[1])] = both[1].data
    return places, found, wanted
