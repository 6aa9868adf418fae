"""The run directory's lock. test_long_runs.py covers concurrent and killed processes."""

import errno
from pathlib import Path

import pytest
from filelock import FileLock

import rpsarena


def run_tournament(match_count):
    return rpsarena.run_tournament(["rock", "copy"], matches=match_count, rounds=5, out="run")


def test_a_locked_directory_is_rejected_before_its_journal_is_repaired():
    run_tournament(1)
    Path("run/journal.sqlite").write_bytes(b"corrupt")
    with (
        FileLock("run/.lock", blocking=False),
        pytest.raises(rpsarena.InputError, match="another run is using"),
    ):
        run_tournament(2)
    assert Path("run/journal.sqlite").read_bytes() == b"corrupt"
    assert run_tournament(2).matches == 2


@pytest.mark.posix
@pytest.mark.parametrize("error_number", [errno.ENOSYS, errno.ENOLCK])
def test_a_run_works_on_a_file_system_without_flock(error_number, monkeypatch):
    def raise_error(*_):
        raise OSError(error_number, "flock is unavailable")

    monkeypatch.setattr("fcntl.flock", raise_error)
    for match_count in 1, 2:
        assert run_tournament(match_count).matches == match_count
