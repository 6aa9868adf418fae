"""Run test code with its kernels compiled for another processor."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from rpsarena.jit import binding

# LLVM infers the other features from the name. `jit/shuffles.py` reads these.
FEATURES = {
    "x86-64": "+sse2",
    "x86-64-v2": "+ssse3",
    "x86-64-v3": "+avx2",
    "znver4": "+avx2,+avx512f",
}


def call_on_processor(processor, function, *arguments):
    """Return `function(*arguments)`, or skip the test if the host cannot run `processor`'s code."""
    host_features = binding.get_host_cpu()[1].split(",")
    if processor != "host" and not set(FEATURES[processor].split(",")) <= set(host_features):
        pytest.skip(f"the host cannot run {processor} code")
    return call_in_subprocess(processor, function, *arguments)


def call_in_subprocess(processor, function, *arguments):
    """The compilation target is fixed for the life of a process, so each needs a new one."""
    with ProcessPoolExecutor(1, get_context("spawn"), select_processor, (processor,)) as executor:
        return executor.submit(function, *arguments).result()


def select_processor(processor):
    if processor != "host":
        binding.get_host_cpu = lambda: (processor, FEATURES[processor])
    binding.compile_in_subprocess = compile_in_process


def compile_in_process(kernel, arguments, symbol, label):
    from rpsarena.jit.compiler import compile_object  # reads the processor when imported

    return compile_object(kernel, arguments, symbol)
