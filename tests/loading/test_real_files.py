"""Bots in realistic forms: course files, notebooks, archives and compiled programs."""

import io
import json
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from helpers import CASES, find_python_interpreter, format_moves, read_csv_rows, write_file

import rpsarena

PAPER_BOT = "def agent(obs, conf):\n    return 1\n"


@pytest.fixture(autouse=True)
def copy_cases(tmp_path):
    shutil.copytree(CASES / "formats", tmp_path, dirs_exist_ok=True)


def play_moves(bot, opponent="rotate", **options):
    match = rpsarena.play_match(bot, opponent, rounds=4, matches=2, **options)
    assert not match.results.faults
    assert (match.moves[0] == match.moves[1]).all()
    return format_moves(match.moves[0][0])


def get_load_error(bot, **options):
    with pytest.raises(rpsarena.InputError) as exc_info:
        rpsarena.play_match(bot, "rock", **options)
    return str(exc_info.value)


@pytest.mark.parametrize(
    ("bot", "expected"),
    [
        ("course_function.py", "PPSR"),
        ("course_classes.py:Reflect", "PRPS"),
        ("two_classes.py:Mine", "PPPP"),
        ({"file": "two_classes.py", "entry": "ForTesting"}, "SSSS"),
        ("helper_last.py:agent", "RPSR"),
        ("wordy.py", "PPPP"),
        ("saved_cell.py", "PPPP"),
        ("repo/agents/fixed.py", "PPPP"),
    ],
)
def test_each_file_plays_the_intended_moves(bot, expected):
    assert play_moves(bot) == expected


def test_several_candidates_are_listed():
    assert "Player, Human, Reflect, as in course_classes.py:Reflect" in get_load_error(
        "course_classes.py"
    )
    assert "Mine, ForTesting" in get_load_error("two_classes.py")
    assert "defines no 'Mien'" in get_load_error("two_classes.py:Mien")
    write_file(
        "game.py", "def abbey(prev_opponent_play): return 'S'\ndef kris(prev_play): return 'P'"
    )
    assert "abbey, kris" in get_load_error("game.py")
    assert play_moves("game.py:abbey") == "SSSS"


def test_an_abstract_base_class_is_not_a_candidate():
    source = """
        from rpsarena import Bot
        class Base(Bot):
            def move(self, mine, theirs): return self.guess()
        class MyBot(Base):
            def guess(self): return "scissors"
    """
    assert play_moves(write_file("a.py", source)) == "SSSS"


def test_faults_and_check_report_an_implicitly_selected_entry_point():
    expected = "`beats` was taken as the agent, since Kaggle takes the file's last callable"
    fault = rpsarena.play_match("helper_last.py", "rock").results.faults["helper_last"]
    assert expected in fault.first.cause
    write_file("slow.py", "def agent(obs, conf): return 1\ndef wait(obs):\n    while 1: pass")
    assert "`wait` was taken" in rpsarena.check("slow.py", time_limit=0.2)[0].problem
    assert "`player` was taken" in rpsarena.check("course_function.py")[0].note


def test_check_reports_a_bot_that_plays_a_constant_move(run_cli):
    success_message = "All is well"
    assert success_message in run_cli("check", "course_classes.py:Reflect").stdout
    stdout = run_cli("check", "wordy.py").stdout
    assert "plays paper throughout" in stdout and success_message not in stdout


@pytest.mark.parametrize(
    "source",
    [
        "output = ' Paper'",
        "def agent(obs, conf): return 'p'",
        "def player(prev_play): return 'PAPER'",
    ],
)
def test_full_names_and_lower_case_are_valid_moves(source):
    assert play_moves(write_file("a.py", source)) == "PPPP"
    assert (
        play_moves({"command": [sys.executable, "-c", r"print('s\nPaper\nROCK\nscissors')"]})
        == "SPRS"
    )


def test_an_ambiguous_return_value_is_not_a_valid_move():
    for source in "def player(prev_play): return 1", "def choose(last): return 'P'":
        assert rpsarena.check(write_file("a.py", source))[0].problem


def write_notebook(name, *cells):
    code_cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return write_file(
        name, json.dumps({"cells": [{"cell_type": "markdown", "source": "# Hi"}, *code_cells]})
    )


def test_a_bot_is_loaded_from_a_notebooks_writefile_or_code_cells():
    cells = (
        "!pip install x",
        "%%writefile helper.py\nMOVE = 2",
        "%%writefile submission.py\nimport helper",
        "%%writefile -a submission.py\ndef agent(obs, conf): return helper.MOVE",
        "evaluate('rps')",
    )
    assert play_moves(write_notebook("a.ipynb", *cells)) == "SSSS"
    write_file("plan.txt", "P")
    cells = "%matplotlib inline", "def player(prev_play): return open('plan.txt').read()"
    assert play_moves(write_notebook("b.ipynb", *cells)) == "PPPP"
    two_bots = write_notebook(
        "c.ipynb", f"%%writefile x.py\n{PAPER_BOT}", "%%writefile y.py\noutput = 'S'"
    )
    assert "several bots. Specify one of x.py, y.py, as in c.ipynb:y.py" in get_load_error(two_bots)
    assert play_moves("c.ipynb:y.py") == "SSSS"
    assert "contains no bot" in get_load_error(write_notebook("d.ipynb", "x = 1"))
    assert "cannot be read as a notebook" in get_load_error(write_file("e.ipynb", "{"))
    assert "f.ipynb/x.py, line 1: syntax error" in get_load_error(
        write_notebook("f.ipynb", "%%writefile x.py\ndef (")
    )


def write_archive(name, files):
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, text in files.items():
                archive.writestr(member, text)
        return name
    with tarfile.open(name, "w:gz") as archive:
        for member, text in files.items():
            entry = member if isinstance(member, tarfile.TarInfo) else tarfile.TarInfo(member)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return name


def test_a_bot_is_loaded_from_an_archive():
    main_source = (
        "import sys\nsys.path.append('/kaggle_simulations/agent')\nfrom model import MOVE\n"
    )
    main_source += "agent = lambda o, c: MOVE"
    model_source = "MOVE = int(open('/kaggle_simulations/agent/data/' + 'w%d' % 1).read())"
    files = {
        "./main.py": main_source,
        "model.py": model_source,
        "data/w1": "2",
        "other.py": PAPER_BOT,
    }
    assert play_moves(write_archive("submission.tar.gz", files)) == "SSSS"
    assert (
        play_moves(
            write_archive(
                "a.zip", {"a/bot.py": PAPER_BOT, "__MACOSX/a/._bot.py": "x", "a/notes.md": ""}
            )
        )
        == "PPPP"
    )
    assert "several bots" in get_load_error(
        write_archive("b.zip", {"x.py": PAPER_BOT, "y.py": PAPER_BOT})
    )
    assert "contains no bot" in get_load_error(write_archive("c.zip", {"x.txt": ""}))


def test_an_unsafe_or_corrupt_archive_is_rejected(monkeypatch):
    link = tarfile.TarInfo("main.py")
    link.type = tarfile.SYMTYPE
    link.linkname = "../wordy.py"
    assert "is a link" in get_load_error(write_archive("a.tar.gz", {link: ""}))
    for name in "../escaped.py", "/escaped.py":
        assert "outside its directory" in get_load_error(write_archive("b.zip", {name: PAPER_BOT}))
    escaping_definition = {"a.yaml": f"file: a.py\nfiles: [{Path('wordy.py').absolute()}]"}
    assert "resolves outside" in get_load_error(write_archive("c.zip", escaping_definition))
    assert "cannot be read as an archive" in get_load_error(write_file("d.zip", "text"))
    monkeypatch.setattr("rpsarena.core.limits.MAX_BOT_FILES_BYTES", 10_000)
    assert "exceeds the limit" in get_load_error(
        write_archive("e.zip", {"a.py": PAPER_BOT, "bomb": "0" * 10**6})
    )


@pytest.mark.parametrize("compression", [zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA])
def test_a_zip_with_corrupt_compressed_data_is_rejected(compression):
    with zipfile.ZipFile("a.zip", "w", compression) as archive:
        archive.writestr("bot.py", PAPER_BOT)
    content = bytearray(Path("a.zip").read_bytes())
    content[40:60] = b"\xff" * 20
    Path("a.zip").write_bytes(content)
    assert "a.zip: cannot be read as an archive" in get_load_error("a.zip")


def test_a_bot_from_a_glob_cannot_import_from_its_parent_directory():
    write_file("class/bob/bot.py", PAPER_BOT)
    write_file(
        "class/eve/bot.py", "from bob.bot import agent as bob\ndef agent(obs, conf): return 0"
    )
    assert "imports 'bob'" in rpsarena.check("class/*/bot.py")[1].problem


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_program_is_built_once_and_in_the_sandbox():
    write_file("c/move.h", "#define MOVE 'S'")
    write_file(
        "c/bot.c",
        '#include <stdio.h>\n#include "move.h"\nint main() { for (;;) { printf("%c\\n", MOVE); } }',
    )
    assert (
        play_moves(write_file("c/bot.yaml", "build: cc -O1 -o bot bot.c\ncommand: ./bot")) == "SSSS"
    )
    assert sorted(path.name for path in Path("c").iterdir()) == ["bot.c", "bot.yaml", "move.h"]
    write_file("c/move.h", "#error no move")
    assert "its build failed: move.h:1:2: error: #error no move" in get_load_error("c/bot.yaml")
    outside_file = Path("outside.txt").absolute()
    assert "Permission denied" in get_load_error(
        {"build": ["sh", "-c", f": > {outside_file}"], "command": "./bot"}
    )
    timestamp_bot = {
        "build": ["sh", "-c", "date +%N > n"],
        "command": ["sh", "-c", "tr 0-9 RPSRPSRPSR < n | fold -w1 | tac"],
    }
    assert len(play_moves(timestamp_bot)) == 4


def test_the_python_option_applies_to_a_whole_directory():
    write_file("old/a.py", "import sys\noutput = 'RP'[sys.version_info[1] == 8]")
    results = rpsarena.run_tournament(
        "old", "rock", rounds=3, python=find_python_interpreter("3.8")
    )
    assert results.standings[0].mean_score == 3


def test_an_adapter_runs_a_courses_own_interface():
    adapter = """
        import rpsarena, names
        def adapt(module):
            class Adapted(rpsarena.Bot):
                def move(self, mine, theirs):
                    return names.MOVES[module.choose(len(theirs))]
            return Adapted
    """
    write_file("course/adapter.py", adapter)
    write_file("course/names.py", "MOVES = 'RPS'")
    write_file("course/class/ann.py", "import util\ndef choose(n): return util.ONE")
    write_file("course/class/util.py", "ONE = 1")
    write_file("course/class/bob.py", "def choose(n): return 1 // 0")
    config = write_file(
        "course/contest.yaml", "bots: [class]\nagainst: [rock, ../wordy.py]\nadapter: adapter.py"
    )
    results = rpsarena.run_tournament(config, rounds=4, matches=1)
    assert [(row.bot, row.total_score) for row in results.standings] == [("ann", 4), ("bob", -8)]
    assert "(bob.py, line 1)" in results.faults["bob"].first.cause


def test_skipped_files_are_counted_and_listed_with_the_reason(run_cli):
    files = {"a.py": "import util\noutput = 'R'", "util.py": "", "notes.md": "", "x.py": "x = 1"}
    for name, text in files.items():
        write_file(f"class/{name}", text)
    stdout = run_cli("tournament", "class", "rock", "--out", "run").stdout
    assert "Passed over: 3 files" in " ".join(stdout.split())
    metadata = json.loads(Path("run/results.json").read_text())
    skip_reasons = {entry["path"]: entry["reason"] for entry in metadata["passed_over"]}
    assert skip_reasons.keys() == {"class/util.py", "class/notes.md", "class/x.py"}
    assert skip_reasons["class/util.py"] == "it is used by a.py"


def test_inline_parameters_become_standings_columns():
    write_file(
        "custom.py", "from rpsarena import Bot\nclass A(Bot): move = lambda s, *_: s.params['move']"
    )
    bots = ["multi5,focus=2,orders=[1,2]", "custom.py,move=P", "custom.py:A,move=S", "rock"]
    rpsarena.run_tournament(bots, rounds=5, matches=1, out="run")
    param_columns = {
        row["bot"]: (row["focus"], row["move"]) for row in read_csv_rows("run/standings.csv")
    }
    assert param_columns == {
        "multi5-focus=2-orders=[1,2]": ("2", ""),
        "custom-move=P": ("", "P"),
        "custom:A-move=S": ("", "S"),
        "rock": ("", ""),
    }
    assert "Did you mean 'population'" in get_load_error("gairps,populaton=9")
