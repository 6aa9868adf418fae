from pathlib import Path

import numpy as np
import pytest
from helpers import parse_moves, read_csv_rows

import rpsarena

BOTS = ["dllu1", "tweak", "random", "rock"]


def test_results_depend_on_the_seed_but_not_on_worker_count_or_bot_order():
    rpsarena.run_tournament(BOTS, seed=1, workers=1, out="serial")
    rpsarena.run_tournament(BOTS[::-1], seed=1, workers=2, out="parallel")
    rpsarena.run_tournament(BOTS, seed=2, out="reseeded")
    assert Path("serial/matches.csv").read_bytes() == Path("parallel/matches.csv").read_bytes()
    assert Path("serial/matches.csv").read_bytes() != Path("reseeded/matches.csv").read_bytes()


def test_adding_an_entrant_changes_no_other_pairing():
    rpsarena.run_tournament(BOTS, seed=1, out="base")
    rpsarena.run_tournament(["nn2", *BOTS], seed=1, out="extended")
    common_rows = [
        row for row in read_csv_rows("extended/matches.csv") if "nn2" not in row.values()
    ]
    assert common_rows == read_csv_rows("base/matches.csv")


def test_swapping_sides_gives_the_same_matches():
    match = rpsarena.play_match("tweak", "nn2", seed=4, matches=3)
    swapped_match = rpsarena.play_match("nn2", "tweak", seed=4, matches=3)
    assert match.score == -swapped_match.score != 0
    assert np.array_equal(match.moves[2], swapped_match.moves[2][::-1])


@pytest.mark.parametrize(("tie_band", "expected"), [(8, "a"), (9, "tie")])
def test_the_tie_band_is_inclusive(tie_band, expected):
    rpsarena.play_match("beat-last", "rock", rounds=10, tie_band=tie_band, out="run")
    (row,) = read_csv_rows("run/matches.csv")
    assert list(row.values()) == ["beat-last", "rock", "1", "9", "0", "1", "9", expected, ""]


@pytest.mark.parametrize(("round_count", "expected"), [(1, 2), (250, 25), (1000, 50), (4000, 100)])
def test_the_default_tie_band_scales_with_the_round_count(round_count, expected):
    results = rpsarena.play_match("rock", "copy", rounds=round_count).results
    assert results.metadata["config"]["tie_band"] == expected


@pytest.mark.parametrize("seed", range(3))
def test_matches_and_standings_are_consistent_with_the_saved_moves(seed):
    bots = ["nn2", "random", "win-stay", "xgene", "rotate"]
    rpsarena.run_tournament(bots, seed=seed, rounds=200, matches=4, out="run", save_moves=True)
    scores_by_bot = {bot: [] for bot in bots}
    for match, moves in zip(
        read_csv_rows("run/matches.csv"), read_csv_rows("run/moves.csv"), strict=True
    ):
        outcomes = np.subtract(parse_moves(moves["moves_a"]), parse_moves(moves["moves_b"])) % 3
        draws, wins_a, wins_b = np.bincount(outcomes, minlength=3)
        stored_counts = [int(match[column]) for column in ("wins_a", "wins_b", "draws", "score")]
        assert stored_counts == [wins_a, wins_b, draws, wins_a - wins_b]
        scores_by_bot[match["bot_a"]].append(wins_a - wins_b)
        scores_by_bot[match["bot_b"]].append(wins_b - wins_a)
    tie_band = 22
    sort_keys = {
        bot: (
            sum(score > tie_band for score in scores),
            -sum(score < -tie_band for score in scores),
            sum(scores),
        )
        for bot, scores in scores_by_bot.items()
    }
    for row in read_csv_rows("run/standings.csv"):
        key = sort_keys[row["bot"]]
        assert (int(row["matches_won"]), -int(row["matches_lost"]), int(row["total_score"])) == key
        assert int(row["best_rank"]) == 1 + sum(other > key for other in sort_keys.values())
        assert int(row["open_rank"]) == 1 + sum(other[2] > key[2] for other in sort_keys.values())


def test_a_gauntlet_ranks_its_challengers_and_excludes_self_play():
    results = rpsarena.run_tournament(["tweak", "copy"], ["rock", "tweak", "copy"], matches=1)
    assert [row.bot for row in results.standings] == ["tweak", "copy"]
    pairs = [(pair.bot_a, pair.bot_b) for pair in results.pairings()]
    assert pairs == [("copy", "rock"), ("copy", "tweak"), ("tweak", "rock")]


def test_self_play_has_two_names_and_two_seeds():
    pairing = rpsarena.play_match("random", "random").pairing
    assert (pairing.bot_a, pairing.bot_b) == ("random", "random-2")
    assert pairing.rounds_drawn < 500


def test_a_challenger_in_the_pool_is_ranked_on_its_own_pool_only():
    results = rpsarena.run_tournament(["rock", "beat-last"], ["rock", "copy"], matches=1)
    rock = next(row for row in results.standings if row.bot == "rock")
    assert (rock.matches, rock.total_score) == (1, 0)
