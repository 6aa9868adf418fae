"""A slot of a shared process, with its own copy of everything that its bot may mutate.

`loading/sharing/checker.py` admits only bots that can reach no other mutable shared object.
"""

from __future__ import annotations

import builtins
import io
import marshal
import os
import pickle
import random
import sys
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

from rpsarena import bot
from rpsarena.bot import Bot
from rpsarena.core.limits import UNSHARED_BUILTINS
from rpsarena.loading.launch_spec import LaunchSpec
from rpsarena.loading.python2 import runtime
from rpsarena.loading.python2.runtime.modules import create_module_loader
from rpsarena.players.child import seeding
from rpsarena.players.child.slot import Slot
from rpsarena.players.components.factory import create_bot, create_slot_bot

GENERATOR_METHODS = [
    name
    for name, value in vars(random).items()
    if getattr(value, "__self__", None) is seeding.GLOBAL_GENERATOR
]
BOT_MODULE_CODE = bot.__loader__.get_code(bot.__name__)  # type: ignore[union-attr]
# The bot may have a variable of such a name. If it does call the built-in, the process
# exits, and its matches are replayed in isolation.
EXIT_STUBS = dict.fromkeys(UNSHARED_BUILTINS, lambda *_, **__: os._exit(1))


def prepare_shared_process(spec: LaunchSpec) -> None:
    """Install the hooks, and import the standard modules, that all slots share."""
    _exit_on_memory_error()
    seeding.redirect_entropy(_find_caller_entropy_source)
    for name in spec.imports:
        if name.partition(".")[0] in sys.stdlib_module_names:
            with suppress(ImportError):  # it is a member, or the bot's own import will fail too
                import_module(name)


def _exit_on_memory_error() -> None:
    """Slots share one memory limit, so a MemoryError may be another slot's, even if it is caught.

    The process exits, and its matches are played again in isolation.
    """

    def check_exception(code: object, offset: int, error: BaseException) -> None:
        if isinstance(error, MemoryError):
            os._exit(1)

    monitoring = sys.monitoring  # only our own interpreter runs shared slots
    monitoring.use_tool_id(monitoring.PROFILER_ID, "rpsarena")
    monitoring.register_callback(monitoring.PROFILER_ID, monitoring.events.RAISE, check_exception)
    monitoring.set_events(monitoring.PROFILER_ID, monitoring.events.RAISE)


def _find_caller_entropy_source() -> random.Random:
    """Searching the stack costs nothing for the many bots that never need entropy."""
    frame: Any = sys._getframe()
    while frame := frame.f_back:
        slot = getattr(frame.f_builtins["__import__"], "__self__", None)
        if frame.f_code is SharedSlot._copy_numpy.__code__:
            slot = frame.f_locals["self"]
        if isinstance(slot, SharedSlot):
            slot.entropy = slot.entropy or seeding.create_entropy_source(slot.seed)
            return slot.entropy
    os._exit(1)  # a pickled class has the process's built-ins, so its slot is unknown


class SharedSlot(Slot):
    def __init__(self, seed: int, spec: LaunchSpec) -> None:
        self.seed = seed
        self.entropy: random.Random | None = None
        self._helper_files = spec.helper_modules
        bot_namespace: dict[str, Any] = {"__name__": bot.__name__}
        exec(BOT_MODULE_CODE, bot_namespace)
        self.bot_class = bot_namespace["Bot"]
        generator = random.Random(seed)
        methods = {name: getattr(generator, name) for name in GENERATOR_METHODS}
        self.random = _copy_module(random, **methods)
        self._modules: dict[str, ModuleType] = {
            "random": self.random,
            "rpsarena": _copy_module(
                ModuleType("rpsarena"), Bot=self.bot_class, create_bot=self._create_bot
            ),
        }
        if "numpy.random" in spec.preloads:
            self._copy_numpy()
        # Python 3.15's `lazy from` would take the member from `sys.modules`.
        importers = dict.fromkeys(("__import__", "__lazy_import__"), self._import_module)
        self._builtins = {**vars(builtins), **EXIT_STUBS, **importers}

    def _copy_numpy(self) -> None:
        numpy = sys.modules["numpy"]
        state = numpy.random.RandomState()  # this equals `seed()` on the unused global one
        methods = {name: getattr(state, name) for name in _list_random_state_methods()}
        self._modules["numpy.random"] = _copy_module(
            numpy.random, sample=state.random_sample, ranf=state.random_sample, **methods
        )
        # Uninitialised memory could hold another slot's data.
        self._modules["numpy"] = _copy_module(
            numpy,
            random=self._modules["numpy.random"],
            empty=numpy.zeros,
            empty_like=numpy.zeros_like,
        )

    def _create_bot(self, *arguments: Any, **keywords: Any) -> Bot:
        return create_slot_bot(self.bot_class, self.random, *arguments, **keywords)

    def create_namespace(self) -> dict[str, Any]:
        return {"__builtins__": self._builtins}

    def _import_module(
        self, name: str, global_names: Any, local_names: Any, members: Any, level: int
    ) -> Any:
        if name == runtime.__name__:
            copies = {member: _copy_function(getattr(runtime, member)) for member in members}
            if "load_module" in members:
                copies["load_module"] = create_module_loader(self.random)
            return _copy_module(ModuleType(name), **{**copies, "random": self.random.random})
        package = name.partition(".")[0]
        if package in self._helper_files:
            for module_name in [name, *(f"{name}.{member}" for member in members or ())]:
                if module_name == name or module_name in self._helper_files:
                    self._import_helper(module_name)
        elif name not in self._modules:
            module = __import__(name, global_names, local_names, members, level)
            return module if members else self._modules.get(package, module)
        return self._modules[name if members else package]

    def _import_helper(self, name: str) -> ModuleType:
        parent_name, _, attribute = name.rpartition(".")
        parent = parent_name and self._import_helper(parent_name)
        if name not in self._modules:
            code = marshal.loads(_compile_file(self._helper_files[name]))
            # `dataclasses` looks a class's module up in `sys.modules`.
            module = self._modules[name] = sys.modules[name] = ModuleType(name)
            vars(module).update(self.create_namespace())
            exec(code, vars(module))
            if parent:
                setattr(parent, attribute, module)
        return self._modules[name]

    def unpickle_class(self, pickled_class: bytes) -> Any:
        slot = self

        class Unpickler(pickle.Unpickler):
            def find_class(self, module: str, name: str) -> Any:
                value = super().find_class(module, name)
                if name == "subimport":  # how cloudpickle refers to a module
                    return lambda module_name: slot._modules.get(module_name) or value(module_name)
                if value is create_bot:
                    return slot._create_bot
                return slot.bot_class if value is Bot else value

        return Unpickler(io.BytesIO(pickled_class)).load()


def _copy_function(value: Any) -> Any:
    if not isinstance(value, FunctionType):
        return value
    copy = FunctionType(
        value.__code__, value.__globals__, None, value.__defaults__, value.__closure__
    )
    copy.__kwdefaults__ = value.__kwdefaults__
    return copy


def _copy_module(module: ModuleType, /, **overrides: Any) -> ModuleType:
    copy = ModuleType(module.__name__)
    vars(copy).update(vars(module), **overrides)
    return copy


@lru_cache(None)
def _list_random_state_methods() -> list[str]:
    module = sys.modules["numpy.random"]
    return [name for name in module.__all__ if hasattr(module.RandomState, name)]


@lru_cache(None)
def _compile_file(path: str) -> bytes:
    """Return marshalled code: each slot needs its own, as CPython specialises it to its globals.

    An empty `path` is a namespace package.
    """
    with open(path or os.devnull, "rb") as file:
        return marshal.dumps(compile(file.read(), path, "exec", dont_inherit=True))
