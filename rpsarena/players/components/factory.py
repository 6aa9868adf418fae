"""`create_bot`. Every bot's process imports this, also on Python 3.8, so its imports are lazy."""

from __future__ import annotations

import random
import sys
from typing import TYPE_CHECKING, Any, Callable, NamedTuple

from rpsarena.bot import Bot
from rpsarena.core.strategy_guard import BUILTIN_BOT_EVENT

if TYPE_CHECKING:
    from rpsarena.jit.binding import ObjectCode


class ProcessContext(NamedTuple):
    """A bot process's substitute for the JIT cache and bots/, which it cannot read."""

    rounds: int
    definitions: dict[str, Any]  # of the built-in bots; empty if its hash does not cover them
    is_own_interpreter: bool
    request_object_code: Callable[[str, dict[str, Any]], ObjectCode]  # for a strategy and params


_context: ProcessContext | None = None  # None outside a bot's process


def set_process_context(context: ProcessContext) -> None:
    global _context
    _context = context


def create_bot(
    name: str,
    seed: int | None = None,
    rounds: int | None = None,
    params: dict[str, Any] | None = None,
) -> Bot:
    """Return the built-in bot `name`. Its `move(mine, theirs)` runs compiled code.

    `mine` need not contain the moves that it returned. `seed` defaults to a draw from `random`.
    `rounds` defaults to the length of the current match, or to 1,000 outside a match.
    """
    return create_slot_bot(Bot, random, name, seed, rounds, params)


def create_slot_bot(
    base_class: type[Bot],
    random_module: Any,
    /,
    name: str,
    seed: int | None = None,
    rounds: int | None = None,
    params: dict[str, Any] | None = None,
) -> Bot:
    """A slot of a shared process has its own `base_class` and `random_module`."""
    sys.audit(BUILTIN_BOT_EVENT)
    if _context and not _context.is_own_interpreter:
        raise ImportError("create_bot requires rpsarena's own interpreter; remove `python`")
    if _context and not _context.definitions:
        raise ImportError("create_bot requires `from rpsarena import create_bot` in the source")
    from rpsarena.players.components.compiled_bot import create_compiled_bot

    if seed is None:
        seed = random_module.getrandbits(64)
    if rounds is None:
        rounds = _context.rounds if _context else Bot().rounds
    definitions = _context.definitions if _context else None
    request_object_code = _context.request_object_code if _context else None
    return create_compiled_bot(
        base_class, name, seed, rounds, params, definitions, request_object_code
    )
