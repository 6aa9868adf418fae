"""The functions of `core/vectors.py` as byte shuffles.

Numba calls each `_specialize_` function with the argument types, and compiles the function that it
returns. A vector consists of 16-byte blocks. No shuffle crosses a block: that is slow on AVX2.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import batched
from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from rpsarena.core.vectors import (
    BLOCK_SIZE,
    LANES,
    MAX_DIFFERENCE,
    count_greater,
    sum_differences,
    transpose_rows,
    update_maxima,
)
from rpsarena.jit.binding import get_host_cpu


def _select_lookup_instruction() -> tuple[str | None, int]:
    """Return the LLVM intrinsic that indexes a block by bytes, if any, and its width in bytes."""
    features = get_host_cpu()[1].split(",")
    if "+avx2" in features:
        return "llvm.x86.avx2.pshuf.b", 32
    if "+ssse3" in features:
        return "llvm.x86.ssse3.pshuf.b.128", 16
    if llvm.get_process_triple().startswith(("aarch64", "arm64")):
        return "llvm.aarch64.neon.tbl1.v16i8", 16
    return None, 16


LOOKUP_INSTRUCTION, VECTOR_BYTES = _select_lookup_instruction()
ENTRIES_PER_BYTE_SUM = 255 // MAX_DIFFERENCE
BYTE = ir.IntType(8)
INDEX = ir.IntType(32)
BLOCK = ir.VectorType(BYTE, BLOCK_SIZE)
VECTOR = ir.VectorType(BYTE, VECTOR_BYTES)


def _specialize_transpose(rows: Any, start: Any, columns: Any) -> Callable[..., None]:
    row_size = rows.dtype.size

    @_create_intrinsic
    def transpose_blocks(builder: Any, source: Any, target: Any) -> None:
        def load_row(row: int) -> Any:
            lanes = range(row, VECTOR_BYTES, BLOCK_SIZE)
            blocks = [_load(builder, BLOCK, source, lane * row_size) for lane in lanes]
            return _shuffle(builder, blocks[0], blocks[-1], range(VECTOR_BYTES))

        for index, vector in enumerate(_generate_transpose(builder, load_row, range(BLOCK_SIZE))):
            _store(builder, vector, target, index * LANES)

    def transpose_vectors(rows: Any, start: int, columns: Any) -> None:
        for lane in range(0, LANES, VECTOR_BYTES):
            transpose_blocks((rows[lane].padded_bytes[start:], columns[start, lane:]))

    return transpose_vectors


def _generate_transpose(builder: Any, load_row: Callable[[int], Any], rows: range) -> Iterator[Any]:
    """Yield the bytes of `rows`, interleaved within each block. Recursion limits spills."""
    if len(rows) == 1:
        yield load_row(rows[0])
        return
    halves = [list(_generate_transpose(builder, load_row, rows[i::2])) for i in (0, 1)]
    for pair in zip(*halves, strict=True):
        for start in 0, BLOCK_SIZE // 2:
            indices = [
                block + start + offset // 2 + offset % 2 * VECTOR_BYTES
                for block in range(0, VECTOR_BYTES, BLOCK_SIZE)
                for offset in range(BLOCK_SIZE)
            ]
            yield _shuffle(builder, pair[0], pair[1], indices)


def _specialize_update_maxima(
    tables: Any, row: Any, indices: Any, maxima: Any
) -> Callable[..., None]:
    entry_count = tables.shape[1]

    @_create_intrinsic
    def update_vector(builder: Any, table: Any, indices: Any, maxima: Any) -> None:
        entries = _generate_lookup(builder, table, entry_count, _load(builder, VECTOR, indices))
        old_maxima = _load(builder, entries.type, maxima)
        is_greater = builder.icmp_signed(">", entries, old_maxima)
        _store(builder, builder.select(is_greater, entries, old_maxima), maxima)

    def update_vectors(tables: Any, row: int, indices: Any, maxima: Any) -> None:
        for lane in range(0, LANES, VECTOR_BYTES):
            update_vector((tables[row], indices[lane:], maxima[lane:]))

    return update_vectors if LOOKUP_INSTRUCTION else update_maxima


def _specialize_count_greater(
    tables: Any, row: Any, indices: Any, limits: Any, counts: Any
) -> Callable[..., None]:
    entry_count = tables.shape[1]

    @_create_intrinsic
    def count_vector(builder: Any, table: Any, indices: Any, limits: Any, counts: Any) -> None:
        entries = _generate_lookup(builder, table, entry_count, _load(builder, VECTOR, indices))
        is_greater = builder.icmp_signed(">", entries, _load(builder, entries.type, limits))
        increments = builder.zext(is_greater, VECTOR)
        _store(builder, builder.add(_load(builder, VECTOR, counts), increments), counts)

    def count_vectors(tables: Any, row: int, indices: Any, limits: Any, counts: Any) -> None:
        for lane in range(0, LANES, VECTOR_BYTES):
            count_vector((tables[row], indices[lane:], limits[lane:], counts[lane:]))

    return count_vectors if LOOKUP_INSTRUCTION else count_greater


def _specialize_sum_differences(table: Any, first: Any, second: Any) -> Callable[..., int]:
    (entry_count,), (row_size,) = table.shape, first.shape
    sums_type = ir.VectorType(INDEX, VECTOR_BYTES)

    @partial(_create_intrinsic, return_type=types.int32)
    def sum_row(builder: Any, table: Any, first: Any, second: Any) -> Any:
        function_type = ir.FunctionType(INDEX, [sums_type])
        name = f"llvm.vector.reduce.add.v{VECTOR_BYTES}i32"
        add_lanes = get_or_insert_function(builder.module, function_type, name)
        total = INDEX(0)
        for starts in batched(range(0, row_size, VECTOR_BYTES), ENTRIES_PER_BYTE_SUM, strict=False):
            sums = VECTOR(None)
            for start in starts:
                indices = builder.xor(
                    *(_load(builder, VECTOR, row, start) for row in (first, second))
                )
                sums = builder.add(sums, _generate_lookup(builder, table, entry_count, indices))
            total = builder.add(total, builder.call(add_lanes, [builder.zext(sums, sums_type)]))
        return total

    def sum_vectors(table: Any, first: Any, second: Any) -> int:
        return int(sum_row((table, first, second)))

    return sum_vectors if LOOKUP_INSTRUCTION else sum_differences


def _generate_lookup(builder: Any, table: Any, entry_count: int, indices: Any) -> Any:
    """Return the vector `table[indices]`, for entries of one or two bytes."""
    entry_type = table.type.pointee
    entry_size = entry_type.width // 8
    data = builder.bitcast(table, BYTE.as_pointer())
    if entry_size == 1:
        return _generate_byte_lookup(builder, data, entry_count, indices)
    half_type = ir.VectorType(entry_type, VECTOR_BYTES // 2)
    halves = []
    for start in 0, VECTOR_BYTES // 2:
        half = _shuffle(builder, indices, indices, range(start, start + VECTOR_BYTES // 2))
        # Index i becomes the bytes 2i and 2i + 1.
        offsets = builder.mul(builder.zext(half, half_type), half_type(0x0202))
        offsets = builder.bitcast(builder.add(offsets, half_type(0x0100)), VECTOR)
        entries = _generate_byte_lookup(builder, data, 2 * entry_count, offsets)
        halves.append(builder.bitcast(entries, half_type))
    return _shuffle(builder, halves[0], halves[1], range(VECTOR_BYTES))


def _generate_byte_lookup(builder: Any, data: Any, byte_count: int, offsets: Any) -> Any:
    """Return the vector `data[offsets]`. The instruction gives 0 for a negative offset."""
    function_type = ir.FunctionType(VECTOR, [VECTOR, VECTOR])
    lookup = get_or_insert_function(builder.module, function_type, LOOKUP_INSTRUCTION)
    result = VECTOR(None)
    for start in range(0, byte_count, BLOCK_SIZE):
        block = _load(builder, BLOCK, data, start)
        blocks = _shuffle(
            builder, block, block, [lane % BLOCK_SIZE for lane in range(VECTOR_BYTES)]
        )
        block_offsets = builder.sub(offsets, VECTOR(start))
        if start + BLOCK_SIZE < byte_count:
            is_in_later_block = builder.icmp_signed(">=", block_offsets, VECTOR(BLOCK_SIZE))
            block_offsets = builder.select(is_in_later_block, VECTOR(-1), block_offsets)
        result = builder.or_(result, builder.call(lookup, [blocks, block_offsets]))
    return result


def _create_intrinsic(generate_body: Callable[..., Any], return_type: Any = types.void) -> Any:
    """Return an intrinsic of a tuple of arrays. `generate_body` receives their data pointers."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = (
            context.make_array(array_type)(context, builder, builder.extract_value(*arguments, i))
            for i, array_type in enumerate(signature.args[0])
        )
        return generate_body(builder, *(array.data for array in arrays))

    return intrinsic(lambda _, arrays: (return_type(arrays), generate_code))


def _load(builder: Any, vector_type: Any, data: Any, offset: int = 0) -> Any:
    pointer = builder.bitcast(builder.gep(data, [INDEX(offset)]), vector_type.as_pointer())
    return builder.load(pointer, align=1)


def _store(builder: Any, vector: Any, data: Any, offset: int = 0) -> None:
    pointer = builder.bitcast(builder.gep(data, [INDEX(offset)]), vector.type.as_pointer())
    builder.store(vector, pointer, align=1)


def _shuffle(builder: Any, first: Any, second: Any, indices: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(INDEX, len(indices))(list(indices)))


SPECIALIZERS: dict[Callable[..., Any], Callable[..., Callable[..., Any]]] = {
    transpose_rows: _specialize_transpose,
    update_maxima: _specialize_update_maxima,
    count_greater: _specialize_count_greater,
    sum_differences: _specialize_sum_differences,
}
