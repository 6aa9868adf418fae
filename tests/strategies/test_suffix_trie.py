import numpy as np
import pytest

from rpsarena.strategies.support import suffix_trie


@pytest.mark.parametrize("seed", range(5))
def test_the_suffix_trie_agrees_with_a_brute_force_search(seed):
    history = np.random.default_rng(seed).choice(3, 120, p=[0.6, 0.3, 0.1]).tolist()
    trie = suffix_trie.create_trie(3, 6, len(history))
    suffix_trie.reset_trie(trie)
    for n in range(1, len(history) + 1):
        suffix_trie.append_symbol(trie, n, history[n - 1])
        occurrences = [
            (length, end)
            for length in range(1, 7)
            for end in range(length, n)
            if history[end - length : end] == history[n - length : n]
        ]
        assert suffix_trie.find_match_end(trie, n, 6) == max(occurrences, default=(0, n - 1))[1]
