"""Which of a rule set's house rules a network has never met, and so misjudges."""

from pathlib import Path

from koikoi.engine.rules import Rules
from koikoi.strategies.learning.weights import read_archive, shipped_weights


def untrained_rules(rules: Rules, weights: Path | None = None) -> list[str]:
    """The yaku, and the call multiplier, that were so in none of the rule sets that trained the weights."""
    header, _ = read_archive(weights or shipped_weights(rules), "koikoi weights")
    trained = [Rules.from_dict(each) for each in header.get("plan", {}).get("rule_sets", [])]
    met = {yaku for each in trained for yaku in each.definitions}
    known = {yaku.name for yaku in met}
    in_force = (yaku for yaku in rules.definitions if yaku.is_in_pile and (yaku.points or yaku.name in known))
    untrained = [yaku.name for yaku in in_force if yaku not in met]
    if all(each.call_multiplier != rules.call_multiplier for each in trained):
        untrained.append("call_multiplier")
    return untrained


def untrained_warning(rules: Rules, weights: Path | None = None) -> str | None:
    if not (untrained := untrained_rules(rules, weights)):
        return None
    return (
        f"The network was not trained with {', '.join(untrained)} as these rules have it, so its chances can mislead. "
        "Make weights for them with `koikoi train --rules FILE`, and pass those with --weights."
    )
