"""Made-up rule sets, for training weights that serve any house rules."""

import numpy as np

from koikoi.engine.rules import PRESETS, Rules

_CHANGES: tuple[dict[str, object], ...] = (
    {"blind_match": True},
    {"forced_match": True},
    {"koikoi_limit": 0},
    {"koikoi_limit": "unlimited"},
    {"double_from": 7},
    {"double_from": 0},
    {"double_after_koikoi": False},
    {"oya_ken": 6},
    {"sake_cup": "animal"},
    {"stack_counts": False},
    {"set_extras": False},
    {"yaku": {"hanami-zake": 0, "tsukimi-zake": 0}},
    {"yaku": {"hanami-zake": 3, "tsukimi-zake": 3}},
    {"yaku": {"tsukifuda": 0}},
)
_CHANCE_OF_EACH = 0.22


def random_variants(count: int, seed: int) -> list[Rules]:
    """`classic` with about three of the common house rules each."""
    rng, variants = np.random.default_rng(seed), []
    for _ in range(count):
        rules = PRESETS["classic"]
        for change in _CHANGES:
            rules = rules.replace(**change) if rng.random() < _CHANCE_OF_EACH else rules
        variants.append(rules)
    return variants
