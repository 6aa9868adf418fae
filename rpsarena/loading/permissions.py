"""Applies the options `trust`, `allow_network` and `allow_env` to a bot's spec."""

import logging
import os
import re
from dataclasses import replace

from rpsarena.config.options import Options
from rpsarena.core.errors import InputError, format_list
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.packaging.access import GRANT_HINT
from rpsarena.loading.specs import BotSpec, SubprocessBotSpec
from rpsarena.system.sandbox import Restriction, SandboxMode
from rpsarena.system.sandbox.paths import LIBRARY_VARIABLES

log = logging.getLogger(__name__)

ENVIRONMENT_LOOKUP = re.compile(r"""(?:environ(?:\.get\(|\[)|getenv\()['"](\w+)""")
INHERITED_VARIABLES = {"PATH", "HOME", "TMPDIR", "LANG", *LIBRARY_VARIABLES}


def apply_sandbox(bot: Entrant, options: Options) -> BotSpec:
    """Return the spec of `bot` with its sandbox mode and grants. Log any denied access."""
    mode = SandboxMode.TRUSTED if options.trust else SandboxMode.ENFORCED
    spec = bot.spec.with_sandbox(mode)
    required = Restriction.FILES, Restriction.NETWORK
    missing = [rule for rule in spec.unenforced_restrictions if rule in required]
    if bot.is_optional and not bot.version and missing:
        raise InputError(
            f"{spec.source}: this machine cannot restrict bots' access to {' or '.join(missing)}. "
            "Linux 5.13 or later has the sandbox, as does WSL 2 on Windows. To run the bots "
            "without it, add --trust for a directory, glob or archive, or name each file."
        )
    _log_denied_access(bot.name, spec, options.trust)
    if spec.service_access and isinstance(spec, SubprocessBotSpec):
        spec = _grant_service_access(bot.name, spec, options)
    return spec


def _grant_service_access(
    name: str, spec: SubprocessBotSpec, options: Options
) -> SubprocessBotSpec:
    if options.trust:
        return spec
    denied = spec.service_access.remove_access(options.allow_network, options.allow_env or ())
    if not denied:
        log.info("Granted to %s: %s.", name, spec.service_access)
    return replace(spec, denied_access=denied)


def _log_denied_access(name: str, spec: BotSpec, is_trusted: bool) -> None:
    if spec.withheld_files:
        files = format_list([str(path) for path in spec.withheld_files], 3)
        log.warning("%s refers to %s, which it may not read. %s", name, files, GRANT_HINT)
    variables = () if is_trusted else ENVIRONMENT_LOOKUP.findall(spec.source_code)
    available_variables = {*INHERITED_VARIABLES, *spec.service_access.variable_names}
    for variable in sorted((os.environ.keys() & variables) - available_variables):
        advice = f"`env: [{variable}]` in a definition and --allow-env {variable}"
        log.warning(
            "%s reads $%s, which it inherits only with --trust, or with %s.", name, variable, advice
        )
