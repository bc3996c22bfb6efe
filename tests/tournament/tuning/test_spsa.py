import random

import pytest

from koikoi.tournament.tuning import Choice, Number, Spsa, Trial, TuningPlan

PARAMETERS = (
    Number("x", -5, 5, False, "-4"),
    Number("depth", 1, 4, True, "1"),
    Choice("style", ("calm", "bold", "wild"), "calm"),
    Number("idle", 0, 1, False, "0.5"),
)
PLAN = TuningPlan(parameters=PARAMETERS, template="", budget=0, trials=200, pairs=40, has_opponent=False)


def planted_elo(values):
    return -3 * (float(values["x"]) - 2) ** 2 - 20 * (int(values["depth"]) - 3) ** 2 + 30 * (values["style"] == "bold")


def tuned(seed, elo, pick=min):
    spsa = Spsa(PLAN, seed)
    while playable := spsa.playable():
        first, second = spsa.ask(number := pick(playable))
        chance, dice = 1 / (1 + 10 ** ((elo(second) - elo(first)) / 400)), random.Random(1000 * seed + number)
        spsa.tell(Trial(number, sum(1 if dice.random() < chance else -1 for _ in range(2 * PLAN.pairs)), 0))
    return spsa


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_optimum_is_found_through_the_noise_of_matches(seed):
    best = tuned(seed, planted_elo).best()
    assert (float(best["x"]), best["depth"], best["style"]) == (pytest.approx(2, abs=1), "3", "bold")


def test_the_order_in_which_trials_end_changes_nothing():
    assert tuned(1, planted_elo, max).best() == tuned(1, planted_elo, min).best()


def test_level_trials_leave_the_values_as_they_were():
    spsa = Spsa(PLAN, 1, [Trial(number, 0, 0) for number in range(PLAN.trials)])
    assert spsa.best() == {each.name: each.start for each in PARAMETERS}


def test_no_value_outside_its_range_is_tried():
    spsa = tuned(1, lambda values: 50 * float(values["x"]) - 50 * int(values["depth"]))
    tried = [values for number in range(PLAN.trials) for values in spsa.ask(number)]
    assert max(float(values["x"]) for values in tried) == 5
    assert {values["depth"] for values in tried} <= {"1", "2", "3", "4"}
