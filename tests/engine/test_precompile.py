from pathlib import Path


def test_a_corrupt_cache_entry_is_recompiled(run_cli):
    environment = {"RPSARENA_CACHE": "cache"}
    assert "Compiling rock" in run_cli("match", "rock", "rock", env=environment).stderr
    assert "Compiling" not in run_cli("match", "rock", "rock", env=environment).stderr
    (path,) = Path("cache").glob("rock*")
    path.write_bytes(path.read_bytes()[:-40])
    assert "Compiling rock" in run_cli("match", "rock", "rock", env=environment).stderr
