"""The one way loops are compiled.

Kernels release the GIL and run on the pool in `parallel.py`; numba's own threading aborts when two jobs use it at once.
numba's cache does not notice a change in another file, so a kernel calls only kernels of its own module.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from workbench.locations import kernel_cache_folder

os.environ["NUMBA_CACHE_DIR"] = str(kernel_cache_folder())

import numba
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def _can_cache() -> bool:
    """Where it cannot write to its folder, numba would write beside the program."""
    with suppress(OSError):
        kernel_cache_folder().mkdir(parents=True, exist_ok=True)
    return os.access(kernel_cache_folder(), os.W_OK)


_CAN_CACHE = _can_cache()


def _compiled(function: Function, **options: Any) -> Function:
    """A kernel that cannot be kept, as on a full disk, still runs.

    numba has no public way to say so, which is why `pyproject.toml` bounds its version.
    """
    made = numba.njit(nogil=True, cache=_CAN_CACHE, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    keep = made._cache.save_overload

    def keep_if_there_is_room(*compiled: object) -> None:
        with suppress(OSError):
            keep(*compiled)

    made._cache.save_overload = keep_if_there_is_room
    return made


def kernel(function: Function) -> Function:
    return _compiled(function)


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered so that they vectorise. NaN and infinity keep their meaning."""
    return _compiled(function, fastmath={"reassoc", "contract"})


def leaf_kernel(function: Function) -> Function:
    """A kernel that makes no arrays, and so need not count references, which would swamp its short loops."""
    return _compiled(function, _nrt=False, forceinline=True)


def inlined(function: Function) -> Function:
    """A small part of a kernel, pasted into its callers so that passing arrays to it costs nothing."""
    return numba.njit(inline="always", error_model="numpy")(function)


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(context: Any, word: Any) -> Any:
    """In a kernel, the place of the lowest bit that is set in a 64-bit word."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return numba.int64(word), emit
