"""A running study: it admits participants, assigns conditions and plays their games."""

import logging
import secrets
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rpsarena.config.options import Options
from rpsarena.core import limits
from rpsarena.core.errors import InputError
from rpsarena.core.game import MOVE_NAMES
from rpsarena.core.rng import derive_pairing_key, draw_seed
from rpsarena.human import comprehension
from rpsarena.human.game_file import GameFile, create_game_path
from rpsarena.human.live_match import LiveMatch
from rpsarena.human.recorded.cells import make_key
from rpsarena.human.study_directory import (
    find_study_game,
    hash_participant,
    lock_participant,
    read_study_games,
)
from rpsarena.loading.entrant import Entrant
from rpsarena.storage.run_directory import lock_directory
from rpsarena.study.config import StudyFiles
from rpsarena.study.design import build_design, validate_against_terminal_games, validate_design
from rpsarena.study.participant import Participant, Stage
from rpsarena.study.protocol import (
    Action,
    ActionRejectedError,
    View,
    describe_game,
    describe_result,
)
from rpsarena.study.sessions import SessionRecord, SessionStore

log = logging.getLogger(__name__)

IDLE_MATCH_SECONDS = 600  # an idle match is then closed, and later restored from its file
MAX_STORED_ATTEMPTS = 20  # for each question


class Experiment:
    """Its public methods are thread-safe."""

    def __init__(
        self, files: StudyFiles, bots: dict[str, Entrant], directory: Path, options: Options
    ) -> None:
        self.config = files.config
        self.store = SessionStore(directory)
        self._files = files
        self._bots = bots
        self._directory = directory
        self._seed = options.seed
        self._payment = self.config.payment_scheme
        self._lock = threading.Lock()  # for assignments and the bonus file
        with ExitStack() as resources:
            resources.enter_context(
                lock_directory(
                    self.store.directory, f"{directory}: another server is running this study."
                )
            )
            records = self.store.read_records()
            design = build_design(self.config, bots)
            if any(record.game_file and not record.is_test for record in records.values()):
                validate_design(design, files, directory)
            self.participants = {
                key: self._load_participant(key, record) for key, record in records.items()
            }
            validate_against_terminal_games(files, directory, self._list_game_files())
            self.store.write_design(design)
            self._write_bonuses()
            self._resources = resources.pop_all()

    def close(self) -> None:
        self.close_idle_matches(idle_seconds=0)
        self._resources.close()

    def _list_game_files(self) -> set[str]:
        return {participant.record.game_file for participant in list(self.participants.values())}

    def _load_participant(self, key: str, record: SessionRecord) -> Participant:
        participant = Participant(key, record)
        if record.game_file:
            for result in GameFile(self._directory / record.game_file).parse_rounds():
                participant.add_round(result)
        return participant

    def get_stage(self, participant: Participant) -> Stage:
        record = participant.record
        if record.is_withdrawn:
            return Stage.WITHDRAWN
        if record.game_file:
            is_over = record.fault or participant.round_count >= self.config.rounds
            has_bot = record.condition in self._bots  # a test game's condition may be removed
            return Stage.GAME if has_bot and not is_over else Stage.FINISHED
        if self.config.consent and not record.has_consented:
            return Stage.CONSENT
        return Stage.QUESTION if record.has_read_instructions else Stage.INSTRUCTIONS

    def find_participant(self, action: Action) -> Participant:
        """A new participant is kept only once they have consented or pressed Start."""
        name = action.participant.strip()
        key = hash_participant(name)
        if participant := self.participants.get(key):
            return participant
        allowed_keys = self._files.allowed_keys
        is_listed = allowed_keys is None or make_key(name) in allowed_keys
        if not (is_listed and make_key(name) and name.isprintable()):
            raise ActionRejectedError("unknown_id", 403)
        if len(self.participants) >= limits.MAX_PARTICIPANTS:
            raise ActionRejectedError("study_full", 403)
        participant = Participant(
            key, SessionRecord(participant=name, link_parameters=action.link_parameters)
        )
        is_first_step = action.action == ("consent" if self.config.consent else "start")
        participant.is_joining = is_first_step
        return self.participants.setdefault(key, participant) if is_first_step else participant

    def apply_action(self, participant: Participant, action: Action) -> View:
        """An action that is invalid in the participant's stage only returns the current view."""
        with participant.lock, self._exclude_terminal_games(participant):
            match self.get_stage(participant), action.action:
                case Stage.CONSENT, "consent":
                    self._update_record(participant, has_consented=True)
                case Stage.INSTRUCTIONS, "start" if self.config.comprehension_check:
                    self._update_record(participant, has_read_instructions=True)
                case Stage.INSTRUCTIONS, "start":
                    self._start_game(participant)
                case Stage.QUESTION, "answer":
                    self._record_answer(participant, action)
                case Stage.GAME, "move" if (
                    action.move and action.number == participant.round_count + 1
                ):
                    self._play_round(participant, action.move, action.seconds)
                case _, "withdraw" if participant.key in self.participants:
                    self._delete_data(participant)
            if self.get_stage(participant) == Stage.GAME:
                self._open_match(participant)  # the bot must commit before the round is shown
            return self._describe_participant(participant)

    @contextmanager
    def _exclude_terminal_games(self, participant: Participant) -> Iterator[None]:
        """Reject a new id that `play --study` has used, and lock it until its record is stored."""
        name = participant.record.participant
        with ExitStack() as resources:
            if participant.is_joining:
                try:
                    resources.enter_context(lock_participant(name, self._directory))
                except InputError:
                    is_used = True
                else:
                    games = read_study_games(self._directory, self._list_game_files())
                    is_used = bool(find_study_game(name, games))
                if is_used:
                    self.participants.pop(participant.key, None)
                    raise ActionRejectedError("used_id", 403)
            yield

    def _update_record(self, participant: Participant, /, **changes: object) -> None:
        record = participant.record.model_copy(update=changes)
        self.store.write_record(participant.key, record)
        participant.record = record
        participant.is_joining = False

    def _record_answer(self, participant: Participant, action: Action) -> None:
        index = participant.record.correct_answer_count
        if action.number != index + 1:
            return
        attempts = [*participant.record.attempts, []][: index + 1]
        attempts[index] = [*attempts[index][: MAX_STORED_ATTEMPTS - 1], action.answer]
        correct_count = index + comprehension.is_correct_answer(index, action.answer, self._payment)
        if correct_count == comprehension.QUESTION_COUNT:
            self._start_game(participant, attempts=attempts)
        else:
            self._update_record(participant, attempts=attempts, correct_answer_count=correct_count)

    def _start_game(self, participant: Participant, **changes: object) -> None:
        """Assign, at random, one of the conditions in which the fewest have started."""
        seed = draw_seed()
        if self._seed is not None:
            seed = derive_pairing_key(self._seed, participant.key, "") % 2**53
        with self._lock:
            records = [other.record for other in list(self.participants.values())]
            counts = Counter(record.condition for record in records if not record.is_test)
            min_count = min(counts[name] for name in self._bots)
            candidates = [name for name in self._bots if counts[name] == min_count]
            condition = participant.record.condition  # preset for a test game
            self._update_record(
                participant,
                condition=condition if condition in self._bots else secrets.choice(candidates),
                seed=seed,
                game_file=create_game_path(self._directory).name,
                completion_code=self.config.fixed_completion_code or secrets.token_hex(4).upper(),
                **changes,
            )

    def _open_match(self, participant: Participant) -> LiveMatch:
        record = participant.record
        if not participant.match:
            file = GameFile(self._directory / record.game_file)
            participant.match = LiveMatch(
                self._bots[record.condition],
                file,
                self.config.rounds,
                record.seed,
                self._payment,
                record.participant,
                record.condition,
            )
            participant.match.extra_columns = {
                **comprehension.format_answer_columns(record.attempts),
                "is_test": int(record.is_test),
            }
        match = participant.match
        self._finish_if_over(participant, match)
        return match

    def _play_round(self, participant: Participant, move: str, seconds: float) -> None:
        if not (match := self._open_match(participant)).is_over:
            participant.add_round(match.answer(move, seconds))
            self._finish_if_over(participant, match)

    def _finish_if_over(self, participant: Participant, match: LiveMatch) -> None:
        if match.fault:
            log.error("%s forfeited in %s: %s", match.bot.name, match.path, match.fault)
            self._update_record(participant, fault=match.fault)
        if match.is_over:
            participant.close_match()
            self._write_bonuses()

    def _write_bonuses(self) -> None:
        with self._lock:
            self.store.write_bonuses(
                (participant.record.participant, bonus)
                for participant in list(self.participants.values())
                if self.get_stage(participant) == Stage.FINISHED and not participant.record.is_test
                if (bonus := self._payment.compute_bonus(participant.points))
            )

    def _delete_data(self, participant: Participant) -> None:
        participant.close_match()
        if game_file := participant.record.game_file:
            (self._directory / game_file).unlink(missing_ok=True)
        record = SessionRecord(is_withdrawn=True, is_test=participant.record.is_test)
        self.store.write_record(participant.key, record)
        participant.record = record
        participant.last_round = None
        self._write_bonuses()

    def _describe_participant(self, participant: Participant) -> View:
        record = participant.record
        stage = self.get_stage(participant)
        view: View = {
            "stage": stage,
            "can_withdraw": stage != Stage.WITHDRAWN and participant.key in self.participants,
        }
        if stage == Stage.QUESTION:
            index = record.correct_answer_count
            view |= {
                "number": index + 1,
                "count": comprehension.QUESTION_COUNT,
                "was_wrong": len(record.attempts) > index,
            }
            if index < len(comprehension.EXAMPLES):
                move, bot_move = (MOVE_NAMES[move] for move in comprehension.EXAMPLES[index])
                points = comprehension.get_example_points(index, self._payment)
                view |= {"move": move, "bot_move": bot_move, "points": points}
        if stage in (Stage.GAME, Stage.FINISHED):
            view |= describe_game(participant.last_round, self.config.rounds, self._payment)
        if stage == Stage.FINISHED:
            view |= describe_result(participant.outcome_counts, participant.points) | {
                "payout": f"{self._payment.compute_payout(participant.points):.2f}",
                "completion_code": record.completion_code,
                "completion_url": self.config.completion_url,
            }
        return view

    def create_test_participant(self, condition: str) -> str:
        """Return a new id, whose game is marked as a test."""
        name = f"test-{secrets.token_hex(4)}"
        participant = Participant(hash_participant(name), SessionRecord())
        self._update_record(participant, participant=name, is_test=True, condition=condition)
        self.participants[participant.key] = participant
        return name

    def close_idle_matches(self, idle_seconds: float = IDLE_MATCH_SECONDS) -> None:
        for participant in list(self.participants.values()):
            if (
                participant.match
                and time.monotonic() - participant.last_request_time >= idle_seconds
            ):
                with participant.lock:
                    participant.close_match()
