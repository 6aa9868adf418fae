import numpy as np
import pytest

from rpsarena.analysis.tuning.budget import plan_budget
from rpsarena.analysis.tuning.search import Search
from rpsarena.analysis.tuning.trials import Outcome
from rpsarena.config.search_space import NumericRange


@pytest.mark.parametrize("opponent_count", [1, 2, 7, 43, 2000])
def test_a_plan_uses_most_of_the_budget_and_never_more(opponent_count):
    min_budget = 4 * opponent_count + 8 * min(opponent_count, 8)
    for budget in np.geomspace(min_budget, 10**7, 200).round().astype(int).tolist():
        plan = plan_budget(budget, opponent_count)
        search_count = sum(wave.trial_count * wave.matches_per_trial for wave in plan.waves)
        assert plan.match_count == search_count + 2 * opponent_count * plan.retest_repeats
        assert 0.85 * budget <= plan.match_count <= budget
        assert all(wave.trial_count and wave.matches_per_trial for wave in plan.waves)


def test_easy_opponents_in_a_sample_of_the_pool_do_not_mislead_the_search():
    pytest.importorskip("optuna")
    rng = np.random.default_rng(1)
    opponent_means = rng.normal(0, 300, 50)

    def play_trials(trial_params, match_counts):
        count = match_counts.sum()
        means = (rng.normal(-100 * abs(params["x"] - 0.3), 5) for params in trial_params)
        return [Outcome(count * mean + match_counts @ opponent_means, count) for mean in means]

    search = Search({"x": NumericRange(0, 1, is_integer=False)}, 50, seed=1)
    *_, winner = search.run_waves(plan_budget(1000, 50).waves, play_trials)
    assert winner.params["x"] == pytest.approx(0.3, abs=0.05)
