"""Keeping freed memory for the next slice. Page faults would take up to half of the time."""

import ctypes
import os

import numpy as np

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
_LARGEST_KEPT = 31 << 20
_DASKS_TRIM_THRESHOLD = "65536"


def keep_freed_memory() -> None:
    """glibc keeps up to twice the largest block that was freed, unless told otherwise (mallopt(3)).

    Dask tells it otherwise in every worker. That is undone, but a user's own setting is left.
    """
    np.empty(_LARGEST_KEPT, np.uint8)
    by_dask = os.environ.get("MALLOC_TRIM_THRESHOLD_") == _DASKS_TRIM_THRESHOLD
    if by_dask and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_KEPT)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_KEPT)
