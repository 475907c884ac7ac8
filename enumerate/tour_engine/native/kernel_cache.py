"""Compiled kernels on disk: a cache that is never stale and never required.

Each kernel and signature has one file. Its name says all that its code depends on, so there is no index to
keep in step, and two processes can only write equivalent files. A checksum comes first, and a file that is
damaged or unreadable is a miss, which the next save heals. See docs/how-it-works/kernels.md.
"""

import hashlib
import logging
import os
import pickle
import re
import sys
import tempfile
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

log = logging.getLogger("tour_engine.jit")

_HERE = Path(__file__).parent
_IMPORT = re.compile(rb"^from (tour_engine[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
"""Those of numba's settings that change the code."""


class KernelCache(NullCache):  # type: ignore[misc]
    """One kernel's files, in the form that a numba dispatcher asks for."""

    def __init__(self, function: Any) -> None:
        # The source is read now, as it was imported: an update during a run must not rename old code.
        source = _source_digest(Path(function.__code__.co_filename))
        closure = dumps([cell.cell_contents for cell in function.__closure__ or ()])
        identity = _short(source, function.__module__, function.__code__.co_firstlineno, closure)
        self._stem = f"{function.__name__.strip('<>')}-{identity}"

    def _name(self, signature: Any) -> str:
        return f"{self._stem}-{_short(*map(str, signature))}.nbc"

    def holds_any(self) -> bool:
        """Whether the kernel is on disk for some signature."""
        with suppress(OSError):
            return any(True for folder in folders() for _ in folder.glob(f"{self._stem}-*.nbc"))
        return False

    def load_overload(self, signature: Any, context: Any) -> Any:
        for folder in folders():
            try:
                data = (folder / self._name(signature)).read_bytes()
            except OSError:
                continue
            checksum, payload = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
            if hashlib.sha256(payload).digest() == checksum:
                # Loading needs numba's runtime, but not the registries that take so long to fill.
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *pickle.loads(payload))
            log.debug("%s is damaged, and is compiled again.", folder / self._name(signature))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            return  # it holds addresses of this process
        payload = dumps(result._reduce())
        faults = []
        for folder in folders():
            try:
                _write(folder / self._name(signature), hashlib.sha256(payload).digest() + payload)
                return
            except OSError as error:
                faults.append(f"{folder.parent}: {error.strerror}")
        _warn_once("; ".join(faults) or "there is no home folder")


@cache
def _warn_once(reason: str) -> None:
    log.warning(
        "The compiled kernels cannot be kept (%s), so each run compiles them. "
        "NUMBA_CACHE_DIR names another folder for them.",
        reason,
    )


def _write(path: Path, data: bytes) -> None:
    """Whole or not at all. After a power cut the checksum does the work of a flush."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(data)
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def folders() -> list[Path]:
    """Where kernels for this processor and these libraries are read; the first with room is written."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    bases = filter(os.path.isabs, [os.path.expanduser(numba.config.CACHE_DIR), home])
    return [Path(base, "knight-tours", _machine()) for base in bases]


def has_room(size: int) -> bool:
    """Whether this many bytes can be written to the cache."""
    for folder in folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=folder) as probe:
                probe.write(bytes(size))
            return True
    return False


@cache
def _machine() -> str:
    triple, processor, features = cpu_target.target_context.codegen().magic_tuple()
    versions = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)
    settings = (getattr(numba.config, name) for name in _SETTINGS)
    return f"{processor or 'generic'}-{_short(triple, features, *versions, *settings)}"


def _short(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def sources_of(module: Path) -> list[Path]:
    """The module, every module of the engine that it imports, however indirectly, and the compiler's."""
    found = [module, _HERE / "jit.py"]
    for path in found:
        found += [other for other in _read(path)[1] if other not in found]
    return found


@cache
def _source_digest(module: Path) -> str:
    return _short(*(_read(path)[0] for path in sources_of(module)))


@cache
def _read(module: Path) -> tuple[str, list[Path]]:
    """A module's hash, and the engine's modules that it imports at its top level."""
    source, paths = module.read_bytes(), list[Path]()
    for package, names in _IMPORT.findall(source):
        path = _HERE.parents[1].joinpath(*package.decode().split("."))
        inside = (path / f"{name}.py" for name in re.findall(r"\w+", names.decode()))
        paths += filter(Path.is_file, inside) if path.is_dir() else [path.with_suffix(".py")]
    return hashlib.sha256(source).hexdigest(), list(dict.fromkeys(paths))
