"""Compile a kernel with Numba into an object file that runs without Numba.

Only this module and `shuffles.py` use private APIs of Numba and llvmlite, and only compiler
subprocesses import them. pyproject.toml pins both packages to the tested versions.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from typing import Any

import numba
from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.cpu import CPUTargetOptions
from numba.extending import intrinsic, overload, register_jitable
from numba.np.arrayobj import populate_array

from rpsarena.core.kernel import KERNELS, NO_ALIAS_KERNELS, call_native
from rpsarena.jit.binding import create_target_machine
from rpsarena.jit.shuffles import SPECIALIZERS

WORD = ir.IntType(64)
# No reference counts and no exceptions: the code then needs nothing from Numba's runtime.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
INLINE_OPTIONS = OPTIONS | {"forceinline": True}
RUNTIME_PREFIXES = ("numba_", "NRT_", "Py", "_Py")

if llvm.get_process_triple().startswith("x86"):
    # LLVM turns conditional moves into branches, which random moves make unpredictable.
    llvm.set_option("rpsarena", "-x86-cmov-converter=false")

# Numba would optimise and assemble each function again within each of its callers. Only the whole
# kernel is ever run, so Numba just simplifies and links, and `_optimize_module` runs once.
JITCodeLibrary._optimize_final_module = lambda library: None
JITCodeLibrary._finalize_final_module = lambda library: setattr(library, "_finalized", True)
JITCPUCodegen.set_env = lambda codegen, name, environment: None
# Numba has this flag for its parallel loops, but no option that sets it.
CPUTargetOptions.noalias = CPUTargetOptions.Mapping("noalias")


def compile_object(kernel: Callable[..., int], arguments: tuple[object, ...], symbol: str) -> bytes:
    """Return object code for `int64 symbol(int64 n, int64 *words)`: `kernel(n, *arguments)`."""
    for function in KERNELS:
        _register_kernel(function)
    unpack_arguments = _create_unpack_intrinsic(numba.typeof(arguments))

    def call_kernel(n: int, words: Any) -> int:
        return kernel(n, *unpack_arguments(words))

    signature = types.int64(types.int64, types.CPointer(types.int64))
    entry_point = numba.cfunc(signature, **OPTIONS)(call_kernel)
    module = llvm.parse_assembly(entry_point.inspect_llvm())
    machine = create_target_machine()
    _export_entry_point(module, entry_point.native_name, symbol)
    _optimize_module(module, machine)
    names = (function.name for function in module.functions)
    if runtime_symbols := [name for name in names if name.startswith(RUNTIME_PREFIXES)]:
        raise TypeError(f"the kernel allocates or can raise: it references {runtime_symbols}")
    return bytes(machine.emit_object(module))


@cache
def _register_kernel(function: Callable[..., object]) -> None:
    # Inlining a no-alias kernel before its callees would drop its `noalias` attributes.
    flags = {"noalias": True} if function in NO_ALIAS_KERNELS else {"forceinline": True}
    register_jitable(no_cfunc_wrapper=True, **flags, **OPTIONS)(function)


def _export_entry_point(module: Any, entry_name: str, symbol: str) -> None:
    """Rename `entry_name` to `symbol`, and give all other definitions internal linkage."""
    for definition in (*module.functions, *module.global_variables):
        if definition.name == entry_name:
            definition.name = symbol
        elif not definition.is_declaration:
            definition.linkage = "internal"


def _optimize_module(module: Any, machine: Any) -> None:
    module.data_layout = str(machine.target_data)
    tuning = llvm.create_pipeline_tuning_options(3)
    tuning.slp_vectorization = True  # also vectorise straight-line code
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)


def _create_unpack_intrinsic(argument_types: Any) -> Any:
    """Return the inverse of `binding.flatten_arguments` for `argument_types`."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = (builder.load(builder.gep(arguments[0], [WORD(i)])) for i in count())
        return _unpack_value(context, builder, argument_types, words)

    return intrinsic(lambda _, words: (argument_types(words), generate_code))


def _unpack_value(context: Any, builder: Any, numba_type: Any, words: Iterator[Any]) -> Any:
    if isinstance(numba_type, types.BaseTuple):
        members = [_unpack_value(context, builder, member, words) for member in numba_type]
        return context.make_tuple(builder, numba_type, members)
    if isinstance(numba_type, types.Array):
        array = context.make_array(numba_type)(context, builder)
        data = builder.inttoptr(next(words), array.data.type)
        shape = [next(words) for _ in range(numba_type.ndim)]
        strides = [WORD(context.get_abi_sizeof(context.get_data_type(numba_type.dtype)))]
        for length in reversed(shape[1:]):
            strides.insert(0, builder.mul(strides[0], length))
        populate_array(array, data, shape, strides, itemsize=strides[-1], meminfo=None)
        return array._getvalue()
    if isinstance(numba_type, types.Float):
        return builder.bitcast(next(words), ir.DoubleType())
    return context.cast(builder, next(words), types.int64, numba_type)


def _generate_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address, packed_values = arguments
    words = [
        context.cast(builder, builder.extract_value(packed_values, index), value_type, types.int64)
        for index, value_type in enumerate(signature.args[1])
    ]
    function_type = ir.FunctionType(WORD, [WORD] * len(words))
    return builder.call(builder.inttoptr(address, function_type.as_pointer()), words)


_call_intrinsic = intrinsic(
    lambda _, address, values: (types.int64(types.int64, values), _generate_call)
)
overload(call_native, strict=False, jit_options=INLINE_OPTIONS)(
    lambda address, *values: lambda address, *values: _call_intrinsic(address, values)
)
for scalar_function, specialize in SPECIALIZERS.items():
    overload(scalar_function, strict=False, jit_options=INLINE_OPTIONS)(specialize)
