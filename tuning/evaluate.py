"""Measure the figures of docs/westley.md.

python -m tuning.evaluate [--entries DIR] [--human-games FILE] [--only NAME]
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np

import rpsarena
from rpsarena.analysis.pairings import Pairing
from rpsarena.analysis.standings import Standing
from rpsarena.strategies.westley.ensemble import EXPERT_GROUPS
from tuning import opponents

BUILTIN_OPPONENTS = [name for name in rpsarena.list_bots() if name != "westley"]


def format_mean(row: Standing | Pairing) -> str:
    return f"{row.mean_score:+.1f} ± {row.mean_score_high - row.mean_score:.1f}"


def evaluate_on_openspiel(options: argparse.Namespace) -> None:
    results = rpsarena.run_tournament("westley", "openspiel:all", matches=200)
    print("Return:", format_mean(results.standings[0]), "seed", results.seed)
    for row in sorted(results.pairings(), key=lambda row: row.mean_score):
        print(f"  {row.bot_b}: {format_mean(row)}")


def evaluate_on_builtin_bots(options: argparse.Namespace) -> None:
    for row in rpsarena.run_tournament("westley", BUILTIN_OPPONENTS, matches=1000).pairings():
        print(f"{row.bot_b}: {format_mean(row)}")


def evaluate_on_held_out_entries(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as directory:
        for path in opponents.list_entries(options.entries, held_out=True):
            shutil.copy(path, directory)
        bots = ["westley", "openspiel:greenberg", "dllu1", "tweak"]
        results = rpsarena.run_tournament(bots, directory, matches=1)
    for row in results.standings_without_forfeits:
        print(f"{row.bot}: {format_mean(row)}, won and lost:", row.matches_won, row.matches_lost)


def evaluate_on_human_games(options: argparse.Namespace) -> None:
    replay_rows = rpsarena.replay(options.human_games, ["westley", "multi5"]).rows
    for bot in "westley", "multi5":
        bot_rows = [row for row in replay_rows if row.bot == bot]
        held_out_rows = [row for row in bot_rows if opponents.is_held_out(row.player)]
        for rows in bot_rows, held_out_rows:
            scores = np.array([row.score for row in rows])
            margin = 2 * scores.std(ddof=1) / len(rows) ** 0.5
            print(f"{bot} on {len(rows)} people: {scores.mean():.1f} ± {margin:.1f}")


def run_ablation_study(options: argparse.Namespace) -> None:
    ablations = {"full": []} | {f"without {name}": [name] for name in (*EXPERT_GROUPS, "steering")}
    ablations |= {f"only {name}": sorted({*EXPERT_GROUPS} - {name}) for name in EXPERT_GROUPS}
    variants = [
        {"name": name, "strategy": "westley", "params": {"without": components}}
        for name, components in ablations.items()
    ]
    for pool, match_count in ("openspiel:all", 10), ("tweak", 100):
        for row in rpsarena.run_tournament(variants, pool, matches=match_count).standings:
            print(f"{row.bot} against {pool}: {format_mean(row)}")


EVALUATIONS = {
    "openspiel": evaluate_on_openspiel,
    "builtin": evaluate_on_builtin_bots,
    "held-out": evaluate_on_held_out_entries,
    "human": evaluate_on_human_games,
    "ablation": run_ablation_study,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=Path, help="RPSContest entries, for held-out")
    parser.add_argument("--human-games", type=Path, help="recorded games, for human")
    parser.add_argument("--only", choices=EVALUATIONS, action="append")
    options = parser.parse_args()
    names = options.only or EVALUATIONS
    if "held-out" in names and not options.entries:
        parser.error("the held-out evaluation requires --entries; --only selects others")
    if "human" in names and not options.human_games:
        parser.error("the human evaluation requires --human-games; --only selects others")
    try:
        for name in names:
            EVALUATIONS[name](options)
    except rpsarena.InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
