from pathlib import Path

import pytest
from helpers import read_csv_rows, write_file

import rpsarena

MARKUP_NAMES = ["<script>document.title='run'</script>", "[red]", "=1+1"]


@pytest.fixture
def markup_run(run_cli):
    write_file("bad.py", "output = input or 'R'\nassert input != 'S', '<img src=x>'\n")
    strategies = zip(MARKUP_NAMES, ["beat-last", "rotate", "rock"], strict=True)
    bots = [{"name": name, "strategy": strategy} for name, strategy in strategies]
    write_file("markup.yaml", str({"bots": [*bots, "bad.py"], "rounds": 100, "seed": 1}))
    return run_cli("tournament", "markup.yaml", "--out", "run", status=3)


def get_texts(browser, selector):
    return [element.text for element in browser.find_elements("css selector", selector)]


def test_names_are_escaped_in_terminal_output_and_csv_files(markup_run):
    assert "[red]" in markup_run.stdout
    lines = markup_run.stdout.splitlines()
    assert max(len(line) for line in lines if not line.startswith("  rpsarena match")) <= 80
    for path in Path("run").glob("*.csv"):
        cells = [cell for row in read_csv_rows(path) for cell in row.values()]
        assert "'=1+1" in cells and "=1+1" not in cells


def test_the_page_shows_the_run_and_escapes_names(run_cli, markup_run, browser):
    run_cli("report", "run")
    browser.get(Path("run/report.html").absolute().as_uri())
    assert browser.title == "markup – rpsarena"  # noqa: RUF001
    names = get_texts(browser, "#standings td.text")
    assert sorted(names) == sorted([*MARKUP_NAMES, "bad"])
    cells = get_texts(browser, "#cross-table td")
    assert cells[4 * names.index(MARKUP_NAMES[0]) + names.index("=1+1")] == "+99"
    assert "<img src=x>" in get_texts(browser, "#faults li")[0]
    assert len(get_texts(browser, "#bots svg")) == 4
    assert not get_texts(browser, "script, img, link")


def test_a_report_of_60_bots_fits_the_viewport(browser):
    bots = {"strategy": "markov1", "sweep": {"focus": list(range(1, 61))}}
    rpsarena.run_tournament([bots], matches=1, rounds=20, out="run")
    browser.get(rpsarena.write_report("run", "pages/large.html").absolute().as_uri())
    assert browser.execute_script("return document.querySelectorAll('td[title]').length") == 60 * 59
    assert browser.execute_script("return document.body.scrollWidth <= innerWidth")


def test_a_report_has_ratings_for_a_round_robin_but_not_for_a_gauntlet():
    rpsarena.run_tournament(["copy", "rock", "rotate"], out="round-robin")
    assert "Elo" in rpsarena.write_report("round-robin").read_text("utf-8")
    rpsarena.run_tournament("copy", ["rock", "rotate"], out="gauntlet")
    page = rpsarena.write_report("gauntlet").read_text("utf-8")
    assert "copy v rotate" in page and "Elo" not in page


def test_a_missing_or_corrupted_run_is_rejected(run_cli):
    assert "no results.json" in run_cli("report", ".", status=2).stderr
    rpsarena.run_tournament(["rock", "rotate"], out="run")
    write_file("run/pairs.csv", "a;b\n1;2\n")
    assert "pairs.csv: the file is corrupt" in run_cli("report", "run", status=2).stderr


def test_extending_a_run_regenerates_its_report():
    rpsarena.run_tournament(["rock", "rotate"], out="run")
    page = rpsarena.write_report("run")
    rpsarena.run_tournament(["rock", "rotate", "win-stay"], out="run")
    assert "win-stay" in page.read_text("utf-8")


@pytest.mark.parametrize("width", [390, 1280])
def test_contest_pages_do_not_overflow_the_viewport(browser, width):
    for number in range(5):
        write_file(f"class/a-student-with-a-long-name-{number}.py", f"output = 'RPS'[{number} % 3]")
    contest = rpsarena.contest("class", knockout=5, rounds=20, out="run")
    viewport = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", viewport)
    overflow_count_script = """return [...document.querySelectorAll('.list td, .pairing, p')]
        .filter(element => element.getBoundingClientRect().right > innerWidth).length"""
    for page in contest.entrants[0]["feedback"], "report.html":
        browser.get(Path("run", page).absolute().as_uri())
        assert browser.execute_script(overflow_count_script) == 0
    assert len(get_texts(browser, ".pairing")) == 4
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
