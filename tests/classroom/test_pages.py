"""A contest's pages, in a real browser."""

from pathlib import Path

from downloads import create_bot
from helpers import read_csv_rows, write_file

import rpsarena

SOURCES = {
    "Ann Lee": create_bot("P"),
    "Bo Kim": create_bot("S"),
    "Cy Fox": "import random\noutput = random.choice('RPP')",
    "Di Orr": "output = 'R'\nassert input != 'S', 'secret_fault'",
    "Ed Rao": "import secret_module\noutput = 'R'",
}
MARKUP_NAME = "</script><b>Fay"
RUBRIC = """
    assignment: Week 3
    opponents: [{bot: rock, min_mean_score: 10, points: 6}]
    rank_points: 4
"""


def run_contest(sources=SOURCES):
    for name, source in sources.items():
        write_file(f"class/{name}.py", source)
    write_file("class/fay.py", create_bot("R"))
    roster = write_file("roster.csv", "\n".join(["Name,ID", *SOURCES, f"{MARKUP_NAME},fay"]))
    options = {"rounds": 30, "matches": 2, "seed": 1, "knockout": 5, "out": "run"}
    return rpsarena.contest("class", roster, grading=write_file("rubric.yaml", RUBRIC), **options)


def open_page(browser, path):
    browser.get(Path(path).absolute().as_uri())
    return browser.find_element("tag name", "body")


def test_no_feedback_or_public_page_has_another_students_name_or_error():
    contest = run_contest()
    private_words = {name: [name] for name in SOURCES} | {MARKUP_NAME: ["Fay"]}
    private_words["Di Orr"].append("secret_fault")
    private_words["Ed Rao"].append("secret_module")
    owners = {Path("run", row["feedback"]): row["name"] for row in contest.entrants}
    public_pages = (
        rpsarena.write_report("run", "public.html", anonymous=True),
        Path("run/knockout-anonymous.html"),
    )
    for path in *owners, *public_pages:
        page = path.read_text("utf-8")
        for name, words in private_words.items():
            assert {word in page for word in words} == {name == owners.get(path)}, (path, name)


def test_aliases_are_stable_and_the_leaderboard_shows_changes(browser):
    first = run_contest()
    aliases = [row["alias"] for row in first.entrants]
    assert len(set(aliases)) == 6
    for _ in range(2):  # a run that changes nothing keeps the comparison
        second = run_contest(
            SOURCES | {"Ed Rao": "output = {'': 'P', 'R': 'P', 'P': 'S', 'S': 'R'}[input]"}
        )
    assert [row["alias"] for row in read_csv_rows("run/entrants.csv")] == aliases
    open_page(browser, rpsarena.write_report("run", "public.html", anonymous=True))
    rows = browser.find_elements("css selector", "#standings tbody tr")
    changes = dict(
        [row.find_element("css selector", selector).text for selector in (".text.title", ".change")]
        for row in rows
    )
    for before, after in zip(first.entrants, second.entrants, strict=True):
        gain = (before["open_rank"] or 0) - after["open_rank"]
        expected = (
            "new"
            if not before["open_rank"]
            else f"up {gain}"
            if gain > 0
            else f"down {-gain}"
            if gain
            else "same"
        )
        assert changes[after["alias"]] == expected


def test_each_page_fits_its_width_and_has_its_content(browser, viewport_width):
    contest = run_contest()
    expected_texts = {
        "report.html": ["Week 3", "Ed Rao did not play: ", "secret_module"],
        "knockout.html": ["Week 3", "Play"],
        contest.entrants[1]["feedback"]: [
            "Your grade",
            "0 of 6",
            "Predict rock's",
            contest.entrants[1]["alias"],
        ],
    }
    for name, texts in expected_texts.items():
        body = open_page(browser, f"run/{name}")
        assert [text for text in texts if text not in body.text] == []
        assert (
            browser.execute_script("return document.documentElement.scrollWidth") <= viewport_width
        )


def test_the_knockout_page_reveals_each_stage_only_once_it_is_played(browser):
    bracket = run_contest().bracket
    body = open_page(browser, "run/knockout.html")
    button = browser.find_element("tag name", "button")
    for stage in dict.fromkeys(pairing.stage for pairing in bracket):
        pairings = [pairing for pairing in bracket if pairing.stage == stage]
        for label in "Play", "Skip":
            names = [element.text for element in browser.find_elements("css selector", ".side")]
            assert names == [
                name for pairing in pairings for name in (pairing.bot_a, pairing.bot_b)
            ]
            assert "winner" not in body.text and not browser.find_elements(
                "css selector", ".winner"
            )
            assert button.text == label
            button.click()
        assert [element.text for element in browser.find_elements("css selector", ".winner")] == [
            pairing.winner for pairing in pairings
        ]
        leads = [
            int(element.text.strip("\u2039\u203a "))
            for element in browser.find_elements("css selector", ".lead")
        ]
        assert leads == [abs(pairing.score) for pairing in pairings]
        if stage != "final":
            button.click()
    assert f"The winner is {bracket[-1].winner}" in body.text
