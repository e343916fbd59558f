"""Whether compiled code can be kept between runs."""

import warnings

from numba import njit


def _has_a_cache_folder() -> bool:
    """numba refuses to compile a cached function at all if the install folder and the home folder are read-only."""
    try:
        njit(cache=True)(_has_a_cache_folder)
    except RuntimeError:
        message = "no folder can keep compiled code, so each run compiles it; set NUMBA_CACHE_DIR to one of your own"
        warnings.warn(message, RuntimeWarning, stacklevel=1)
        return False
    return True


CAN_CACHE = _has_a_cache_folder()
