"""A participant's screens, in a real browser."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from helpers import CLI_COMMAND, read_csv_rows, wait_until, write_file
from servers import PLAIN_CONFIG, read_games

FULL_CONFIG = """
    conditions: {a: rock}
    rounds: 3
    consent: consent.md
    participant_parameter: PROLIFIC_PID
    completion_url: https://example.org/complete?cc=C0DE
"""


def wait_for_text(browser, text):
    wait_until(lambda: text in browser.find_element("tag name", "body").text)
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def find_button(browser, name):
    def find_enabled_buttons():
        buttons = browser.find_elements("xpath", f"//button[.='{name}']")
        return [button for button in buttons if button.is_displayed() and button.is_enabled()]

    return wait_until(find_enabled_buttons)[0]


def send_key(browser, key, is_repeat=False):
    event = {"type": "keyDown", "key": key, "text": key, "autoRepeat": is_repeat}
    browser.execute_cdp_cmd("Input.dispatchKeyEvent", event)


def test_a_participant_goes_from_consent_to_the_completion_code(
    browser, viewport_width, start_server
):
    write_file("consent.md", "We store **{rounds} moves**. <script>document.title = 'run'</script>")
    server = start_server(FULL_CONFIG)
    browser.get(f"{server.url}?PROLIFIC_PID=p1&STUDY_ID=s7")
    wait_for_text(browser, "We store 3 moves. <script>")
    find_button(browser, "I do not agree").click()
    wait_for_text(browser, "nothing was saved")
    assert not list(Path("study/sessions").glob("*.json"))
    browser.refresh()
    find_button(browser, "I agree").click()
    wait_for_text(browser, "Each point pays 0.15 CNY")
    find_button(browser, "Start").click()
    for expected_text, answer in (
        ("Question 1", "2"),
        ("try again", "0,30"),
        ("Question 2", ".15"),
        ("Question 3", "0"),
    ):
        wait_for_text(browser, expected_text)
        browser.switch_to.active_element.send_keys(f"{answer}\n")
    find_button(browser, "Yes").click()
    find_button(browser, "Paper").click()
    wait_for_text(browser, "Round 2 of 3")
    assert browser.switch_to.active_element.text == "Paper"
    assert "You win: Paper against Rock" in browser.find_element(
        "id", "announcement"
    ).get_attribute("textContent")
    send_key(browser, "s")
    wait_for_text(browser, "Round 3 of 3")
    browser.refresh()
    find_button(browser, "Rock").click()
    wait_for_text(browser, "Your payout is 5.45 CNY.\nYour completion code\nC0DE")
    assert (
        browser.find_element("link text", "Complete the study")
        .get_attribute("href")
        .endswith("cc=C0DE")
    )
    rows = read_games()["p1"]
    assert [row["move"] for row in rows] == [*"PSR"] and rows[0]["answer_1"] == "2 / 0,30"
    assert all(float(row["seconds"]) > 0 for row in rows)
    assert '"STUDY_ID": "s7"' in next(Path("study/sessions").glob("*.json")).read_text()
    find_button(browser, "Withdraw from the study").click()
    find_button(browser, "Delete my data").click()
    wait_for_text(browser, "has been deleted")
    assert not read_games()


def test_a_double_click_a_held_key_a_second_tab_and_a_restart_each_play_one_round(
    browser, start_server
):
    from selenium.webdriver import ActionChains

    server = start_server(f"{PLAIN_CONFIG}text: {{rock: Stein, start: Los, keys: xyz}}")
    browser.get(server.url)
    wait_for_text(browser, "Your participant id")
    browser.find_element("tag name", "input").send_keys("a&b\n")
    find_button(browser, "Los").click()
    ActionChains(browser).double_click(find_button(browser, "Stein")).perform()
    wait_for_text(browser, "Round 2 of")
    send_key(browser, "y")
    wait_until(
        lambda: (
            send_key(browser, "y", True) or "Round 3 of" in browser.find_element("id", "game").text
        )
    )
    send_key(browser, "y", is_repeat=True)
    assert server.send_action("a&b", "move", number=3, move="S")["number"] == 4  # the other tab
    find_button(browser, "Stein").click()
    wait_for_text(browser, "Round 4 of")
    server.kill()
    find_button(browser, "Paper").click()
    wait_for_text(browser, "The connection is lost")
    server.start()
    wait_for_text(browser, "Round 5 of")
    assert [row["move"] for row in read_games()["a&b"]] == [*"RPSP"]


@pytest.mark.posix
def test_play_in_the_browser_ends_with_the_players_patterns(browser):
    command = [*CLI_COMMAND, "play", "rock", "--web", "--rounds", "14", "--out", "games"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"BROWSER": "true"}, **streams) as process:
        try:
            browser.get(
                next(match[0] for line in process.stderr if (match := re.search(r"http\S+", line)))
            )
            for _ in range(14):
                find_button(browser, "Paper").click()
            wait_for_text(browser, "What gave you away\nthe player plays paper 100%")
            assert "you won 14" in process.communicate(timeout=60)[0]
        finally:
            process.kill()
    assert len(read_csv_rows(next(Path("games").iterdir()))) == 14
