"""The `kernel` and `inlined` decorators: Numba functions with one signature and a safe cache."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin

import numba
import xxhash
from numba import types
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from ngramkit.runtime.arrays import WRITABLE

_Function = TypeVar("_Function", bound=Callable[..., Any])

_PLAIN_TYPES = {
    bool: types.boolean,
    int: types.int64,
    float: types.float64,
    bytes: numba.typeof(b""),
}

# Kernels allocate nothing, so they run without Numba's reference counting.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: _Function) -> _Function:
    """Compile `function` at its first call, for its annotated types. It releases the GIL."""
    dispatcher = _OneSignature(function, targetoptions={**_OPTIONS, "nogil": True})
    with suppress(RuntimeError):  # No folder is writable: compile in every process.
        dispatcher._cache = _Cache(function)
    return cast(_Function, dispatcher)


def inlined(function: _Function) -> _Function:
    """A helper that only kernels can call, and that becomes part of them."""
    options = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return cast(_Function, _OneSignature(function, targetoptions=options))


def entry_point(compiled: _Function) -> _Function:
    """A kernel's machine code without the check of its arguments' types, which takes 0.3 µs."""
    dispatcher = cast(_OneSignature, compiled)
    dispatcher._compile_for_args()
    return cast(_Function, dispatcher.overloads[dispatcher.signatures[0]].entry_point)


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        _, declared, *marks = get_args(annotation)
        return declared.copy(readonly=False) if WRITABLE in marks else declared
    if issubclass(annotation, tuple):
        fields = [_numba_type(field) for field in annotation.__annotations__.values()]
        return types.BaseTuple.from_types(fields, annotation)
    return _PLAIN_TYPES[annotation]


class _OneSignature(CPUDispatcher):  # type: ignore[misc]
    """Converts arguments to the annotated types, where Numba would compile again for each mix."""

    def _compile_once(self) -> None:
        with global_compiler_lock:
            if self._can_compile:
                if self.stats.cache_path is None:
                    _announce_compilation()
                hints = self.py_func.__annotations__
                self.compile(tuple(_numba_type(hints[name]) for name in hints if name != "return"))
                self.disable_compile()

    def _compile_for_args(self, *args: Any) -> Any:  # A call from Python.
        # On another thread, since a Ctrl-C that arrives inside one of LLVM's callbacks is lost.
        if self._can_compile:
            pool = ThreadPoolExecutor(1, "ngramkit-compiler")
            compiling = pool.submit(self._compile_once)
            pool.shutdown(wait=False)
            compiling.result()
            pool.shutdown()
        return self

    def get_call_template(self, args: Any, kws: Any) -> Any:  # A call from another kernel.
        self._compile_once()
        return super().get_call_template(args, kws)


class _CacheFiles(CompileResultCacheImpl):  # type: ignore[misc]
    def get_filename_base(self, fullname: str, abiflags: str) -> Any:
        # Numba itself misses changes to helpers in other files, and the bounds-check flag.
        checked = "-checked" if numba.config.BOUNDSCHECK else ""
        return super().get_filename_base(f"{fullname}-{_source_hash()}{checked}", abiflags)


class _Cache(FunctionCache):  # type: ignore[misc]
    _impl_class = _CacheFiles

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, and SciPy, which cached code does not need.
        try:
            if (compiled := self._load_overload(sig, target_context)) is not None:
                return compiled
        except Exception:  # A damaged entry is a miss.
            with suppress(OSError):
                self.flush()
        _announce_compilation()
        target_context.refresh()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # A full disk here is no reason to fail the user's job.
            super().save_overload(sig, data)
            for file in Path(self.cache_path).glob("*.nb[ci]"):
                if _source_hash() not in file.name:
                    file.unlink()


@cache
def _source_hash() -> str:
    sources = (file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py")))
    return xxhash.xxh3_64_hexdigest(b"".join(sources))


@cache
def _announce_compilation() -> None:
    logging.getLogger("ngramkit").warning(
        "ngramkit: compiling code on its first use here; later runs skip these few seconds"
    )
