"""Kernels: Python functions that `jit` can compile to machine code.

The decorators import nothing, and return the function unchanged.
"""

from __future__ import annotations

TYPE_CHECKING = False  # bots' processes import this, and `typing` would slow their start-up
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Function = TypeVar("Function", bound=Callable[..., object])

KERNELS: list[Callable[..., object]] = []
NO_ALIAS_KERNELS: set[Callable[..., object]] = set()


def kernel(function: Function) -> Function:
    """Make `function` callable from compiled code. A kernel may neither allocate nor raise."""
    KERNELS.append(function)
    return function


def no_alias(function: Function) -> Function:
    """Declare that a kernel's arrays do not overlap, so that more loops can be vectorised."""
    NO_ALIAS_KERNELS.add(function)
    return function


def call_native(address: int, *arguments: int) -> int:
    """Call the C function at `address`. Its arguments and result are 64-bit integers."""
    raise TypeError("call_native is available only in compiled code")
