"""Builds the specs of OpenSpiel's RoShamBo bots."""

import sys
from importlib.metadata import version

from rpsarena.core.errors import InputError, create_missing_extra_error, suggest_correction
from rpsarena.loading.formats.registry import OPENSPIEL
from rpsarena.loading.specs import SubprocessBotSpec
from rpsarena.system import shell

OPENSPIEL_PREFIX = f"{OPENSPIEL.name}:"


def build_openspiel_specs(name: str) -> dict[str, SubprocessBotSpec]:
    if not shell.CAN_INSTALL_ROSHAMBO_BOTS:
        raise InputError(
            "OpenSpiel's Windows wheel has no RoShamBo bots. "
            "`benchmark` and `openspiel:` names need Linux, macOS or WSL 2."
        )
    try:
        import pyspiel
    except ImportError:
        if sys.version_info >= (3, 15):
            raise InputError("OpenSpiel has no wheel for Python 3.15. Use Python 3.14.") from None
        raise create_missing_extra_error("OpenSpiel", "open_spiel", "openspiel") from None
    bot_names = sorted(pyspiel.roshambo_bot_names())
    openspiel_version = version("open_spiel")
    name = {bot_name.lower(): bot_name for bot_name in bot_names}.get(name, name)
    if name != "all" and name not in bot_names:
        hint = suggest_correction(name, bot_names) or f" Expected one of: {', '.join(bot_names)}."
        raise InputError(f"OpenSpiel has no bot '{name}'.{hint}")
    return {
        OPENSPIEL_PREFIX + bot_name: SubprocessBotSpec(
            format=OPENSPIEL,
            source=f"OpenSpiel {openspiel_version}",
            entry_file=bot_name,
            preloads=("pyspiel",),
            software_digest=openspiel_version,
        )
        for bot_name in (bot_names if name == "all" else [name])
    }
