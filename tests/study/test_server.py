"""The study's server, through HTTP."""

import http.client
import json
import random
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import wait_until, write_file
from servers import PLAIN_CONFIG, read_games, send_request

import rpsarena


def test_conditions_are_balanced_and_no_response_reveals_them(start_server):
    server = start_server(f"{PLAIN_CONFIG}rounds: 3")
    with ThreadPoolExecutor(8) as pool:
        views = list(pool.map(lambda index: server.play_game(f"p{index}", "RPS"), range(16)))
    games = read_games()
    assert Counter(rows[0]["bot"] for rows in games.values()) == {"multi5": 8, "multi10": 8}
    content = json.dumps(views) + send_request(server.url)[1]
    seeds = [rows[0]["seed"] for rows in games.values()]
    assert len(set(seeds)) == 16 and not re.search(
        "|".join(["multi", '"short"', '"long"', *seeds]), content
    )
    assert (
        len(rpsarena.measure_people("study").players)
        == len(rpsarena.replay("study", "rock").rows)
        == 16
    )


def test_an_id_gets_one_game_and_a_repeated_move_plays_once(start_server):
    write_file("ids.txt", "Participants for May\r\nID;Room\r\n=Ann;1\r\n\r\n../Bo;2\r\n")
    config = "conditions: {a: rock}\ncomprehension_check: false\nrounds: 3\nparticipants: ids.txt\n"
    server = start_server(f"{config}payment: {{show_up: 2, per_point: 0.5}}")
    assert server.send_action("Cy", "start") == {"status": 403, "error": "unknown_id"}
    server.send_action("=Ann", "start")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: server.send_action("=ann ", "move", number=1, move="P"), range(8)))
    assert server.send_action("=ANN", "move", number=3, move="P")["number"] == 2
    for _ in range(2):
        assert server.play_game("=Ann", "SPR")["payout"] == "4.50"
    server.play_game("../Bo", "PP")
    assert {name: "".join(row["move"] for row in rows) for name, rows in read_games().items()} == {
        "'=Ann": "PPR",
        "../Bo": "PP",
    }
    assert Path("study/bonuses.csv").read_text() == "'=Ann,2.50\n"


def test_a_withdrawal_deletes_all_data_and_a_test_game_is_excluded(start_server):
    server = start_server("conditions: {a: rock}\ncomprehension_check: false\nrounds: 2")
    for name in "first-person", "second-person", "<b>third</b>":
        server.play_game(name, "PP")
    assert server.send_action("first-person", "withdraw")["stage"] == "withdrawn"
    assert "has been deleted" in send_request(server.monitor_url, b"delete=Second-Person")[1]
    assert server.play_game("first-person", "PP")["stage"] == "withdrawn"
    assert not [path for path in Path("study").rglob("*.*") if b"-person" in path.read_bytes()]
    send_request(server.monitor_url, b"test=a")
    page = send_request(server.monitor_url)[1]
    assert "&lt;b&gt;third" in page and "<th>a</th><td>0</td><td>1</td>" in page
    server.play_game(re.search(r"test-\w+", page)[0], "PP")
    assert len(read_games()) == 2 and Path("study/bonuses.csv").read_text() == "<b>third</b>,0.60\n"
    assert [row["player"] for row in rpsarena.measure_people("study").players] == ["<b>third</b>"]


def test_invalid_and_excessive_requests_are_rejected(start_server, run_cli):
    server = start_server(PLAIN_CONFIG)
    for url in f"{server.url}monitor", f"{server.url}monitor?token=%C3%A9":
        assert send_request(url)[0] == 403
    assert send_request(f"{server.url}action", b"{}", "text/plain")[0] == 415
    assert server.send_action("a", "answer", answer="x" * 10_000)["status"] == 413
    assert server.send_action("a", "move", move="X")["status"] == 400
    assert server.send_action("a\nb", "start")["status"] == 403
    assert server.send_action("a", "state")["stage"] == "instructions"
    assert not list(Path("study/sessions").glob("*.json"))
    stderr = run_cli("study", "study.yaml", "--out", "study", "--port", 0, status=2).stderr
    assert "another server is running" in stderr
    server.play_game("a", "R")
    server.kill()
    write_file("study.yaml", f"{PLAIN_CONFIG}win_points: 3")
    with pytest.raises(rpsarena.InputError, match="win_points differs"):
        rpsarena.create_study_app("study.yaml", "study")


def test_the_rate_and_the_participants_are_limited(monkeypatch):
    from starlette.testclient import TestClient

    monkeypatch.setattr("rpsarena.core.limits.MAX_PARTICIPANTS", 1)
    monkeypatch.setattr("rpsarena.core.limits.MAX_REQUESTS_PER_SECOND", 0.01)
    with TestClient(
        rpsarena.create_study_app(write_file("a.yaml", PLAIN_CONFIG), "study")
    ) as client:
        responses = [
            client.post("/action", json={"participant": name, "action": "start"}) for name in "aab"
        ]
    assert [response.status_code for response in responses] == [200, 429, 403]


@pytest.mark.parametrize(
    ("config", "expected_message"),
    [
        ("rounds: 3", "conditions: this key is missing"),
        ("conditions: {a: mutli5}", "line 1: conditions.a: .*Did you mean 'multi5'"),
        ("conditions: {a: broken.py}", "conditions.a: .*cannot play"),
        ("conditions: {a: rock}\nconsent: none.md", "line 2: consent: none.md: cannot be read"),
        ("conditions: {a: rock}\ntext: {strat: Los}", "Did you mean 'start'"),
        ("conditions: {a: rock}\ncompletion_url: 'javascript:x'", "completion_url"),
        ("conditions: {R: rock, r: rotate}", "conditions.r: .*would read 'r' as the condition 'R'"),
        ("conditions: {NA: rock}", "would read 'NA' as a missing value"),
    ],
)
def test_an_invalid_config_is_rejected(config, expected_message):
    write_file("broken.py", "import nowhere\ndef agent(obs, conf): return 0")
    with pytest.raises(rpsarena.InputError, match=expected_message):
        rpsarena.create_study_app(write_file("study.yaml", config), "study")


def test_an_edit_of_a_conditions_bot_is_rejected(start_server):
    write_file("bot.py", "import helper\noutput = helper.MOVE")
    write_file("helper.py", "MOVE = 'R'")
    config = "conditions: {a: bot.py}\ncomprehension_check: false"
    for expected_round in 2, 3:
        server = start_server(config)
        server.send_action("a", "start")
        view = server.send_action("a", "move", number=expected_round - 1, move="P")
        assert view["number"] == expected_round
        server.kill()
    write_file("helper.py", "MOVE = 'S'")
    with pytest.raises(rpsarena.InputError, match=r"conditions\.a differs"):
        rpsarena.create_study_app("study.yaml", "study")


def test_a_test_game_ends_if_its_condition_is_removed(start_server):
    server = start_server("conditions: {a: rock}\ncomprehension_check: false")
    send_request(server.monitor_url, b"test=a")
    name = re.search(r"test-\w+", send_request(server.monitor_url)[1])[0]
    assert server.send_action(name, "start")["stage"] == "game"
    server.kill()
    assert start_server("conditions: {b: rock}").send_action(name, "state")["stage"] == "finished"


@pytest.mark.parametrize("code", ["012345", "1234E567"])
def test_the_completion_code_and_text_are_shown_as_typed(start_server, code):
    config = f"{PLAIN_CONFIG}rounds: 1\ncompletion_code: {code}\ntext: {{answer_no: NO}}"
    server = start_server(config)
    assert server.play_game("a", "R")["completion_code"] == code
    assert ">NO</button>" in send_request(server.url)[1]


def test_a_bots_fault_ends_the_game_with_its_payout(start_server):
    write_file("bot.py", "output = 'R'\nassert input != 'S'")
    view = start_server("conditions: {a: bot.py}\ncomprehension_check: false").play_game("a", "PSP")
    assert (view["stage"], view["payout"]) == ("finished", "5.30") and "Assert" not in str(view)


def test_20_kills_lose_and_duplicate_no_round(start_server):
    write_file("bot.py", "import random\noutput = random.choice('RPS' + input)")
    round_count = 100_000
    server = start_server(
        f"conditions: {{a: multi5, b: bot.py}}\ncomprehension_check: false\nrounds: {round_count}"
    )
    acknowledged = {name: {} for name in "abcd"}
    is_stopped = threading.Event()

    def play_moves(name):
        rng = random.Random(name)
        action = {"action": "start"}
        while not is_stopped.wait(0.02):
            with suppress(OSError, http.client.HTTPException):  # it is retried, as by the page
                if (view := server.send_action(name, **action))["status"] == 200:
                    if "move" in action:
                        assert view["number"] == action["number"] + 1
                        acknowledged[name][action["number"]] = (
                            action["move"],
                            view["last"]["bot_move"][0].upper(),
                        )
                    action = {"action": "move", "number": view["number"], "move": rng.choice("RPS")}

    with ThreadPoolExecutor(4) as pool:
        futures = [pool.submit(play_moves, name) for name in acknowledged]
        try:
            for kill_count in range(21):
                count = min(map(len, acknowledged.values()))
                wait_until(lambda count=count: min(map(len, acknowledged.values())) > count + 2)
                if kill_count < 20:
                    server.kill()
                    if kill_count == 10:  # as if it were killed in the middle of a row
                        with next(Path("study").glob("game-*")).open("a") as file:
                            file.write("a,9")
                    server.start()
        finally:
            is_stopped.set()
        for future in futures:
            future.result()
    for name, rows in read_games().items():
        assert [int(row["round"]) for row in rows] == list(range(1, len(rows) + 1))
        stored = {int(row["round"]): (row["move"], row["opponent_move"]) for row in rows}
        assert stored == acknowledged[name]
        bot = {"a": "multi5", "b": "bot.py"}[rows[0]["condition"]]
        with rpsarena.LiveGame(bot, rounds=round_count, seed=int(rows[0]["seed"])) as game:
            assert [
                (move, "RPS"[game.answer(move).bot_move]) for move, _ in stored.values()
            ] == list(stored.values())
