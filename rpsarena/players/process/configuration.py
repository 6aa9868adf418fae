"""Creating the `ProcessConfig` for a bot."""

import ast
import marshal
import pickle
import warnings
from contextlib import suppress
from functools import lru_cache

from rpsarena.config.builtin import load_builtin_definitions
from rpsarena.core import limits
from rpsarena.loading.service_access import ServiceAccess
from rpsarena.loading.specs import SubprocessBotSpec
from rpsarena.players.child.config import ProcessConfig
from rpsarena.system.process import ProcessOptions
from rpsarena.system.sandbox import SandboxMode, landlock, seccomp
from rpsarena.system.sandbox.paths import read_certificate_variables


def create_process_config(
    spec: SubprocessBotSpec, rounds: int, is_build: bool = False
) -> ProcessConfig:
    access = ServiceAccess() if is_build or spec.denied_access else spec.service_access
    certificate_variables = read_certificate_variables() if access.network else {}
    seccomp_filter = b""
    if not spec.is_trusted and seccomp.is_available():
        seccomp_filter = seccomp.compile_filter(
            landlock.get_abi_version(), is_build, access.network
        )
    code: bytes | str = spec.pickled_class or spec.source_code
    if not (spec.pickled_class or spec.python):
        line_map = tuple(spec.line_maps.get(spec.entry_file, ())) if spec.is_debugged else ()
        code = _compile_source(spec.source_code, spec.entry_file, line_map)
    return ProcessConfig(
        bot=spec.get_launch_spec(),
        loader=spec.format.loader,
        code=code,
        rounds=rounds,
        memory_bytes=limits.BOT_MEMORY_BYTES,
        output_bytes=limits.BOT_OUTPUT_BYTES + limits.BOT_OUTPUT_BYTES_PER_ROUND * rounds,
        is_trusted=spec.is_trusted,
        seccomp_filter=seccomp_filter,
        is_build=is_build,
        builtin_definitions=load_builtin_definitions() if spec.uses_builtin_bots else {},
        is_unprivileged=spec.sandbox_mode is SandboxMode.UNPRIVILEGED,
        has_network=access.network,
        variables=access.read_variables() | certificate_variables,
    )


def create_process_options(config: ProcessConfig) -> ProcessOptions:
    return ProcessOptions(
        config=pickle.dumps(config, protocol=4),
        working_directory=config.working_directory,
        memory_bytes=config.memory_bytes,
        output_bytes=config.output_bytes,
        # The static check keeps a bot in a shared process from forking, mapping or writing.
        is_monitored=not config.is_trusted and not config.is_shared,
        can_fork=not config.is_shared,
        can_leave_group=not (config.seccomp_filter or config.is_shared),
        uses_terminal=config.bot.is_debugged,
    )


@lru_cache(limits.MAX_BOTS)
def _compile_source(source: str, file_name: str, line_map: tuple[int, ...]) -> bytes | str:
    """Return marshalled code, or `source` if it is invalid, so that its process reports the error.

    `line_map` gives a translated script the line numbers of the user's file, for the debugger.
    """
    with (
        suppress(SyntaxError, ValueError, RecursionError),
        warnings.catch_warnings(action="ignore"),
    ):
        if not line_map:
            return marshal.dumps(compile(source, file_name, "exec", dont_inherit=True))
        tree = ast.parse(source)
        for node in ast.walk(tree):
            if hasattr(node, "lineno"):
                line = line_map[node.lineno - 1]
                vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
        return marshal.dumps(compile(tree, file_name, "exec", dont_inherit=True))
    return source
