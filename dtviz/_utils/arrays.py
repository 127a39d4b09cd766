"""Index arithmetic for processing many nodes in one NumPy call. Nothing here knows about trees."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

# The names document what an array holds; NumPy's own typing cannot follow the arithmetic.
type FloatArray = NDArray[Any]
type IntArray = NDArray[Any]
type BoolArray = NDArray[Any]

#: Arrays are processed in blocks of about this many elements, which fit in the CPU cache.
BLOCK_SIZE = 40_000


@cache
def warm_up_allocator() -> None:
    """Free one large array, after which glibc reuses blocks instead of mapping new pages."""
    np.empty(50 * BLOCK_SIZE)


class Segments:
    """A partition of an array's last axis into consecutive segments, such as one for each node.

    The reductions need every segment to be non-empty.

    >>> segments = Segments(np.array([2, 3]))
    >>> segments.sum_values(np.array([1, 2, 10, 20, 30]))
    array([ 3, 60])
    >>> segments.cumsum_inplace(np.array([1, 2, 10, 20, 30]))
    array([ 1,  3, 10, 30, 60])
    """

    def __init__(self, sizes: IntArray) -> None:
        self.sizes = sizes
        self.stops = np.add.accumulate(sizes)
        self.starts = self.stops - sizes

    @classmethod
    def from_labels(cls, labels: IntArray) -> Segments:
        """Return the runs of equal adjacent values in `labels`."""
        is_boundary = np.ones(len(labels) + 1, bool)
        np.not_equal(labels[1:], labels[:-1], out=is_boundary[1:-1])
        boundaries = is_boundary.nonzero()[0]
        return cls(boundaries[1:] - boundaries[:-1])

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def segment_indices(self) -> IntArray:
        """The index of each element's segment."""
        return self.repeat_values(np.arange(len(self)))

    def repeat_values(self, per_segment: NDArray[Any]) -> NDArray[Any]:
        """Give each element its segment's value."""
        return per_segment.repeat(self.sizes, axis=-1)

    def enumerate_from(self, starts: IntArray) -> IntArray:
        """Number the elements of segment i upward from `starts[i]`."""
        offsets = self.repeat_values(starts - self.starts)
        return offsets + np.arange(len(offsets))

    def sum_values(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return each segment's sum."""
        return np.add.reduceat(values, self.starts, axis=-1)

    def cumsum_inplace(self, values: IntArray, totals: IntArray | None = None) -> IntArray:
        """Overwrite `values` with a cumulative sum that restarts in each segment."""
        totals = self.sum_values(values) if totals is None else totals
        values[..., self.starts[1:]] -= totals[..., :-1]
        return values.cumsum(axis=-1, out=values)

    def find_first_max(
        self, scores: FloatArray, tolerance: FloatArray
    ) -> tuple[FloatArray, IntArray]:
        """Return each segment's maximum, and the first index within `tolerance` of it."""
        maxima = np.maximum.reduceat(scores, self.starts, axis=-1)
        tied = (scores >= self.repeat_values(maxima - tolerance)).ravel().nonzero()[0]
        row_offsets = np.arange(0, scores.size, scores.shape[-1]).reshape(*scores.shape[:-1], 1)
        return maxima, tied[tied.searchsorted(row_offsets + self.starts)] - row_offsets


class RecordArrays:
    """A base for dataclasses whose fields are arrays with one element, or row, for each record."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def _get_arrays(self) -> list[NDArray[Any]]:
        return [getattr(self, name) for name in self.__dataclass_fields__]

    def select_records(self, indices: IntArray) -> Self:
        """Return a copy of the records at `indices`."""
        return type(self)(*[array.take(indices, 0) for array in self._get_arrays()])

    def mask_records(self, is_kept: BoolArray) -> Self:
        """Return the first `len(is_kept)` records, with zeros in those that are not kept."""
        copy = self.select_records(np.arange(len(is_kept)))
        for array in copy._get_arrays():
            array[~is_kept] = 0
        return copy

    @classmethod
    def concatenate_records(cls, parts: Sequence[Self]) -> Self:
        """Return the records of all `parts` in order."""
        fields = zip(*[part._get_arrays() for part in parts], strict=True)
        return cls(*map(_concatenate_padded, fields))

    def set_read_only(self) -> None:
        for array in self._get_arrays():
            array.setflags(write=False)


def _concatenate_padded(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Concatenate, padding narrower matrices with zeros."""
    if arrays[0].ndim == 2:
        width = max(array.shape[1] for array in arrays)
        arrays = [
            array if array.shape[1] == width else _pad_columns(array, width) for array in arrays
        ]
    return np.concatenate(arrays)


def _pad_columns(matrix: NDArray[Any], width: int) -> NDArray[Any]:
    padded = np.zeros((len(matrix), width), matrix.dtype)  # much faster than np.pad
    padded[:, : matrix.shape[1]] = matrix
    return padded


def make_blocks(row_count: int, row_length: int, block_size: int = BLOCK_SIZE) -> list[slice]:
    """Slice the rows of a matrix into blocks of about `block_size` elements."""
    step = max(1, block_size // max(1, row_length))
    return [slice(start, min(start + step, row_count)) for start in range(0, row_count, step)]


def group_by_size(sizes: IntArray, block_size: int) -> Iterator[IntArray]:
    """Group indices so that each group, padded to its largest size, fills about `block_size`.

    >>> [group.tolist() for group in group_by_size(np.array([2, 9, 3, 2]), block_size=10)]
    [[1], [2, 0, 3]]
    """
    if len(sizes) and len(sizes) * sizes.max() <= block_size:
        yield np.arange(len(sizes))
        return
    order, start = (-sizes).argsort(kind="stable"), 0
    while start < len(order):
        stop = start + max(1, block_size // sizes[order[start]])
        yield order[start:stop]
        start = stop


def has_variation(values: FloatArray) -> BoolArray:
    """Return which rows of a matrix hold at least two distinct values other than NaN."""
    return np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)


def mask_to_bounds(mask: BoolArray) -> FloatArray:
    """Map True to ∞ and False to −∞. A minimum with the result is faster than a masked write."""
    bounds = mask.astype(float)
    bounds -= 0.5
    bounds *= np.inf
    return bounds


def find_first_true(mask: BoolArray) -> IntArray:
    """Return `mask.argmax(axis=0)`, faster when that axis is short."""
    if mask.shape[1] < 200 or len(mask) > 255:
        return mask.argmax(axis=0)
    descending = np.arange(len(mask), 0, -1, dtype=np.uint8)[:, None]
    return (len(mask) - (mask * descending).max(axis=0, initial=1)).astype(np.intp)


def cumsum_second_axis(values: FloatArray) -> FloatArray:
    """Return `values.cumsum(axis=1)`, faster when that axis is short."""
    if values[:, 0].size < 100:
        return values.cumsum(axis=1)
    sums = values.swapaxes(0, 1).copy()
    for previous, current in pairwise(sums):
        current += previous
    return sums.swapaxes(0, 1)


def find_unique(keys: IntArray, key_limit: int) -> tuple[IntArray, IntArray]:
    """Return `np.unique(keys, return_inverse=True)`, faster for keys below a small `key_limit`.

    >>> find_unique(np.array([7, 2, 7]), key_limit=10)
    (array([2, 7]), array([1, 0, 1]))
    """
    if key_limit > 64 * keys.size + 4096:  # too sparse for a lookup table
        return np.unique(keys, return_inverse=True)
    is_present = np.zeros(key_limit, bool)
    is_present[keys] = True
    unique_keys = is_present.nonzero()[0]
    inverse = np.empty(key_limit, np.intp)
    inverse[unique_keys] = np.arange(len(unique_keys))
    return unique_keys, inverse.take(keys)


def downcast_codes(codes: IntArray, max_code: int) -> IntArray:
    """Convert to the narrowest unsigned dtype, which NumPy gathers and sorts fastest."""
    return codes.astype(np.min_scalar_type(max_code))
