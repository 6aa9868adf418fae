"""A tournament runner for iterated Rock-Paper-Scissors. docs/library.md is the guide."""

from importlib import import_module

__version__ = "0.3.0"

TYPE_CHECKING = False  # importing `typing` would slow the start-up of every bot's process
if TYPE_CHECKING:
    from rpsarena.analysis.evolution.results import Evolution as Evolution
    from rpsarena.analysis.match import MatchResult as MatchResult
    from rpsarena.analysis.match_rows import MatchRow as MatchRow
    from rpsarena.analysis.ranking.results import Ranking as Ranking
    from rpsarena.analysis.results import Results as Results
    from rpsarena.api.benchmark import BenchmarkResult as BenchmarkResult
    from rpsarena.api.benchmark import benchmark as benchmark
    from rpsarena.api.bot_checks import CheckResult as CheckResult
    from rpsarena.api.check import check as check
    from rpsarena.api.compare import ComparisonResult as ComparisonResult
    from rpsarena.api.compare import compare as compare
    from rpsarena.api.contest import contest as contest
    from rpsarena.api.evolve import simulate_evolution as simulate_evolution
    from rpsarena.api.load_results import load_results as load_results
    from rpsarena.api.match import play_match as play_match
    from rpsarena.api.people import measure_people as measure_people
    from rpsarena.api.play import LiveGame as LiveGame
    from rpsarena.api.rank import rank as rank
    from rpsarena.api.replay import replay as replay
    from rpsarena.api.report import write_report as write_report
    from rpsarena.api.tournament import reproduce as reproduce
    from rpsarena.api.tournament import run_tournament as run_tournament
    from rpsarena.api.tune import TuningResult as TuningResult
    from rpsarena.api.tune import tune_bot as tune_bot
    from rpsarena.bot import Bot as Bot
    from rpsarena.classroom.results import Contest as Contest
    from rpsarena.config.builtin import list_bots as list_bots
    from rpsarena.core.errors import InputError as InputError
    from rpsarena.human.game_session import Round as Round
    from rpsarena.human.group import PeopleResult as PeopleResult
    from rpsarena.human.replay_results import ReplayResult as ReplayResult
    from rpsarena.players.components.factory import create_bot as create_bot
    from rpsarena.study.app import create_study_app as create_study_app

# Each name is imported on first use, so that `--help` does not import NumPy.
_MODULES_BY_NAME = {
    "benchmark": "api.benchmark",
    "BenchmarkResult": "api.benchmark",
    "Bot": "bot",
    "check": "api.check",
    "CheckResult": "api.bot_checks",
    "compare": "api.compare",
    "ComparisonResult": "api.compare",
    "contest": "api.contest",
    "Contest": "classroom.results",
    "create_bot": "players.components.factory",
    "create_study_app": "study.app",
    "Evolution": "analysis.evolution.results",
    "InputError": "core.errors",
    "list_bots": "config.builtin",
    "LiveGame": "api.play",
    "load_results": "api.load_results",
    "MatchResult": "analysis.match",
    "MatchRow": "analysis.match_rows",
    "measure_people": "api.people",
    "PeopleResult": "human.group",
    "play_match": "api.match",
    "rank": "api.rank",
    "Ranking": "analysis.ranking.results",
    "replay": "api.replay",
    "ReplayResult": "human.replay_results",
    "reproduce": "api.tournament",
    "Results": "analysis.results",
    "Round": "human.game_session",
    "run_tournament": "api.tournament",
    "simulate_evolution": "api.evolve",
    "tune_bot": "api.tune",
    "TuningResult": "api.tune",
    "write_report": "api.report",
}
# `import *` must work without the extra that a study needs.
__all__ = [name for name in _MODULES_BY_NAME if name != "create_study_app"]


def __dir__() -> "list[str]":
    """Include the lazy names, for tab completion and the suggestions of AttributeError."""
    return [*globals(), *__all__]


def __getattr__(name: str) -> object:
    if name not in _MODULES_BY_NAME:
        raise AttributeError(f"module 'rpsarena' has no attribute '{name}'")
    return getattr(import_module(f"rpsarena.{_MODULES_BY_NAME[name]}"), name)
