"""From a choice of playout policy to the record that searches take."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal, get_args

from koikoi.engine.core.options import Options
from koikoi.engine.errors import unknown
from koikoi.engine.lanes.piles import yaku_tables
from koikoi.engine.machine.jit import address_of
from koikoi.engine.machine.records import new
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.greedy import GREEDY
from koikoi.strategies.heuristic import HEURISTIC_PLAYOUTS
from koikoi.strategies.random_play import RANDOM
from koikoi.strategies.search.playouts import Evaluator, Worlds, greedy_playouts, policy_playouts, random_playouts

PlayoutName = Literal["random", "greedy", "heuristic"]
_POLICIES = {"random": RANDOM, "greedy": GREEDY, "heuristic": HEURISTIC_PLAYOUTS}
_IN_LANES = {RANDOM.function: random_playouts, GREEDY.function: greedy_playouts}
_PATIENCE, _RANDOM_PATIENCE = 8, 2


@dataclass(frozen=True)
class CompiledEvaluator:
    """What `koikoi.compiled.evaluator` makes of a function."""

    compile: Callable[..., int]
    """Takes examples of the arguments, and returns the address."""


def check_playout_name(name: str) -> str:
    if name not in get_args(PlayoutName):
        raise unknown("playout policy", name, get_args(PlayoutName))
    return name


@cache
def _address(function: Any) -> int:
    compile = function.compile if isinstance(function, CompiledEvaluator) else partial(address_of, function)
    return compile(new(Worlds), 0, new(Options), new(Evaluator))


def evaluator_of(function: Any, patience: int = 0) -> Evaluator:
    evaluator = new(Evaluator)
    evaluator.function, evaluator.patience = _address(function), patience
    return evaluator


def playouts_by(policy: str | Policy, rules: Rules) -> Evaluator:
    """The evaluator that plays worlds out. The caller keeps a `Policy` alive while it is in use."""
    if isinstance(policy, str):
        policy = _POLICIES[check_playout_name(policy)]
    patience = _RANDOM_PATIENCE if policy.function is RANDOM.function else _PATIENCE
    if policy.function in _IN_LANES and (tables := yaku_tables(rules)) is not None:
        evaluator = evaluator_of(_IN_LANES[policy.function], patience)
        evaluator.in_lanes, evaluator.tables = True, tables
        return evaluator
    evaluator = evaluator_of(policy_playouts, patience)
    evaluator.policy, evaluator.settings = policy.address, policy.settings_address
    return evaluator
