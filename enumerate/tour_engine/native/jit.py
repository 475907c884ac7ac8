"""Compiling kernels with numba: on first use, once for an installation, and no more than must be."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from types import SimpleNamespace
from typing import Any, NoReturn, TypeVar, cast

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from tour_engine.errors import BadInput
from tour_engine.native.kernel_cache import KernelCache

log = logging.getLogger("tour_engine.jit")

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: _Function) -> _Function:
    """Compile on first use, cache on disk, and run without the GIL."""
    return cast(_Function, _cached(function))


def bare_kernel(function: _Function) -> _Function:
    """A kernel that allocates no array, and so can slice arrays without counting references."""
    return cast(_Function, _cached(function, _nrt=False))


def helper(function: _Function) -> _Function:
    """A part of a kernel that Python never calls. LLVM inlines it, and it must not allocate arrays.

    Reference counting is off inside it, since counting costs two atomic operations per array per call.
    """
    options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False, **_OPTIONS}
    dispatcher = numba.njit(pipeline_class=_HelperCompiler, **options)(function)
    if numba.config.DISABLE_JIT:
        return cast(_Function, dispatcher)
    dispatcher.__class__ = _Helper
    return cast(_Function, _without_literals(dispatcher))


def view(function: _Function) -> _Function:
    """A helper that returns a slice of an array, which numba allows only if it does the inlining itself."""
    return cast(_Function, numba.njit(inline="always", **_OPTIONS)(function))


def is_ready(function: Any) -> bool:
    """Whether this kernel is loaded or on disk, so that calling it is unlikely to compile."""
    return bool(numba.config.DISABLE_JIT or function.overloads or function._cache.holds_any())


def compile_seconds() -> float:
    """The wall seconds that this process has so far spent compiling or loading kernels, or awaiting that."""
    return _clock.seconds


class _Clock:
    """Its methods run under numba's compiler lock, which one thread holds at a time."""

    def __init__(self) -> None:
        self._total = 0.0
        self._since: float | None = None

    @property
    def seconds(self) -> float:
        since = self._since
        return self._total + (0.0 if since is None else time.perf_counter() - since)

    @contextmanager
    def running(self) -> Iterator[None]:
        with global_compiler_lock:
            if self._since is not None:
                yield
                return
            self._since = time.perf_counter()
            try:
                yield
            finally:
                self._total, self._since = self.seconds, None


_clock = _Clock()
compiling = _clock.running
"""A context whose time counts towards `compile_seconds`."""


@cache
def announce() -> None:
    """Say, once a process, why nothing seems to happen."""
    log.info("Compiling the kernels, once for this installation ...")


class _AnnouncingCache(KernelCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        if (loaded := super().load_overload(signature, context)) is None:
            announce()
        return loaded


def _cached(function: Callable[..., Any], **options: bool) -> Any:
    if numba.config.DISABLE_JIT:
        return wraps(function)(lambda *_: _refuse_to_interpret())
    # Called from a helper, it would inherit `forceinline`, and crowd the caller's loops out of registers.
    dispatcher = numba.njit(nogil=True, forceinline=False, **_OPTIONS, **options)(function)
    dispatcher._cache = _AnnouncingCache(function)
    dispatcher.compile = compiling()(dispatcher.compile)
    return _without_literals(dispatcher)


def _without_literals(dispatcher: Any) -> Any:
    """numba would compile a callee again for each constant argument, which LLVM folds anyway."""
    template, unliteral = dispatcher.get_call_template, numba.types.unliteral
    dispatcher.get_call_template = lambda args, named: template(tuple(map(unliteral, args)), named)
    return dispatcher


def _refuse_to_interpret() -> NoReturn:
    raise BadInput("NUMBA_DISABLE_JIT is set, but the kernels run only when they are compiled: unset it")


class _Helper(CPUDispatcher):  # type: ignore[misc]
    def __call__(self, *_: object, **__: object) -> NoReturn:
        """It has no machine code of its own, and numba would jump to address 0."""
        raise TypeError(f"{self.__name__} is a part of a kernel, and Python cannot call it")


class _HelperLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever inlined, and so is optimised and made into machine code by its callers alone.

    numba would do both at every level of helpers, each time for all that lies below.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """Once it is finished, there is no machine code in which to store an environment's address."""
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class _HelperCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
