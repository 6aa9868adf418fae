"""A corrupt journal never changes a result."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from helpers import IS_WINDOWS, ROOT, write_file

import rpsarena

BOTS = ["random", "markov1", "rotate", "faulty.py"]
JOURNAL_PATH = Path("run/journal.sqlite")
CORRUPTION_COUNT = 20 if IS_WINDOWS else 200  # each starts processes, which is slow without fork


def run_tournament(bots=BOTS, **options):
    return rpsarena.run_tournament(bots, **{"rounds": 30, "matches": 3, "out": "run"} | options)


@pytest.fixture
def expected_csv():
    write_file("faulty.py", "output = 'R' if input != 'S' else None")
    run_tournament(save_moves=True)
    return Path("run/matches.csv").read_bytes()


def test_bit_flips_and_truncations_change_no_result(expected_csv, caplog):
    rng = random.Random(1)
    original = JOURNAL_PATH.read_bytes()
    # Most of this small file is zeros, so flip bits only in nonzero bytes and in the header.
    offsets = [offset for offset, byte in enumerate(original) if byte or offset < 100]
    for trial in range(CORRUPTION_COUNT):
        corrupted = bytearray(original)
        if trial % 5:
            corrupted[rng.choice(offsets)] ^= 1 << rng.randrange(8)
        else:
            del corrupted[rng.randrange(len(original)) :]
        JOURNAL_PATH.write_bytes(corrupted)
        caplog.clear()
        results = run_tournament(save_moves=trial % 2 == 0)
        assert Path("run/matches.csv").read_bytes() == expected_csv
        assert "is corrupt" in caplog.text or not results.played_count


def test_only_the_corrupt_matches_are_played_again(expected_csv, caplog):
    with closing(sqlite3.connect(JOURNAL_PATH)) as journal, journal:
        journal.execute("UPDATE chunks SET records = zeroblob(length(records)) WHERE rowid = 1")
    assert 1 <= run_tournament().played_count <= 3
    assert "is corrupt" in caplog.text
    assert Path("run/damaged-1/matches.csv").read_bytes() == expected_csv


def test_with_an_emptied_journal_a_different_run_cannot_replace_the_results(expected_csv):
    JOURNAL_PATH.write_bytes(b"")
    for overrides in (
        {"bots": ["rock", "copy"]},
        {"matches": 2},
        {"seed": 5},
        {"bots": BOTS[:1], "against": BOTS[1:]},
    ):
        with pytest.raises(rpsarena.InputError, match="--fresh"):
            run_tournament(**overrides)
    assert Path("run/matches.csv").read_bytes() == expected_csv
    assert run_tournament().played_count == 18
    assert Path("run/damaged-1/moves.csv").exists()
    assert Path("run/matches.csv").read_bytes() == expected_csv


def test_schema_version_1_migrates_with_every_match():
    shutil.copytree(ROOT / "tests" / "stored" / "format-1", ".", dirs_exist_ok=True)

    def read_chunks():
        with closing(sqlite3.connect(JOURNAL_PATH)) as journal:
            columns = "name, digest, b, first, faults, records, moves"
            return set(journal.execute(f"SELECT {columns} FROM chunks JOIN bots ON a = bots.id"))

    original_chunks = read_chunks()
    rpsarena.run_tournament(["rock", "copy"], rounds=20, out="run")
    assert original_chunks and read_chunks() > original_chunks
    assert not Path("run/damaged-1").exists()
    for file in (ROOT / "tests/stored/format-1/run").iterdir():
        assert Path("run/before-upgrade-1", file.name).read_bytes()[100:] == file.read_bytes()[100:]


def test_a_wrong_seed_in_schema_version_1_is_detected_as_corruption():
    shutil.copytree(ROOT / "tests" / "stored" / "format-1", ".", dirs_exist_ok=True)
    original_csv = Path("run/matches.csv").read_bytes()
    with closing(sqlite3.connect(JOURNAL_PATH)) as journal, journal:
        journal.execute("UPDATE run SET seed = '3'")
    with pytest.raises(rpsarena.InputError, match="corrupt"):
        run_tournament(["gambler.py", "stumbler.py"], rounds=20)
    assert Path("run/matches.csv").read_bytes() == original_csv
