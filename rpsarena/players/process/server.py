"""A process server for bots: its environment, and the files that its processes may access."""

import os
import site
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from rpsarena.loading.packaging.interpreter import Interpreter
from rpsarena.loading.specs import SubprocessBotSpec
from rpsarena.players import child
from rpsarena.players.child.config import ProcessConfig
from rpsarena.players.process.configuration import create_process_options
from rpsarena.system.directories import remove_directory, write_files
from rpsarena.system.sandbox import landlock
from rpsarena.system.sandbox.paths import LIBRARY_VARIABLES, list_network_paths, list_system_paths
from rpsarena.system.worker import REQUIRED_VARIABLES, Process, ProcessServer

CHILD_SCRIPT = Path(child.__file__).with_name("__main__.py")
INHERITED_VARIABLES = ("PATH", "PYTHONHOME", *REQUIRED_VARIABLES, *LIBRARY_VARIABLES)
EXCLUDED_VARIABLES = ("PYTHONSAFEPATH", "PYTHONINSPECT")  # these would break CHILD_SCRIPT
FIXED_VARIABLES = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    **dict.fromkeys(("NUMBA_NUM_THREADS", "PYTHONUNBUFFERED", "PYTHONUTF8"), "1"),
    "JOBLIB_MULTIPROCESSING": "0",  # it would need /dev/shm
    "PYTHONHASHSEED": "0",
    # Otherwise glibc unmaps a large buffer after each move, and the next move faults it in again.
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
    "LANG": "C.UTF-8",
}


class BotServer(ProcessServer):
    """Imports exactly `preloads`, so a bot's modules do not depend on the other entrants."""

    def __init__(self, preloads: tuple[str, ...], is_trusted: bool) -> None:
        self.process_count = 0
        self._root = os.path.realpath(tempfile.mkdtemp(prefix="rpsarena-"))
        interpreter = Interpreter.from_executable()
        self._open_paths = None
        if landlock.get_abi_version() and not is_trusted:
            paths = *list_system_paths(), *_list_installation_paths(interpreter)
            self._open_paths = landlock.open_paths(paths)
        with ExitStack() as on_failure:
            on_failure.callback(remove_directory, self._root)
            super().__init__(
                [sys.executable, str(CHILD_SCRIPT)],
                preloads,
                self._root,
                _create_environment(interpreter, is_trusted) | {"HOME": self._root},
            )
            on_failure.pop_all()

    def start_process(self, spec: SubprocessBotSpec, config: ProcessConfig) -> Process:
        """Start a process in a new working directory that contains the bot's files."""
        os.makedirs(self._root, exist_ok=True)  # a server that has exited may have deleted it
        directory = tempfile.mkdtemp(dir=self._root)
        write_files(spec.files, directory)
        process = Process(
            self, create_process_options(config._replace(working_directory=directory))
        )
        process.start(self._create_ruleset(spec, directory, config.has_network))
        self.process_count += 1
        process.add_cleanup(self._release_directory, directory)
        return process

    def _create_ruleset(
        self, spec: SubprocessBotSpec, directory: str, has_network: bool
    ) -> landlock.Ruleset | None:
        if not self._open_paths:
            return None
        ruleset = landlock.Ruleset(has_network)
        if has_network:
            ruleset.allow_paths(landlock.READ, list_network_paths())
        ruleset.allow_open_paths(self._open_paths)
        ruleset.allow_paths(landlock.READ, spec.readable_paths)
        ruleset.allow_paths(landlock.READ_DIR, spec.listable_directories)
        ruleset.allow_paths(landlock.WRITE, [directory, os.devnull])
        return ruleset

    def _release_directory(self, directory: str) -> None:
        self.process_count -= 1
        remove_directory(directory)

    def close(self) -> None:
        self._open_paths = None
        super().close()
        remove_directory(self._root)


def _create_environment(interpreter: Interpreter, is_trusted: bool) -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in INHERITED_VARIABLES or (is_trusted and name not in EXCLUDED_VARIABLES)
    }
    # A bot's own modules on PYTHONPATH are in its snapshot instead.
    python_path = map(os.path.abspath, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    site_paths = [path for path in python_path if Path(path) in interpreter.site_directories]
    paths = {"PYTHONPATH": os.pathsep.join(site_paths), "PYTHONUSERBASE": site.getuserbase()}
    return inherited | FIXED_VARIABLES | paths


def _list_installation_paths(interpreter: Interpreter) -> list[str]:
    """Return our interpreter's files, our package, and the libraries in the environment."""
    private_directories = Path.cwd(), Path.home(), Path(tempfile.gettempdir())
    libraries = [
        path
        for name in LIBRARY_VARIABLES
        for path in filter(os.path.isabs, os.environ.get(name, "").split(os.pathsep))
        if not any(directory.is_relative_to(path) for directory in private_directories)
    ]
    return [*map(str, interpreter.readable_paths), str(CHILD_SCRIPT.parents[2]), *libraries]
