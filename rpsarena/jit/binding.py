"""Run kernels as machine code, from a cache on disk.

Loading an object file takes llvmlite alone, which starts many times faster than Numba.
"""

import ctypes
import hashlib
import logging
import struct
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding as llvm

from rpsarena.core.files import get_cached
from rpsarena.core.source_digest import compute_source_digest
from rpsarena.jit.compiler_pool import compile_in_subprocess
from rpsarena.system.libc import LIBC, get_function_address

log = logging.getLogger(__name__)

MATH_FUNCTIONS = ("cos", "exp", "expf", "log")
ENTRY_POINT_TYPE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p)

# Both are keyed by a kernel and its argument types.
_addresses: dict[tuple[object, ...], int] = {}
_load_locks: dict[tuple[object, ...], threading.Lock] = {}
_link_lock = threading.Lock()


class ObjectCode(NamedTuple):
    symbol: str  # of its entry point
    content: bytes


class NativeFunction:
    """`kernel(n, *arguments)` as a native function of `n` alone, run without the GIL.

    Arguments are numbers, C-contiguous arrays, and (named) tuples of these. Compiled code calls it
    with `call_native(function.address, n, function.arguments_address)`. Give a slow-compiling
    kernel a `label`, which names it in the log, in errors and in the cache. A process that cannot
    read the cache passes `get_object_code`.
    """

    def __init__(
        self,
        kernel: Callable[..., int],
        *arguments: object,
        label: str = "",
        get_object_code: Callable[[], ObjectCode] | None = None,
    ) -> None:
        words: list[int] = []
        layout: list[object] = [kernel]
        flatten_arguments(arguments, words, layout)
        key = tuple(layout)
        if key not in _addresses:
            with _load_locks.setdefault(key, threading.Lock()):
                if key not in _addresses:
                    _addresses[key] = _link_object_code(
                        get_object_code()
                        if get_object_code
                        else get_cached_object_code(kernel, arguments, label)
                    )
        self._arguments = arguments  # keeps the arrays alive while their addresses are in use
        self._packed_arguments = (ctypes.c_int64 * len(words))(*words)
        self.address = _addresses[key]
        self.arguments_address = ctypes.addressof(self._packed_arguments)
        self._entry_point = ENTRY_POINT_TYPE(self.address)

    def __call__(self, n: int) -> int:
        return int(self._entry_point(n, self.arguments_address))


def flatten_arguments(values: tuple[Any, ...], words: list[int], layout: list[object]) -> None:
    """Append `values` to `words` as 64-bit integers, and their types to `layout`."""
    for value in values:
        if isinstance(value, np.ndarray):
            if not value.flags.c_contiguous:
                raise TypeError(f"expected a C-contiguous array, got strides {value.strides}")
            words += value.ctypes.data, *value.shape
            layout += value.dtype, value.ndim
            continue
        layout.append(type(value))
        if isinstance(value, tuple):
            flatten_arguments(value, words, layout)
        elif isinstance(value, float):
            words += struct.unpack("q", struct.pack("d", value))
        else:
            words.append(value)


def get_cached_object_code(
    kernel: Callable[..., int], arguments: tuple[object, ...], label: str
) -> ObjectCode:
    """Compile the kernel on a cache miss."""
    layout: list[object] = []
    flatten_arguments(arguments, [], layout)
    source_digests = (
        compute_source_digest(kernel.__module__),
        compute_source_digest("rpsarena.jit.compiler"),
    )
    cache_key = repr((source_digests, layout, get_host_cpu(), llvm.llvm_version_info))
    symbol = f"{kernel.__name__}_{hashlib.sha256(cache_key.encode()).hexdigest()[:24]}"
    name = label or kernel.__name__

    def compile_kernel() -> bytes:
        if label:
            log.info("Compiling %s (first use only)", label)
        return compile_in_subprocess(kernel, arguments, symbol, name)

    return ObjectCode(symbol, get_cached((name, cache_key), compile_kernel))


def _link_object_code(object_code: ObjectCode) -> int:
    """Link `object_code` into this process, and return the address of its entry point."""
    with _link_lock:
        engine = get_execution_engine()
        engine.add_object_file(llvm.ObjectFileRef.from_data(object_code.content))
        engine.finalize_object()
        return int(engine.get_function_address(object_code.symbol))


@cache
def get_execution_engine() -> Any:
    # A Windows process may have several C runtimes, which round these differently.
    for name in MATH_FUNCTIONS:
        llvm.add_symbol(name, get_function_address(LIBC, name))
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), create_target_machine())


@cache
def get_host_cpu() -> tuple[str, str]:
    """Return the name and features of the CPU that kernels are compiled for."""
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def create_target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    name, features = get_host_cpu()
    if target.triple.startswith("x86"):
        features += ",+prefer-no-gather,+prefer-no-scatter"  # both are slower than scalar access
    return target.create_target_machine(name, features, opt=3, jit=True)
