"""A parameter replaces a module-level constant, in every Python format."""

import pytest
from helpers import format_moves, read_csv_rows, write_file

import rpsarena

SOURCES = {
    "kaggle": "SHIFT: int = 0\ndef agent(obs, conf): return SHIFT % 3",
    "freecodecamp": "N, SHIFT = 3, 0\ndef player(prev_play): return 'RPS'[SHIFT % N]",
    "rpscontest": "if input == '':\n\tprint 'start'\n\tSHIFT = 0\noutput = 'RPS'[SHIFT % 3]",
    "course": """
        SHIFT = -3
        NAMES = ["rock", "paper", "scissors"]
        class Player:
            def move(self): return NAMES[SHIFT % 3]
            def learn(self, my_move, their_move): pass
    """,
    "rpsarena": """
        from rpsarena import Bot
        SHIFT = 0
        class Shift(Bot):
            def move(self, mine, theirs): return "RPS"[SHIFT % 3]
    """,
}


def play_first_move(bot):
    return format_moves(rpsarena.play_match(bot, "rock", rounds=1).moves[0][0])


@pytest.mark.parametrize("format_name", SOURCES)
def test_a_constant_can_be_swept(format_name):
    bot = write_file("bot.py", SOURCES[format_name])
    original = bot.read_bytes()
    definition = {"file": bot, "name": "set", "params": {"SHIFT": 1}}
    rpsarena.run_tournament([bot, "bot.py,SHIFT=1,-1", definition], "rock", rounds=3, out="run")
    means = {row["bot"]: float(row["mean_score"]) for row in read_csv_rows("run/standings.csv")}
    assert means == {"bot": 0, "bot-SHIFT=1": 3, "bot-SHIFT=-1": -3, "set": 3}
    assert bot.read_bytes() == original


def test_a_parameter_that_the_bot_reads_takes_precedence():
    source = """
        from rpsarena import Bot
        depth = 0
        width = 0
        class Both(Bot):
            def __init__(self, width=0): self.offset = width
            def move(self, mine, theirs):
                assert depth == width == 0
                return "RPS"[self.params.get("depth", 0) + self.offset]
    """
    write_file("bot.py", source)
    assert play_first_move("bot.py,depth=1,width=1") == "S"


@pytest.mark.parametrize(
    ("original", "text", "expected"),
    [
        ("0.5", "2", "2.0"),
        ("(1, 2)", "[3, -4]", "(3, -4)"),
        ("'a'", "7", "'7'"),
        ("'a'", "012", "'012'"),
        ("'a'", "1.10", "'1.10'"),
        ("'a'", "1e3", "'1e3'"),
        ("('a',)", "[012, 7]", "('012', '7')"),
        ("{'k': 'a'}", "{k: 012}", "{'k': '012'}"),
        ("1", "012", "12"),
        ("1", "1e-3", "0.001"),
    ],
)
def test_a_value_takes_the_type_of_the_original_if_convertible(original, text, expected):
    write_file("bot.py", f"VALUE = {original}\noutput = 'RP'[repr(VALUE) == {expected!r}]")
    assert play_first_move(f"bot.py,VALUE={text}") == "P"


def test_python_2_division_follows_the_new_value():
    write_file("bot.py", "N = 2\noutput = 'RP'[1 / N > 0]")
    assert [play_first_move(bot) for bot in ("bot.py", "bot.py,N=2.0")] == ["R", "P"]


def test_a_fault_names_the_line_in_the_original_file():
    write_file("bot.py", "# one\nTABLE = [\n 1,\n]\n\n\ndef agent(obs, conf):\n return TABLE[0]")
    (fault,) = rpsarena.play_match("bot.py,TABLE=[]", "rock").results.faults.values()
    assert fault.first.cause.endswith("(bot.py, line 8)")


@pytest.mark.parametrize(
    ("assignment", "expected_message"),
    [
        *(
            (f"{name}=1", f"no module-level constant '{name}'.* It has RATE")
            for name in ("rate", "UNUSED", "state", "COMPUTED", "local", "demo")
        ),
        ("RATE=0.9x", "RATE should be a number"),
    ],
)
def test_a_parameter_that_would_have_no_effect_is_rejected(assignment, expected_message):
    source = """
        RATE = 0.5
        UNUSED = 1
        COMPUTED = RATE * 2
        state = 0
        if RATE: state = 1
        def agent(obs, conf):
            local = 0
            return int(COMPUTED) + state + local
        if __name__ == "__main__":
            demo = 3
            print(demo)
    """
    write_file("bot.py", source)
    with pytest.raises(rpsarena.InputError, match=expected_message):
        rpsarena.play_match(f"bot.py,{assignment}", "rock")


@pytest.mark.parametrize(
    ("assignment", "expected_message"),
    [("GREEDY=flase", "GREEDY should be true or false"), ("MODE=off", "MODE should be a string")],
)
def test_a_value_of_another_type_is_rejected(assignment, expected_message):
    source = (
        "GREEDY = True\nMODE = 'on'\ndef agent(obs, conf): return int(GREEDY and MODE == 'off')"
    )
    write_file("bot.py", source)
    with pytest.raises(rpsarena.InputError, match=expected_message):
        rpsarena.play_match(f"bot.py,{assignment}", "rock", rounds=5)
    assert rpsarena.play_match('bot.py,MODE="off"', "rock", rounds=5).score == 5


SEQUENCE_BOT = "SEQ = '0'\ndef agent(obs, conf): return int(SEQ[obs.step % len(SEQ)])"


def test_a_string_constant_keeps_its_leading_zero_in_a_definition_and_a_stored_run():
    write_file("bot.py", SEQUENCE_BOT)
    config = """
        bots:
        - {name: 007, file: bot.py, params: {SEQ: 012}}
        - {file: bot.py, sweep: {SEQ: [021, 21]}}
        - bot.py,SEQ=001
    """
    rpsarena.run_tournament(write_file("t.yaml", config), "rock", rounds=3, matches=1, out="run")
    expected = {"007": "RPS", "bot-SEQ=021": "RSP", "bot-SEQ=21": "SPS", "bot-SEQ=001": "RRP"}
    assert {row["bot"] for row in read_csv_rows("run/standings.csv")} == expected.keys()
    for name, moves in expected.items():
        match = rpsarena.play_match(name, "rock", from_run="run")
        assert format_moves(match.moves[0][0]) == moves


def test_tune_reports_a_string_constants_value_as_a_string():
    pytest.importorskip("optuna")
    write_file("bot.py", SEQUENCE_BOT)
    result = rpsarena.tune_bot("bot.py,SEQ=011,2", "rock", rounds=3, budget=100, out="run")
    assert result.best_params == {"SEQ": "011"}
    assert rpsarena.play_match("run/best.yaml", "rock", rounds=3).score == 2


def test_a_bot_that_reads_a_parameter_receives_a_built_in_number():
    source = """
        from rpsarena import Bot
        depth = "unrelated"
        print(depth)
        class Deep(Bot):
            def move(self, mine, theirs): return "RP"[repr(self.params["depth"]) == "12"]
    """
    write_file("bot.py", source)
    assert play_first_move("bot.py,depth=012") == "P"


def test_a_syntax_error_is_reported_if_the_bot_has_parameters():
    write_file("bot.py", "N = 1\nprint N\noutput = 'R'")
    with pytest.raises(rpsarena.InputError, match=r"bot\.py, line 2: syntax error"):
        play_first_move({"file": "bot.py", "format": "kaggle", "params": {"N": 2}})
