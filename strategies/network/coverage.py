"""Which of a rule set's house rules a network has never met, and so misjudges."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from koikoi.engine.core.definitions import Yaku
from koikoi.engine.rules import Rules
from koikoi.strategies.network.archive import read_archive
from koikoi.strategies.network.equity import unit_of
from koikoi.strategies.network.weights import shipped_weights


def untrained_rules(rules: Rules, weights: Path | None = None) -> list[str]:
    """The yaku, and the call multiplier, that were so in none of the rule sets that trained the weights."""
    header, _ = read_archive(weights or shipped_weights(rules), "koikoi weights")
    trained = {Rules.from_dict(each) for each in header.get("plan", {}).get("rule_sets", [])}
    known = {yaku.name for each in trained for yaku in each.definitions}
    in_force = (yaku for yaku in rules.definitions if yaku.is_in_pile and (yaku.points or yaku.name in known))
    if header["version"] == 1:  # such weights saw no points
        untrained = [yaku.name for yaku in in_force if not any(yaku in each.definitions for each in trained)]
    else:
        unit, units = unit_of(rules), {each: unit_of(each) for each in trained}
        untrained = [yaku.name for yaku in in_force if not _lies_between(yaku, unit, units)]
    if all(each.call_multiplier != rules.call_multiplier for each in trained):
        untrained.append("call_multiplier")
    return untrained


def _lies_between(yaku: Yaku, unit: int, trained_units: Mapping[Rules, int]) -> bool:
    """The network sees points, so it is enough that it met the same yaku with no fewer and with no more of them."""
    met = [
        other.points / its_unit
        for rules, its_unit in trained_units.items()
        for other in rules.definitions
        if other.name == yaku.name and replace(other, points=yaku.points) == yaku
    ]
    return bool(met) and min(met) <= yaku.points / unit <= max(met)


def untrained_warning(rules: Rules, weights: Path | None = None) -> str | None:
    if not (untrained := untrained_rules(rules, weights)):
        return None
    return (
        f"The network was not trained with {', '.join(untrained)} as these rules have it, so its chances can mislead. "
        "Make weights for them with `koikoi train --rules FILE`, and pass those with --weights."
    )
