"""The byte tables. Whole rounds are compared in tests/strategies/search/test_playouts.py."""

import random

import numpy as np
import pytest

from koikoi import Rules
from koikoi.engine.core.deck import DECK, month_cards
from koikoi.engine.core.options import options_of, plain_options
from koikoi.engine.core.scoring import yaku_total
from koikoi.engine.lanes.cards import LaneCards, nibbles, put_cards
from koikoi.engine.lanes.piles import LANE_OPTIONS, LanePiles, collect, totals_of, why_not_in_lanes, yaku_tables
from koikoi.engine.machine.byte_vectors import WIDTH
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import new
from koikoi.engine.machine.vectors import write
from tests.engine.compare import mix_options


@entry
def fill_totals(totals, piles, cards, counters, round_month, tables, rules):
    for lane in range(WIDTH):
        put_cards(cards, lane, piles[lane])
    for month in range(12):
        collect(counters, month, nibbles(cards, month // 2)[month % 2], round_month - 1)
    uncalled, called = totals_of(counters, tables, rules)
    write(uncalled, totals, 0)
    write(called, totals, WIDTH)


def test_tables_score_piles_of_any_size_as_the_rules_do():
    rng = random.Random(2)
    for rules in (Rules(**mix_options(rng)) for _ in range(150)):
        if (tables := yaku_tables(rules)) is not None:
            piles = [DECK, *(sum(1 << card for card in rng.sample(range(48), rng.randrange(48))) for _ in range(63))]
            totals, month = np.zeros(2 * WIDTH, np.int8), rng.randint(1, 12)
            fill_totals(totals, np.array(piles), new(LaneCards), new(LanePiles), month, tables, options_of(rules))
            assert totals.tolist() == [
                yaku_total(pile, month_cards(month), calls, plain_options(rules))
                for calls in (0, 1)
                for pile in piles[:WIDTH]
            ]


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        *((Rules.preset(name), None) for name in ("classic", "nintendo", "koikoi-japan")),
        (Rules(blind_match=True, forced_match=True, call_multiplier="both", yaku={"aka-tan": {"extras": False}}), None),
        (Rules(yaku={"goko": 100}), "more than 127"),
        (Rules(sake_after_koikoi=50), "more than 127"),
        (Rules(yaku={"hanami-zake": {"void_with": "11a"}}), "conditions"),
    ],
)
def test_which_rules_fit(rules, reason):
    assert reason in why_not_in_lanes(rules) if reason else why_not_in_lanes(rules) is None


def test_a_rule_that_the_lanes_were_not_told_of_keeps_out_of_them(monkeypatch):
    monkeypatch.setattr("koikoi.engine.lanes.piles.LANE_OPTIONS", LANE_OPTIONS - {"oya_ken"})
    assert why_not_in_lanes(Rules()) is None
    assert "oya_ken" in why_not_in_lanes(Rules(oya_ken=6))
