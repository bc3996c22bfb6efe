"""The Elo of `heuristic` and `learned` over `greedy` under house rules: `python -m benchmarks.house_rules`."""

from typing import Any

from benchmarks.measuring import show
from koikoi import Rules, load_strategy
from koikoi.tournament.training.curve import rate_policies

_SAKE = ("hanami-zake", "tsukimi-zake")
HOUSE_RULES: dict[str, dict[str, Any]] = {
    "classic": {},
    "own calls multiply": {"call_multiplier": "own", "koikoi_limit": "unlimited"},
    "the opponent's calls multiply": {"call_multiplier": "opponent", "koikoi_limit": "unlimited"},
    "all calls multiply, up to 4": {"call_multiplier": "both", "max_call_multiplier": 4, "koikoi_limit": "unlimited"},
    "the loser deals": {"next_dealer": "loser"},
    "the deal alternates": {"next_dealer": "alternate"},
    "lucky field": {"lucky_field": 6},
    "more redeals": {"redeal_field_triple": True, "redeal_kuttsuki": True},
    "rain and fog": {"yaku": {name: {"void_with": "11a 11d 12a 12b 12c 12d"} for name in _SAKE}},
    "sake needs another yaku": {"yaku": {name: {"needs_other_yaku": True} for name in _SAKE}},
    "aka-tan without extras": {"yaku": {"aka-tan": {"extras": False}}},
    "tsukifuda of any month": {"yaku": {"tsukifuda": {"any_month": True}}},
    "gotori": {"yaku": {"gotori": {"cards": "2a 4a 8b", "points": 5}}},
}


if __name__ == "__main__":
    for title, options in HOUSE_RULES.items():
        rules = Rules(**options)
        greedy, *others = (load_strategy(name).policy(rules) for name in ("greedy", "heuristic", "learned"))
        ratings = [rate_policies(player, greedy, rules, 1, 500) for player in others]
        figures = (f"{each.elo:+.0f} ({each.elo_low:+.0f} to {each.elo_high:+.0f})" for each in ratings)
        show(title, "heuristic {}, learned {}".format(*figures))
