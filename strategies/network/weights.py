"""Weights files, those that koikoi ships, and the rules that a file was trained for."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from koikoi.engine.core.definitions import Yaku
from koikoi.engine.machine.records import Array, dtype_of
from koikoi.engine.rules import Rules
from koikoi.strategies.network.archive import fill_arrays, read_archive, write_archive
from koikoi.strategies.network.equity import unit_of
from koikoi.strategies.network.inputs import TACTICS_ROWS
from koikoi.strategies.network.months import MONTH_ROWS
from koikoi.strategies.network.nnue import FIRST, OUTCOMES, SECOND, STAGES, Head, Nnue

# Match equity and the dealing take care of these.
_OUTSIDE_THE_NETWORK = {
    *("months", "start_points", "next_dealer", "field_multiplier"),
    *("lucky_field", "redeal_field_triple", "redeal_kuttsuki"),
}
HEAD_LAYERS = dtype_of(Head).names or ()
SHAPES_IN_VERSION_1 = {
    "first": (TACTICS_ROWS, FIRST // 2),
    "second": (STAGES // 2, FIRST // 2, SECOND),
    "second_bias": (STAGES // 2, SECOND),
    "last": (STAGES // 2, SECOND, OUTCOMES),
    "last_bias": (STAGES // 2, OUTCOMES),
    "tells": (MONTH_ROWS, 4),
}


def shipped_weights(rules: Rules) -> Path:
    """`classic` for that preset, give or take options that the network need not see; else `general`."""
    differences = rules.changes_from(Rules()).keys() - _OUTSIDE_THE_NETWORK
    return Path(__file__).parent / "shipped" / f"{'general' if differences else 'classic'}.npz"


def layers_of(network: Any) -> dict[str, Array]:
    """The arrays of an `Nnue`, or of a record with its fields, by their names in a file."""
    heads = {name: network.heads[name] for name in HEAD_LAYERS}
    return {"first": network.first, **heads, "tells": network.hand_logits}


def save_weights(path: Path, network: Nnue, header: Mapping[str, Any], *, compressed: bool = True) -> None:
    layers = layers_of(network)
    halved = {name: layer.astype(np.float16) for name, layer in layers.items() if layer.dtype.kind == "f"}
    write_archive(path, "koikoi weights", header, layers | halved, compressed=compressed)


def load_weights(path: Path, network: Nnue) -> int:
    """Fill a blank `network` from a weights file, and return the file's version."""
    header, found = read_archive(path, "koikoi weights")
    (fill_from_version_1 if header["version"] == 1 else fill_arrays)(layers_of(network), found, path)
    return int(header["version"])


def fill_from_version_1(layers: Mapping[str, Array], found: Mapping[str, Array], path: Path) -> None:
    """Fill the first rows and units of blank `layers`, which gives the same values. One head served two stages."""
    old = {name: np.zeros(shape, layers[name].dtype) for name, shape in SHAPES_IN_VERSION_1.items()}
    fill_arrays(old, found, path)
    for name, layer in old.items():
        layer = layer.repeat(2, axis=0) if name in HEAD_LAYERS else layer
        layers[name][tuple(map(slice, layer.shape))] = layer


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
