"""Positions met in seeded random play."""

import random

from koikoi import Round, Rules

RULE_SETS = {
    "classic": Rules(),
    "nintendo": Rules.preset("nintendo"),
    "koikoi-japan": Rules.preset("koikoi-japan"),
    "blind": Rules(blind_match=True, koikoi_limit="unlimited", oya_ken=6, sake_cup="either"),
    "forced": Rules(forced_match=True, field_multiplier=True, koikoi_limit=2, yaku={"hanami-zake": 0}),
    "blind and forced": Rules(blind_match=True, forced_match=True, koikoi_limit=0),
}


def positions(rules, rounds):
    rng = random.Random(1)
    for seed in range(rounds):
        position = Round.deal(rules, seed=seed, month=seed % rules.months + 1, dealer=seed % 2)
        while not position.is_over:
            yield position.copy()
            position.apply(rng.choice(position.legal_actions))
