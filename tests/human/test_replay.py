import json
import random
from pathlib import Path

import openpyxl
import pytest
from helpers import read_csv_rows, write_file

import rpsarena
from rpsarena.system.shell import quote_argument

GAMES_CSV = """\
player,round,move,opponent_move
ann,1,R,S
ann,2,R,S
ann,3,,P
ann,4,P,R
bob,1,S,P
bob,2,P,P
"""
DATA_LINES = GAMES_CSV.splitlines()[1:]


def replay_scores(path, bot="beat-last", **options):
    return [row[2:7] for row in rpsarena.replay(path, bot, seed=1, **options).rows]


def test_a_bot_is_scored_on_each_person_across_missed_rounds(run_cli):
    # Beat-last plays R P P against R R P, and R R against S P.
    result = run_cli("replay", write_file("games.csv", GAMES_CSV), "beat-last", "--out", "out")
    assert Path("out/replay.csv").read_text("utf-8").splitlines() == [
        "bot,player,rounds,wins,draws,losses,score",
        "beat-last,ann,3,1,2,0,1",
        "beat-last,bob,2,1,0,1,0",
    ]
    assert "missing move: 1 round" in " ".join(result.stdout.split())
    summary = json.loads(Path("out/replay.json").read_text("utf-8"))
    assert [row["share"] for row in summary["move_shares"]] == [0.4, 0.4, 0.2]
    assert summary["scores"][0]["people_beaten"] == summary["scores"][0]["mean_score"] == 0.5


def test_a_bot_receives_the_recorded_history():
    class Repeater(rpsarena.Bot):
        def move(self, mine, theirs):
            return mine[-1] if mine else "P"

    assert replay_scores(write_file("games.csv", GAMES_CSV), Repeater) == [
        (3, 2, 0, 1, 1),
        (2, 0, 1, 1, -1),
    ]


def test_a_forfeit_loses_the_remaining_rounds_of_the_game(run_cli):
    write_file("bad.py", "output = 'X' if input == 'R' else 'P'\n")
    result = run_cli(
        "replay", write_file("games.csv", GAMES_CSV), "bad.py", "--out", "out", status=3
    )
    assert "bad forfeited 1 game, first against ann in round 2" in result.stdout
    assert [row["losses"] for row in read_csv_rows("out/replay.csv")] == ["2", "1"]


@pytest.mark.parametrize(
    "text",
    [
        GAMES_CSV.replace(",", ";"),
        GAMES_CSV.replace(",", "\t"),
        GAMES_CSV.replace(",", ", "),
        GAMES_CSV.replace("\n", "\r\n"),
        GAMES_CSV.replace("\n", "\r"),
        GAMES_CSV.upper(),
        "\ufeff" + GAMES_CSV,
        "Our study, day 2\n\n,,,\n" + GAMES_CSV.replace("bob,1", "\n,,,\nbob,1"),
        "sep=;\n" + GAMES_CSV.replace(",", ";"),
        GAMES_CSV.replace(",R", ",Rock").replace(",P", ",paper").replace(",,", ",NA,"),
        GAMES_CSV.replace("opponent_move", "Opponent Move").replace(",1,", ",1.0,"),
        GAMES_CSV.replace(",2,", ",2.00E+00,"),
        "\n".join(f'"a, b",{",".join(line.split(",")[::-1])}' for line in GAMES_CSV.splitlines()),
        "\n".join([GAMES_CSV.splitlines()[0], *reversed(DATA_LINES)]),
        "\n".join(
            ",".join(line.split(",")[:1] + line.split(",")[2:]) for line in GAMES_CSV.split()
        ),
        GAMES_CSV.replace("player", "Subject").replace("round", "Trial"),
        GAMES_CSV.replace("bob,1", f"{GAMES_CSV.splitlines()[0]}\nbob,1"),
    ],
)
def test_file_format_variants_give_the_same_scores(text):
    Path("variant.csv").write_bytes(text.encode())
    assert replay_scores("variant.csv", "multi5") == replay_scores(
        write_file("clean.csv", GAMES_CSV), "multi5"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Élève", "Zoë Müller", "José\u2019s"])
@pytest.mark.parametrize("extra_row_count", [0, 9000])
def test_names_survive_each_encoding_that_excel_writes(encoding, name, extra_row_count):
    extra_rows = "".join(f"cy,{n},R,P\n" for n in range(extra_row_count))
    Path("games.csv").write_bytes(f"{GAMES_CSV}{extra_rows}{name},1,R,R\n".encode(encoding))
    assert name in [row.player for row in rpsarena.replay("games.csv", "rock").rows]


def test_a_workbook_is_read_from_each_sheet_that_has_games():
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on the study"])
    games = {"ann": [(0, 2), (0, 2), (None, 1), (1.0, 0)], "bob": [(2, 1), (1, 1)]}
    for name, moves in games.items():
        sheet = workbook.create_sheet(name)
        for row in [["Day 2"], [], ["Move", "Opponent move"], *moves]:
            sheet.append(row)
    workbook.save("games.xlsx")
    assert replay_scores("games.xlsx", "multi5", codes=[0, 1, 2]) == replay_scores(
        write_file("a.csv", GAMES_CSV), "multi5"
    )
    Path("games.xlsx").write_bytes(Path("games.xlsx").read_bytes()[:-300])
    with pytest.raises(rpsarena.InputError, match="cannot be read as xlsx"):
        replay_scores("games.xlsx")


def test_history_is_reset_between_games(run_cli):
    write_file(
        "games.csv", "subject,game,move,opponent_move\ns1,1,2,1\ns1,1,2,1\ns1,2,3,1\ns1,2,3,1\n"
    )
    assert "--codes" in run_cli("replay", "games.csv", "rock", status=2).stderr
    result = run_cli("replay", "games.csv", "beat-last", "--codes", "1,2,3", "--out", "out")
    assert "1 player, 2 games, 4 rounds" in result.stdout
    # Beat-last opens each game with rock: it loses, wins, wins and wins.
    assert Path("out/replay.csv").read_text("utf-8").splitlines()[1] == "beat-last,s1,4,3,0,1,2,2"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("pair,round,p1,p2\nd1,1,R,S\nd1,2,R,P\n", ["d1 p1", "d1 p2"]),
        ("player,opponent,p1,p2\nann,bob,R,S\nann,bob,R,P\n", ["ann", "bob"]),
    ],
)
def test_both_sides_of_a_row_can_be_people(text, names):
    columns = {"move": "p1", "opponent_move": "p2"}
    result = rpsarena.replay(
        write_file("games.csv", text), "rock", columns=columns, both_sides=True
    )
    assert [row[1:6] for row in result.rows] == [(names[0], 2, 0, 2, 0), (names[1], 2, 1, 0, 1)]


def test_an_ambiguous_column_is_reported_if_there_is_no_round_column(run_cli):
    write_file("games.csv", "who,move,opponent_move\nann,R,S\nann,P,S\nbob,S,S\nbob,R,S\n")
    message = run_cli("replay", "games.csv", "rock", status=2).stderr
    assert "'who'" in message and "--player-column" in message and "--game-column none" in message
    assert len(replay_scores("games.csv", columns={"player": "who"})) == 2
    assert len(replay_scores("games.csv", columns={"game": "none"})) == 1


def test_a_repeated_header_begins_a_new_game():
    path = write_file("games.csv", "move,opponent_move\nR,P\n" * 2)
    assert rpsarena.replay(path, "rock").rows[0].games == 2


def test_ignored_files_of_a_directory_are_logged(run_cli):
    write_file("games/a.csv", GAMES_CSV)
    write_file("games/b.tsv", GAMES_CSV.replace(",", "\t"))
    assert (
        "Read only the .csv files, and ignored: b.tsv" in run_cli("replay", "games", "rock").stderr
    )


def test_one_name_in_two_files_is_two_people_unless_its_games_differ():
    for directory, game_ids in ("same", "11"), ("other", "12"):
        for stem, game_id in zip("ab", game_ids, strict=True):
            write_file(
                f"{directory}/{stem}.csv", f"player,game,move,opponent_move\nann,{game_id},R,P\n"
            )
    assert [row.player for row in rpsarena.replay("same", "rock").rows] == ["ann", "ann (b.csv)"]
    assert [row.games for row in rpsarena.replay("other", "rock").rows] == [2]


@pytest.mark.parametrize(("bot", "max_order"), [("multi10", 10), ("beat-last", 5)])
def test_the_papers_figures_are_plotted_for_any_bot(run_cli, bot, max_order):
    run_cli("replay", write_file("games.csv", GAMES_CSV), "rock", bot, "--plot", "figures.svg")
    svg = Path("figures.svg").read_text("utf-8")
    assert "against ann" in svg and "Total score" in svg
    assert f"order {max_order}" in svg and f"order {max_order + 1}" not in svg


def test_column_flags_select_custom_headers(run_cli):
    write_file("games.csv", "\n".join(["Id,Trial,Choice,Bot", *DATA_LINES]))
    assert "--move-column" in run_cli("replay", "games.csv", "rock", status=2).stderr
    flags = "--player-column id --round-column Trial --move-column choice --opponent-column bot"
    assert "2 players" in run_cli("replay", "games.csv", "rock", *flags.split()).stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GAMES_CSV + "bob,3,lizard,R\n", "line 8: unknown move 'lizard'"),
        (GAMES_CSV + "bob,3,R,0\n", "line 8: unknown move '0'.*--codes"),
        (GAMES_CSV + "Bob,1,R,R\n", "line 8: round 1 of bob is also on line 6.*--game-column"),
        (GAMES_CSV + "bob,three,R,R\n", "line 8: the round 'three'"),
        (GAMES_CSV + ",3,R,R\n", "line 8: the player is missing"),
        (GAMES_CSV + "bob,3,R,R,R\n", "line 8: it has more cells"),
        (GAMES_CSV.replace("bob,1,S,P", 'bob,1,S,"P'), "line 6: a quote is opened"),
        (
            "dyad,player,move,opponent_move\nd1,1,R,P\nd2,1,R,P",
            f"--player-column {quote_argument('dyad,player')}",
        ),
        (GAMES_CSV.replace("player", "move"), "line 1: two columns"),
        (GAMES_CSV.splitlines()[0], "no round with both moves"),
        ("\n", "empty"),
    ],
)
def test_invalid_files_are_rejected_with_the_line_number(text, message):
    with pytest.raises(rpsarena.InputError, match=f"games.csv.*{message}"):
        replay_scores(write_file("games.csv", text))


def test_corrupted_files_are_read_or_rejected_with_the_file_name():
    rng = random.Random(1)
    rejected_count = 0
    for _ in range(150):
        content = bytearray(GAMES_CSV.encode())
        for _ in range(rng.randint(1, 4)):
            content.insert(rng.randrange(len(content)), rng.choice(b',;"\n\r\0\xff 1R'))
        Path("games.csv").write_bytes(content)
        try:
            assert sum(round_count for round_count, *_ in replay_scores("games.csv")) <= 5
        except rpsarena.InputError as error:
            assert str(error).startswith("games.csv")
            rejected_count += 1
    assert 50 < rejected_count < 150


def test_a_bot_receives_the_round_count_of_each_game():
    class RoundCountBot(rpsarena.Bot):
        def move(self, mine, theirs):
            return "P" if self.rounds == 3 else "S"

    assert replay_scores(write_file("games.csv", GAMES_CSV), RoundCountBot) == [
        (3, 2, 1, 0, 2),
        (2, 1, 1, 0, 1),
    ]
