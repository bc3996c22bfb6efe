"""The bots under house rules."""

from pathlib import Path

import numpy as np
import pytest

from koikoi import Network, Round, Rules
from koikoi.engine.core.options import options_of
from koikoi.engine.machine.records import new
from koikoi.engine.rules import PRESETS
from koikoi.strategies.builtin import builtin_class
from koikoi.strategies.network.equity import (
    MAX_LEAD,
    Equity,
    fill_equity,
    fill_for_points,
    fill_worths,
    rough_tally,
    set_scale,
)
from koikoi.strategies.network.nnue import OUTCOMES
from koikoi.strategies.network.weights import untrained_rules
from koikoi.tournament.training.curve import rate_policies
from tests.engine.compare import state_of

VERSION_1 = Path(__file__).parents[2] / "released/94dc598/weights.npz"


def move_of(name, position):
    bot = builtin_class(name)()
    bot.rng = np.random.default_rng(1)
    return str(bot.act(position.observe()))


@pytest.mark.parametrize("name", ["heuristic", "montecarlo", "ismcts", "learned", "champion"])
def test_a_bot_picks_the_plain_that_its_rules_reward(name):
    rules = Rules(yaku={"pair": {"cards": "4d 12b", "points": 9}})
    position = Round.from_cards(["4b 6c", "7c 8c"], "4c 4d 1a", piles=["12b 12c", ""], rules=rules)
    position.apply("play 4b")
    assert move_of(name, position) == "pick 4d"


def test_heuristic_takes_a_card_toward_a_yaku_of_the_rules():
    place = ["4c 5c 6c", "7c 8c 9c"], "4a 5a"
    for bird in ("4", "5"):
        rules = Rules(yaku={"birds": {"cards": f"2a {bird}a 8b", "points": 9}})
        assert move_of("heuristic", Round.from_cards(*place, piles=["2a 2c", ""], rules=rules)) == f"play {bird}c"


def equity_for(rules):
    set_scale(equity := new(Equity), rules, in_single_points=True)
    return equity


def worths_of(equity, rules, calls=(0, 0)):
    state = state_of(Round.from_cards(["6c", "7c"], "8c", piles=["3a 9a" * calls[0], ""], calls=calls, rules=rules))
    worths = np.zeros(OUTCOMES)
    fill_worths(worths, equity, state, 0, options_of(rules))
    return worths


@pytest.mark.parametrize(("rule", "deals_after"), [("winner", (1, 0)), ("loser", (0, 1)), ("alternate", (0, 0))])
def test_equity_follows_the_deal(rule, deals_after):
    equity = equity_for(rules := Rules(next_dealer=rule))
    fill_equity(equity, rough_tally(rules), rules)
    expected = equity.chances[11, deals_after, [MAX_LEAD + 5, MAX_LEAD - 5]]
    assert worths_of(equity, rules)[[5, 21]] == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize(("rule", "factors"), [("none", [1, 1]), ("own", [2, 1]), ("opponent", [1, 2])])
def test_equity_follows_the_calls(rule, factors):
    equity = equity_for(rules := Rules(call_multiplier=rule))
    fill_for_points(equity)
    before, after = (worths_of(equity, rules, calls)[[5, 21]] - 0.5 for calls in [(0, 0), (1, 0)])
    assert after / before == pytest.approx(factors, abs=1e-3)


def test_what_the_shipped_weights_have_not_met():
    assert [untrained_rules(rules) for rules in PRESETS.values()] == [[], [], []]
    assert untrained_rules(Rules(next_dealer="loser", yaku={"teshi": 9, "off": {"cards": "1a", "points": 0}})) == []
    house = Rules(call_multiplier="own", yaku={"goko": 50, "hanami-zake": {"void_with": "11a"}})
    assert untrained_rules(house, VERSION_1) == ["goko", "hanami-zake", "call_multiplier"]
    assert untrained_rules(house) == ["goko", "hanami-zake"]
    assert untrained_rules(Rules(call_multiplier="own", yaku={"goko": 15, "sanko": 6, "kasu": 2})) == []


def test_chances_do_not_depend_on_the_scale_of_the_points():
    """Three hundred ahead is a fair lead where the yaku are worth ten times as much, and the match is far from won."""
    usual = Rules(set_extras=False, yaku={"tane": 0, "tan": 0, "kasu": 0})
    tenfold = usual.replace(yaku={name: 10 * points for name, points in usual.yaku.items()}, double_from=80)
    network, deal = Network(), Round.deal(seed=3)
    best = [
        max(
            network.action_values(
                Round.from_cards(deal.hands, deal.field, score=(lead, 0), rules=rules).observe()
            ).values()
        )
        for lead, rules in ((30, usual), (300, tenfold))
    ]
    assert 0.6 < best[1] < 0.95
    assert best[1] == pytest.approx(best[0], abs=0.04)


@pytest.mark.parametrize(
    "options",
    [
        {"call_multiplier": "both", "next_dealer": "loser", "lucky_field": 6},
        {"yaku": {"hanami-zake": {"void_with": "11a 11d"}, "tsukifuda": {"any_month": True}}},
    ],
)
def test_learned_still_beats_greedy(options):
    rules = Rules(**options)
    learned, greedy = (builtin_class(name)().policy(rules) for name in ("learned", "greedy"))
    assert rate_policies(learned, greedy, rules, 1, 150).elo_low > 100
