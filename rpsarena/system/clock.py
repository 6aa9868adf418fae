"""The clock of `time.monotonic_ns`, for kernels."""

import ctypes
from typing import NamedTuple

from rpsarena.core.arrays import Ints, create_ints
from rpsarena.core.kernel import call_native, kernel
from rpsarena.system.libc import get_function_address

NANOSECONDS_PER_SECOND = 10**9


class NativeClock(NamedTuple):
    read_clock: int  # a function of Python's C API that needs no GIL
    nanoseconds: Ints


def create_native_clock() -> NativeClock:
    address = get_function_address(ctypes.pythonapi, "PyTime_MonotonicRaw")
    return NativeClock(address, create_ints(1))


@kernel
def read_nanoseconds(clock: NativeClock) -> int:
    call_native(clock.read_clock, clock.nanoseconds.ctypes.data)
    return int(clock.nanoseconds[0])
