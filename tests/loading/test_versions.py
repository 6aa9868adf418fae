"""Bots from git revisions."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import create_virtual_environment, write_file

import rpsarena

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
BOT_SOURCE = """
    import helper
    def agent(obs, conf): return helper.MOVE if obs.step < int(open("count.txt").read()) else 0
"""


def run_git(*arguments):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


def commit_files(files, subject="Change"):
    """Return the new commit's short hash."""
    if not Path(".git").exists():
        run_git("init", "--quiet")
    for name, text in files.items():
        write_file(name, text)
    run_git("add", *files)
    run_git("commit", "--quiet", "-m", subject)
    return run_git("rev-parse", "HEAD")[:7]


@pytest.fixture
def first_commit():
    """Its bot scores 1 against rock: the number in count.txt."""
    commit = commit_files({"my.py": BOT_SOURCE, "helper.py": "MOVE = 1", "count.txt": "1"})
    run_git("tag", "v1")
    return commit


def play_against_rock(bot, **options):
    return rpsarena.play_match(bot, "rock", rounds=30, **options).score


def read_all_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@needs_git
def test_a_revision_has_its_own_modules_and_data_and_changes_no_file(first_commit):
    commit_files({"helper.py": "MOVE = 2", "count.txt": "2"})
    write_file("count.txt", "3")
    run_git("add", "count.txt")
    files = read_all_files()
    names = "my.py", "my.py@HEAD", "my.py@HEAD~1", "my.py@v1:agent", "my.py@HEAD@{0}"
    assert list(map(play_against_rock, names)) == [-3, -2, 1, 1, -2]
    assert read_all_files() == files


@needs_git
def test_a_package_on_pythonpath_comes_from_the_revision(monkeypatch):
    commit_files({"bots/my.py": "import lib\noutput = lib.MOVE", "code/lib.py": "MOVE = 'P'"})
    write_file("code/lib.py", "MOVE = 'S'")
    monkeypatch.setenv("PYTHONPATH", str(Path("code").absolute()))
    assert [play_against_rock("bots/my.py"), play_against_rock("bots/my.py@HEAD")] == [-30, 30]


@needs_git
def test_an_existing_path_is_not_split_and_a_deleted_file_still_plays():
    commit_files({"a@b/my.py": "MOVE = 'P'\noutput = MOVE"})
    shutil.rmtree("a@b")
    write_file("x.py@HEAD.py", "output = 'R'")
    names = "a@b/my.py@HEAD", "a@b/my.py@HEAD,MOVE=S", "x.py@HEAD.py"
    assert list(map(play_against_rock, names)) == [30, -30, 0]


@needs_git
def test_a_ladder_plays_only_its_new_versions(first_commit):
    commits = [first_commit]
    for count in range(2, 21):
        commits.append(commit_files({"count.txt": str(count)}))
        commit_files({"README.md": str(count)})
    options = {"rounds": 30, "matches": 2, "keep": True}
    results = rpsarena.run_tournament("my.py@v1..HEAD", "rock", **options)
    expected = {f"my@{commit}": count for count, commit in enumerate(commits, 1)}
    assert {row.bot: row.mean_score for row in results.standings} == expected
    commit_files({"count.txt": "21"})
    results = rpsarena.run_tournament("my.py@v1..HEAD", "rock", **options)
    assert (results.matches, results.played_count) == (42, 2)


@needs_git
def test_a_ladder_excludes_commits_that_cannot_load(first_commit, run_cli):
    invalid_commit = commit_files({"my.py": "def agent(:"})
    commit_files({"README.md": ""})
    commit_files({"my.py": "import missing\ndef agent(obs, conf): return 0"})
    commit_files({"my.py": "MOVE = 1\ndef agent(obs, conf): return MOVE"})
    results = rpsarena.run_tournament("my.py@v1..", "rock", rounds=30, matches=1, out="run")
    assert [row.mean_score for row in results.standings] == [30, 1]
    assert len(results.left_out) == 2
    assert results.left_out[0].startswith(f"my.py@{invalid_commit}: my.py, line 1: syntax error")


@needs_git
def test_a_stored_version_plays_again_after_head_has_moved(run_cli):
    commit_files({"my.py": "MOVE = 'R'\noutput = MOVE"})
    rpsarena.run_tournament("my.py@HEAD,MOVE=P", "rock", rounds=30, matches=1, out="run")
    commit_files({"my.py": "output = 'S'"})
    result = run_cli("match", "my@HEAD-MOVE=P", "rock", "--from", "run")
    assert "my@HEAD-MOVE=P 30" in result.stdout and "has changed" not in result.stderr


@needs_git
@pytest.mark.parametrize(
    ("bot", "expected_message"),
    [
        ("my.py@v2", "my.py@v2: the repository .* has no revision 'v2'"),
        ("my.py@--all", "has no revision '--all'"),
        ("other.py@HEAD", "other.py@HEAD: the file is not in that commit"),
        ("my.py@HEAD..v1", "v1 is older than HEAD"),
        ("../my.py@HEAD", "not a git repository"),
    ],
)
def test_an_invalid_revision_is_rejected(first_commit, bot, expected_message):
    commit_files({"count.txt": "2"})
    with pytest.raises(rpsarena.InputError, match=expected_message):
        play_against_rock(bot)


@needs_git
def test_the_report_draws_the_score_by_version(first_commit, browser):
    commit_files({"count.txt": "20"}, subject="<b>Play longer</b>")
    rpsarena.run_tournament("my.py@v1..HEAD", "rock", rounds=30, out="run")
    browser.get(rpsarena.write_report("run").absolute().as_uri())
    older, newer = browser.find_elements("css selector", ".ladder .mean")
    assert older.rect["x"] < newer.rect["x"] and older.rect["y"] > newer.rect["y"]
    assert len(browser.find_elements("css selector", ".ladder .interval")) == 2
    assert "<b>Play longer</b>" in browser.find_element("css selector", ".ladder table").text
    assert "Play longer" not in rpsarena.write_report("run", anonymous=True).read_text("utf-8")


@needs_git
def test_a_definitions_absolute_paths_come_from_the_revision():
    """`tune` writes such paths into best.yaml."""
    definition = f"file: {Path('my.py').absolute()}\nfiles: {Path('move.txt').absolute()}"
    source = "def agent(obs, conf): return int(open('move' + '.txt').read())"
    commit_files({"tuned/best.yaml": definition, "my.py": source, "move.txt": "1"})
    write_file("my.py", f"{source} - 1")
    write_file("move.txt", "3")
    assert [play_against_rock("tuned/best.yaml"), play_against_rock("tuned/best.yaml@HEAD")] == [
        -30,
        30,
    ]


@needs_git
@pytest.mark.posix
@pytest.mark.parametrize("trust", [False, True])
@pytest.mark.parametrize("definition_file", ["bot.yaml", "definitions/bot.yaml"])
@pytest.mark.parametrize(
    "definition",
    [
        "command: [sh, {root}/code/bot.sh]",
        "command: [sh, -c, 'exec sh {root}/code/bot.sh']",
        "build: [cp, {root}/code/bot.sh, copy.sh]\ncommand: [sh, copy.sh]",
        "files: [~/code]\ncommand: [sh, -c, 'cd {root}/code && sh bot.sh']",
    ],
)
def test_a_commands_absolute_paths_come_from_the_revision(
    monkeypatch, definition, definition_file, trust
):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    script = "while echo {} && read move; do :; done"
    definition = definition.format(root=Path.cwd())
    commit_files({definition_file: definition, "code/bot.sh": script.format("P")})
    write_file("code/bot.sh", script.format("S"))
    assert play_against_rock(f"{definition_file}@HEAD", trust=trust) == 30
    shutil.rmtree("code")
    assert play_against_rock(f"{definition_file}@HEAD", trust=trust) == 30


@needs_git
def test_a_revisions_command_uses_an_untracked_file_only_if_installed_or_granted():
    python, _ = create_virtual_environment("env")
    script = write_file("untracked.py", "print('P\\n' * 30)").absolute()
    launcher = Path(python).absolute().with_name("launcher.py")
    write_file(launcher, "import runpy, sys\nrunpy.run_path(sys.argv[1])")
    command = [str(Path(python).absolute()), str(launcher), str(script)]
    commit_files({"bot.yaml": json.dumps({"command": command})})
    with pytest.raises(rpsarena.InputError, match=r"untracked\.py is not in that commit"):
        play_against_rock("bot.yaml@HEAD")
    assert play_against_rock("bot.yaml@HEAD", allow_read=script) == 30
