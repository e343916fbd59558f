"""Large blocks of memory, on huge pages where that wastes little. Those are far cheaper to fault in and to address."""

import mmap
from contextlib import suppress
from typing import Any

import numpy as np

HUGE_PAGE = 1 << 21
_MAPPED_BYTES = 1 << 14


def zeroed(length: int, soon_used: int, kind: Any = np.int32) -> Any:
    """A large block is mapped, so that pages take memory only once written, and go back to the system with it."""
    item = np.dtype(kind).itemsize
    if (size := item * length) < _MAPPED_BYTES:
        return np.zeros(length, kind)
    # A huge page that would stay mostly empty is too dear for a block that stays small.
    filled = round(item * min(soon_used, length) / HUGE_PAGE) * HUGE_PAGE
    try:
        mapping = mmap.mmap(
            -1, size + -size % HUGE_PAGE if filled or size > HUGE_PAGE else size, access=mmap.ACCESS_COPY
        )
    except OSError:
        raise MemoryError from None
    for start, end in ((0, filled), (2 * HUGE_PAGE, len(mapping))):
        if start < end and hasattr(mmap, "MADV_HUGEPAGE"):
            with suppress(OSError):
                mapping.madvise(mmap.MADV_HUGEPAGE, start, end - start)
    return np.ndarray(length, kind, mapping)
