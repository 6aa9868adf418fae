"""Games as researchers publish them: a row for each player, archives and DataFrames."""

import gzip
import importlib
import io
import random
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest
from helpers import CASES, format_moves, write_file

import rpsarena
from rpsarena.core import limits

GAMES_CSV = "player,round,move,opponent_move\nann,1,R,S\nann,2,P,S\n"
EXPECTED = {"ann": ["RP/SS"]}


def read_games(source, **options):
    """Return each player's games as "own moves/opponent's moves"."""
    return {
        person.name: ["/".join(map(format_moves, game)) for game in person.games]
        for person in rpsarena.measure_people(source, **options).people
    }


def read_error(source, **options):
    with pytest.raises(rpsarena.InputError) as error:
        read_games(source, **options)
    return str(error.value)


def write_rows(header, rows):
    return write_file("games.csv", "\n".join([header, *rows.split()]))


def write_zip(members):
    with zipfile.ZipFile("games.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return Path("games.zip")


def test_row_per_player_case_is_read(run_cli):
    path = CASES / "games/row_per_player.csv"
    assert read_games(path) == read_games(path, where="is_bot=0") == {"p1": ["RPSR/PPRS"]}
    assert read_games(path, where={"is_bot": True}) == {"b1": ["PPRS/RPSR"]}
    assert "Excluded 1 bot with is_bot=1" in run_cli("people", path).stderr
    flags = "--move-column", "player_move", "--where", "is_bot=0", "--where", "is_bot=1"
    assert "2 players" in run_cli("replay", path, "rock", *flags).stdout


@pytest.mark.parametrize("both_sides", [False, True])
def test_player_rows_are_joined_in_any_order(both_sides):
    rows = "1,1,a,R 1,1,b,P 1,2,a,S 1,3,a,P 1,3,b,P 2,1,c,S 2,1,d,R 2,2,c,none 2,2,d,R Total,,,"
    shuffled = " ".join(random.Random(1).sample(rows.split(), 10))
    path = write_rows("game,round,player,move", shuffled)
    expected = {"a": ["RP/PP"], "b": ["PP/RP"], "c": ["S/R"], "d": ["R/S"]}
    assert read_games(path, both_sides=both_sides) == expected


@pytest.mark.parametrize(("header", "cells"), [("group", "11221212"), ("partner", "badccdab")])
def test_rematched_player_rows_keep_one_history(header, cells):
    rows = map(",".join, zip("11112222", "abcdabcd", "RPSSPRSP", cells, strict=True))
    path = write_rows(f"period,subject,move,{header}", " ".join(rows))
    assert read_games(path) == {"a": ["RP/PS"], "b": ["PR/RP"], "c": ["SS/SP"], "d": ["SP/SR"]}


def test_a_condition_may_be_only_in_the_row_of_the_bot():
    path = write_rows("round,player,move,is_bot,condition", "1,a,R,0,NA 1,b,S,1,easy")
    assert [row["condition"] for row in rpsarena.measure_people(path).players] == ["easy"]


def test_is_bot_that_describes_the_opponent_excludes_nobody():
    assert read_games(write_rows("player,move,opponent_move,is_bot", "a,R,S,1")) == {"a": ["R/S"]}


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        (
            "round,player,move",
            "1,a,R 1,b,P 1,c,S",
            "line 4: no column 'opponent_move', and round 1",
        ),
        ("round,player,move", "1,a,R 2,a,P", "most rounds have no second row"),
        ("round,player,move", "1,a,R 1,a,P", "round 1 of a is also on line 2"),
        ("round,player,move,computer", "1,a,R,S 1,b,P,S", "use --opponent-column 4"),
        ("player,move", "a,R b,P", "no column 'opponent_move'"),
    ],
)
def test_rows_that_cannot_be_paired_are_rejected(header, rows, message):
    assert message in read_error(write_rows(header, rows))


def test_none_as_the_opponent_column_ignores_another_column_of_moves():
    path = write_rows("round,player,move,guess", "1,a,R,S 1,b,P,S")
    assert read_games(path, columns={"opponent_move": "none"}) == {"a": ["R/P"], "b": ["P/R"]}


def test_where_selects_rows_before_rounds_are_checked_and_splits_at_gaps():
    rows = "a,1,S,S,practice a,1,R,P,main a,2,P,P,main a,3,S,P,catch a,4,R,R,main b,1,R,R,catch"
    path = write_rows("player,round,move,opponent_move,phase", rows)
    assert read_games(path, where="phase=main") == {"a": ["RP/PP", "R/R"]}
    assert read_games(path, where={"phase": ["main", "catch"], "player": "a"}) == {
        "a": ["RPSR/PPPR"]
    }
    assert "Column 'phase' has 'catch', 'main'" in read_error(path, where="phase=test")
    assert "no column 'stage'" in read_error(path, where="stage=main")
    for where in "phase", "phase!=main", "=main":
        assert "expected COLUMN=VALUE" in read_error(path, where=where)


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_study_directory_is_read_without_its_test_games(run_cli, is_zipped):
    header = "player,round,move,opponent_move,seconds,bot,seed,game,condition,is_test"
    for name, is_test in ("ann", 0), ("bo", 0), ("cy", 1), ("di", 1):
        write_file(f"study/game-{name}.csv", f"{header}\n{name},1,R,S,1.5,x,1,{name},a,{is_test}\n")
    write_file("study/bonuses.csv", "ann,1.50\nbo,2.00\n")
    write_file("study/sessions/ann.csv", GAMES_CSV)
    path = shutil.make_archive("study", "zip", base_dir="study") if is_zipped else "study"
    assert read_games(path) == {"ann": ["R/S"], "bo": ["R/S"]}
    result = run_cli("replay", path, "rock")
    assert "2 players" in result.stdout
    assert (
        result.stderr == "Excluded 2 test games with is_test=1; --where is_test=1 selects them.\n"
    )
    assert "Excluded 1 test game" in read_error("study/game-cy.csv")


@pytest.mark.parametrize(
    ("suffix", "module"),
    [("gz", "gzip"), ("bz2", "bz2"), ("xz", "lzma"), ("zst", "compression.zstd")],
)
def test_a_compressed_file_is_read(suffix, module):
    content = importlib.import_module(module).compress(GAMES_CSV.encode("utf-16"))
    path = Path(f"games.csv.{suffix}")
    path.write_bytes(content)
    assert read_games(path) == read_games(".") == EXPECTED
    for corrupt_content in content[:-9], GAMES_CSV.encode():
        path.write_bytes(corrupt_content)
        assert read_error(path).startswith(f"{path}: cannot be decompressed")


def test_an_archive_is_read_without_its_other_files(caplog):
    members = {"../data/games.csv": GAMES_CSV, "__MACOSX/data/._games.csv": "\0", "README": "x"}
    assert read_games(write_zip(members | {"codebook.csv": "name,meaning\n"})) == EXPECTED
    assert "lack the move columns: codebook.csv" in caplog.text
    assert not Path("../data").exists()
    message = read_error(write_zip({"a.txt": GAMES_CSV + "ann,3,X,S"}))
    assert message.startswith(f"{Path('games.zip/a.txt')}, line 4: unknown move")


def test_files_of_one_name_are_different_people():
    path = write_zip({f"{name}/data.csv": "move,opponent_move\nR,S\n" for name in "abc"})
    assert [*read_games(path).values()] == [["R/S"]] * 3


def test_the_size_limit_applies_after_decompression(monkeypatch):
    monkeypatch.setattr(limits, "MAX_GAMES_FILE_BYTES", 1000)
    assert "exceeds the limit" in read_error(write_zip({"a.csv": GAMES_CSV + "\n" * 1000}))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.sav", b"$FL2@(#) IBM", "SPSS"),
        ("a.dta", b"<stata_dta><header>", "Stata"),
        ("a.dta", b"\x72\x02\x01\0", "Stata"),
        ("a.RData", gzip.compress(b"RDX3\n"), "RData"),
        ("a.parquet", b"PAR1\x15\x04", "Parquet"),
        ("a.json", b'[\n  {"move": "R"}]', "JSON"),
        ("a.csv", b'{"move": "R"}\n{"move": "P"}', "JSON"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", ".xls"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1", "password-protected"),
        ("a.mat", b"MATLAB 5.0 MAT-file", "MATLAB"),
        ("a.ods", b"PK\x03\x04\0", "OpenDocument"),
        ("a.csv", b"PK\x03\x04\0", "ZIP"),
        ("a.csv", gzip.compress(b"move"), "gzip"),
        ("a.tar.gz", gzip.compress(tarfile.TarInfo("a.csv").tobuf()), "tar archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_error_names_an_unsupported_format(name, content, expected):
    Path(name).write_bytes(content)
    for source in name, ".":
        assert expected in read_error(source).split(": it is ")[1]


def test_text_with_the_suffix_of_another_format_is_read():
    assert read_games(write_file("a.xls", GAMES_CSV.replace(",", "\t"))) == EXPECTED


def test_a_data_frame_is_read_like_its_file():
    pandas = pytest.importorskip("pandas")
    text = "player,round,move,opponent_move,rt,ok\n7,1,0,2,500,True\n7,2,,1,,True\n7,3,1,1,700,True"
    options = {"codes": [0, 1, 2], "where": {"ok": 1}}
    expected = rpsarena.measure_people(write_file("games.csv", text), **options).players
    frame = pandas.read_csv(io.StringIO(text))
    for variant in frame, frame.convert_dtypes(), frame.set_index(["player", "round"]):
        assert rpsarena.measure_people(variant, **options).players == expected
    assert rpsarena.replay(frame, "rock", **options).rows[0].losses == 1
    assert read_error(frame).startswith("DataFrame, line 2: unknown move")
    assert "no round with both moves" in read_error(frame[:0])


def test_an_object_that_is_not_a_data_frame_is_rejected():
    assert "expected a path, or a pandas or Polars DataFrame, got list" in read_error([1])
