import ast
from importlib.util import resolve_name

import pytest
from helpers import ROOT

import rpsarena
from rpsarena.core import source_digest
from rpsarena.core.kernel import kernel
from rpsarena.jit import binding, compiler_pool


@kernel
def multiply(n, factor):
    return n * factor


@kernel
def read_missing_attribute(n):
    return n.no_such_thing


@pytest.fixture(autouse=True)
def use_empty_cache(monkeypatch):
    monkeypatch.setenv("RPSARENA_CACHE", "cache")
    monkeypatch.setattr(binding, "compute_source_digest", str)


def test_an_untested_numba_that_fails_gives_a_clear_message(monkeypatch):
    monkeypatch.setattr(compiler_pool, "version", lambda name: "9.0.0")
    with pytest.raises(
        rpsarena.InputError, match=r"markov1 with numba 9\.0\.0.*pip install .numba==0\."
    ):
        binding.NativeFunction(read_missing_attribute, label="markov1")


@pytest.mark.parametrize(
    ("label", "name"), [("markov1", "markov1"), ("", "read_missing_attribute")]
)
def test_a_compile_error_names_the_label_or_else_the_kernel(label, name):
    with pytest.raises(RuntimeError, match=f"^cannot compile {name}: "):
        binding.NativeFunction(read_missing_attribute, label=label)


def test_a_compiler_that_has_exited_is_replaced():
    assert binding.NativeFunction(multiply, 2)(21) == 42
    compiler_pool._idle_compilers[-1].kill()
    assert binding.NativeFunction(multiply, True)(21) == 21


def test_a_source_digest_covers_every_import_that_the_parser_finds():
    for path in (ROOT / "rpsarena").rglob("[!_]*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        names = source_digest.find_imported_names(ast.parse(path.read_text("utf-8")))
        names = {resolve_name(name, module.rpartition(".")[0]) for name in names}
        expected = {name for name in names if name.startswith("rpsarena.")}
        expected = set(filter(source_digest._find_source_file, expected))
        assert source_digest._read_module(module)[1] == expected, module
