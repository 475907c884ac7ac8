"""Compiling kernels with numba, with a cache that is never stale and never required.

numba notices a change in a kernel's own file only, so the cache folder is named after a hash of the
kernel's whole subpackage and of the shared kernel modules. With no writable folder, nothing is cached.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])
_ROOT = Path(__file__).parent


def kernel(function: _Function) -> _Function:
    """Compile on first use, cache on disk, and run without the GIL."""
    return _cached(function)


def bare_kernel(function: _Function) -> _Function:
    """A kernel that allocates no array, and so can slice arrays without counting references."""
    return _cached(function, _nrt=False)


def _cached(function: _Function, **options: bool) -> _Function:
    folder = _cache_folder(Path(function.__code__.co_filename).parent)
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = folder or previous
    try:
        return cast(
            _Function, numba.njit(cache=bool(folder), nogil=True, error_model="numpy", **options)(function)
        )
    finally:
        numba.config.CACHE_DIR = previous


def helper(function: _Function) -> _Function:
    """A part of a kernel that Python never calls. LLVM inlines it, and it must not allocate arrays.

    Reference counting is off inside it, since counting costs two atomic operations per array per call.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(_Function, numba.njit(error_model="numpy", forceinline=True, **options)(function))


@cache
def _cache_folder(package: Path) -> str | None:
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for source in [_ROOT / "jit.py", _ROOT / "bits.py", *sorted(package.rglob("*.py"))]:
        digest.update(source.read_bytes())
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for base in filter(os.path.isabs, [os.path.expanduser(numba.config.CACHE_DIR), home]):
        folder = Path(base, "knight-tours", f"{package.name}-{digest.hexdigest()[:16]}")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return str(folder)
    return None
