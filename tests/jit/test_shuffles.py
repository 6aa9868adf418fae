import numpy as np
import pytest
from processors import call_on_processor

from rpsarena.core.arrays import create_records
from rpsarena.core.kernel import kernel
from rpsarena.core.vectors import (
    BLOCK_SIZE,
    LANES,
    MAX_DIFFERENCE,
    count_greater,
    sum_differences,
    transpose_rows,
    update_maxima,
)
from rpsarena.jit import binding


@kernel
def run_shuffles(row, rows, states):
    state = states[0]
    for start in range(0, len(state.columns), BLOCK_SIZE):
        transpose_rows(rows, start, state.columns)
    for i in range(len(state.maxima)):
        update_maxima(state.tables, row, state.columns[i], state.maxima[i])
        count_greater(state.tables, row, state.columns[i + 1], state.maxima[i], state.counts[i])
    return sum_differences(state.differences, rows[0].padded_bytes, rows[row].padded_bytes)


def assert_shuffles_match_scalar(entry_type, entry_count, difference_count, row_size):
    rng = np.random.default_rng(1)
    rows = create_records(LANES, padded_bytes=("u1", (row_size,)))
    rows.padded_bytes = rng.integers(entry_count, size=(LANES, row_size))
    states = create_records(
        1,
        columns=("u1", (row_size, LANES)),
        tables=(entry_type, (3, entry_count)),
        maxima=(entry_type, (20, LANES)),
        counts=("u1", (20, LANES)),
        differences=("u1", (difference_count,)),
    )
    limits = np.iinfo(entry_type)
    for field in states.tables, states.maxima:
        field[:] = rng.integers(limits.min, limits.max, size=field.shape, endpoint=True)
    states.differences = np.minimum(np.arange(difference_count), MAX_DIFFERENCE)
    expected = states.copy()
    for row in range(3):
        total = binding.NativeFunction(run_shuffles, rows, states)(row)
        assert total == run_shuffles(row, rows, expected)
        assert expected.counts.any()
        assert states.tobytes() == expected.tobytes()


def check_both_entry_types():
    binding.compute_source_digest = str
    binding.get_cached = lambda key, compute: compute()
    assert_shuffles_match_scalar("i1", entry_count=16, difference_count=16, row_size=LANES)
    # With this row size, a lane's sum of differences exceeds 255.
    assert_shuffles_match_scalar("i2", entry_count=24, difference_count=32, row_size=4096)


@pytest.mark.parametrize("processor", ["host", "x86-64", "x86-64-v2", "x86-64-v3"])
def test_shuffles_equal_their_scalar_versions_at_each_vector_width(processor):
    call_on_processor(processor, check_both_entry_types)
