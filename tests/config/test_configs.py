import random
import sys
from pathlib import Path

import pytest
from helpers import write_file

import rpsarena

ALIAS_BOMB = "".join(f"k{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bots: [rock, gairsp]", "line 1: bots: unknown bot 'gairsp'. Did you mean 'gairps'?"),
        ("bots: [rock, copy]\nround: 5", "line 2: round: unknown key. Did you mean 'rounds'?"),
        ("bot: [rock, copy]", "line 1: bot: unknown key. Did you mean 'bots'?"),
        ("bots: [rock, copy]\nrounds: many", "line 2: rounds: should be an integer"),
        ("bots: [rock, copy]\nrounds: true", "line 2: rounds: should be an integer"),
        ("bots: [rock, copy]\nrounds: 1:30", "line 2: rounds: should be an integer"),
        ("bots: [rock, copy]\nrounds: 2000000", "line 2: rounds: should be at most 1,000,000"),
        ("seed: 1\nbots: [rock, copy]\nseed: 2", "line 3: duplicate key 'seed'"),
        ("seed: 1\nbots: [rock, copy]\nSeed: 2", "line 3: Seed: duplicate key"),
        ("bots: [rock]", "line 1: bots: at least two bots are needed"),
        ("bots: [rock, copy]\nagainst: []", "at least two bots are needed"),
        ("bots: [rock, missing.yaml]", "line 1: bots: missing.yaml: no such file"),
        ("", "the file is empty"),
        ("# only a comment", "the file is empty"),
        ("- rock\n- copy", "line 1: expected lines of the form"),
        ("bots:\n\t- rock", "line 2: not valid YAML: found a tab"),
        ("My contest\nbots: [rock, copy]", "line 2: not valid YAML: unexpected key"),
        ("bots: !!python/object/apply:os.mkdir [ran]", "line 1: the tag"),
        ("k0: &a0 x\n" + ALIAS_BOMB, "exceeds the limit of 100,000 values"),
        ("bots: &loop [*loop]", "nesting exceeds the limit"),
        ("bots: " + "[" * 5000, "nesting exceeds the limit"),
        ("#" * 1_000_001, "exceeds the limit of 1,000,000 bytes"),
        (f"matches: 10000000\nbots: [{'rock, ' * 20}]", "matches exceed the limit"),
        (
            "bots:\n- rock\n- strategy: gairps\n  params:\n    population: 2",
            "line 5: bots.params.population: should be at least 4, not 2",
        ),
        ("bots: [rock, {strategy: nn2, params: {memroy: 1}}]", "Did you mean 'memory'?"),
    ],
    ids=lambda value: value[:30],
)
def test_an_invalid_config_is_rejected_with_file_location_and_cause(text, message):
    write_file("t.yaml", text)
    with pytest.raises(rpsarena.InputError, match=r"^t\.yaml") as error_info:
        rpsarena.run_tournament("t.yaml", out="run")
    assert message in str(error_info.value)
    assert [path.name for path in Path().iterdir()] == ["t.yaml"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tournament missing.yaml", "missing.yaml: cannot be read"),
        ("tournament ecta2019", "Did you mean 'ectia2019'?"),
        ("match rock papr", "unknown bot 'papr'"),
        ("tournament rock --against tweak,xgene", "give each its own argument or flag"),
        ("match rock copy --rounds 0", "rounds: should be at least 1"),
        ("tournament rock copy --out file/run", "run: cannot be written"),
        ("reproduce rock", "not a config"),
    ],
)
def test_invalid_input_exits_2_with_one_line(run_cli, arguments, message):
    write_file("file", "")
    (line,) = run_cli(*arguments.split(), status=2).stderr.splitlines()
    assert message in line


@pytest.mark.parametrize(
    "content",
    [
        "bots: [tweak, nn2]\r\n\r\ntie_band: 10\r\nseed: 10\r\n".encode("utf-8-sig"),
        "bots: [tweak, nn2]\ntie_band: 10\nseed: 10\n".encode("utf-16"),
        b"Bots:\n  - Tweak\n  - NN2\nTie-Band: 10\nSEED: 010\nrounds:\n",
        b"bots: [tweak, {strategy: nn2, params: {decay: 99e-2}}]\n<<: {tie band: 10, seed: 10}",
    ],
)
def test_encoding_case_and_number_notation_of_a_config_do_not_change_the_run(content):
    Path("t.yaml").write_bytes(content)
    expected = rpsarena.run_tournament(["tweak", "nn2"], tie_band=10, seed=10)
    assert rpsarena.run_tournament("t.yaml").standings == expected.standings


def test_a_path_or_an_argument_that_resembles_a_number_is_unchanged():
    write_file("2027_01/paper.py", "output = 'P'")
    write_file("echo.py", "import sys\nprint('RP'[sys.argv[1:] == ['012', '1.10']])")
    config = f"bots: [2027_01, {{command: ['{sys.executable}', echo.py, 012, 1.10]}}]"
    results = rpsarena.run_tournament(write_file("t.yaml", config), "rock", rounds=1, matches=1)
    assert {row.bot: row.mean_score for row in results.standings} == {"paper": 1, "echo": 1}


def test_paths_are_relative_to_the_config():
    write_file("contest/bots/small.yaml", "strategy: nn2\nparams: {memory: 2}")
    config = write_file("contest/t.yaml", "bots: [bots/small.yaml]\nagainst: rock")
    results = rpsarena.run_tournament(config)
    assert results.metadata["bots"][0]["name"] == "small"
    assert results.metadata["bots"][0]["params"]["memory"] == 2


def test_a_corrupted_config_plays_or_is_rejected_with_its_file_name():
    valid_config = b"name: x\nbots: [rock, {strategy: multi5, sweep: {focus: [1, 2]}}]\nseed: 1\n"
    rng = random.Random(1)
    rejected_count = 0
    for _ in range(300):
        corrupted_config = bytearray(valid_config)
        for _ in range(rng.randint(1, 3)):
            index = rng.randrange(len(corrupted_config))
            corrupted_config[index : index + rng.randrange(3)] = [
                rng.choice(b"[]{}:,&*!|>'\"#?-\n\t\0\xff 1.")
            ]
        Path("t.yaml").write_bytes(corrupted_config)
        try:
            assert rpsarena.run_tournament("t.yaml", rounds=1, matches=1).matches
        except rpsarena.InputError as error:
            assert "t.yaml" in str(error)
            rejected_count += 1
    assert 100 < rejected_count < 300
