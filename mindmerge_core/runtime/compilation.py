"""Numba decorators for entry points and for the kernels that they call."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba import extending
from numba.extending import register_jitable

from mindmerge_core.runtime.compile_cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """An entry point: compiled, cached on disk, and run without the interpreter's lock."""
    # Numba reads this setting when it decorates. Restoring it leaves the user's own numba code alone.
    config: Any = numba.config
    folder = cache_folder()
    previous = config.CACHE_DIR
    config.CACHE_DIR = str(folder)
    try:
        options: dict[str, Any] = {**_OPTIONS, "cache": folder is not None, "nogil": True, "_nrt": True}
        return cast(Function, numba.njit(**options)(function))
    finally:
        config.CACHE_DIR = previous


def intrinsic(generator: Callable[..., Any]) -> Callable[..., Any]:
    """A function written in LLVM instructions. Its callers leave out the generator's first argument."""
    return extending.intrinsic(generator)


def kernel(function: Function) -> Function:
    """A step that is compiled into its entry points, and is plain Python to any other caller.

    It must neither allocate nor return arrays. Reference counting is off, since it would cost two atomic
    operations per call for each array of a named tuple.
    """
    return cast(Function, register_jitable(_nrt=False, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A kernel so small that passing its named tuples would cost more than its body."""
    return cast(Function, register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function))
