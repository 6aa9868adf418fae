from pathlib import Path

from helpers import write_file

import rpsarena
from rpsarena.engine.prefetch import PrefetchCache


def test_prefetching_changes_no_ranking_and_stores_no_other_match(monkeypatch):
    for index in range(8):
        write_file(f"bots/{index}.py", f"import random\noutput = random.choice('RPS{'P' * index}')")
    prefetched_counts = []
    take_results = PrefetchCache.take_results

    def count_results(cache, requested):
        prefetched_counts.append(len(results := take_results(cache, requested)))
        return results

    monkeypatch.setattr(PrefetchCache, "take_results", count_results)
    for directory, exchange_seconds in ("prefetched", 1), ("plain", 0):
        prefetched_counts.clear()
        monkeypatch.setattr("rpsarena.engine.planner.EXCHANGE_SECONDS", exchange_seconds)
        ranking = rpsarena.rank("bots", rounds=20, budget=300, seed=1, out=directory)
        assert ranking.played_count == ranking.matches
        assert any(prefetched_counts) == (directory == "prefetched")
    assert Path("prefetched/matches.csv").read_bytes() == Path("plain/matches.csv").read_bytes()
