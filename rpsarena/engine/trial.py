"""A trial match, which shows whether a user's bot can enter a run."""

from rpsarena.core.errors import BotLoadError
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.session import MatchSession, MatchSetup, play_single_match
from rpsarena.loading.entrant import Entrant
from rpsarena.players.player import PlayerStatus


def play_trial(runner: MatchRunner, bot: Entrant, opponent: Entrant | None = None) -> str:
    """Return the error that prevents `bot` from entering, or "".

    Without `opponent` the bot is only loaded. With one it plays a whole match, and also fails by a
    fault in the first round, or by a timeout, which would recur in each of its matches.
    """
    spec = bot.subprocess_spec
    if spec.service_access.network:  # each move may be a paid call to a service
        opponent = None
    requires_move = opponent or (bot.is_optional and spec.requires_trial_move)
    load_rounds = 1 if requires_move or spec.format.runs_each_round else 0
    other_player = runner.get_player(opponent, 1) if opponent else runner.placeholder_player
    match = MatchSetup((runner.get_player(bot, 0), other_player), (0, 0))
    if not opponent and match.players[0].max_slot_count > 1:
        # If this succeeds, the shared process is kept for the bot's matches.
        session = MatchSession(runner, [match], is_lockstep=True)
        session.advance(load_rounds)
        if session.finish()[0].is_valid:
            return ""
    try:
        session = play_single_match(runner, match, None if opponent else load_rounds)
    except BotLoadError as error:
        return f"cannot load: {error}"
    result, _ = session.finish()
    if result.status == PlayerStatus.LOAD_FAILED:
        return f"cannot load: {result.cause}"
    is_fatal = result.status == PlayerStatus.TIMED_OUT or session.round_index == 0
    if requires_move and is_fatal and not result.is_valid:
        return f"in round {session.round_index + 1} of a trial match: {result.cause}"
    return ""
