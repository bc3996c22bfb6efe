"""pytest benchmarks: each times one batch of work, and reports its rate as `per_second` in the extra info."""

import numpy as np
import pytest

from koikoi import Round
from koikoi.bench.suite import CALLS
from koikoi.strategies.builtin import BUILTIN_NAMES, builtin_class


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.benchmark(group="the suite's calls")
def test_call(benchmark, name):
    _, workload = CALLS[name]
    work = workload()
    assert benchmark(workload) == work > 0
    if benchmark.stats:
        benchmark.extra_info["per_second"] = round(work / benchmark.stats["median"])


@pytest.mark.parametrize("name", BUILTIN_NAMES)
@pytest.mark.benchmark(group="a first decision, called from Python")
def test_first_decision(benchmark, name):
    obs, strategy = Round.deal(seed=1).observe(), builtin_class(name)()
    strategy.rng = np.random.default_rng(1)
    strategy.act(obs)
    assert benchmark(strategy.act, obs) in obs.legal_actions
