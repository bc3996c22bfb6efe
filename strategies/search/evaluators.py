"""From a choice of playout policy to the record that searches take."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal, get_args

from koikoi.engine.core.options import Options
from koikoi.engine.errors import unknown
from koikoi.engine.machine.jit import address_of
from koikoi.engine.machine.records import new
from koikoi.engine.policy import Policy
from koikoi.strategies.policies.heuristic import HEURISTIC
from koikoi.strategies.search.playouts import Evaluator, Worlds, greedy_playouts, policy_playouts, random_playouts

PlayoutName = Literal["random", "greedy", "heuristic"]
_PATIENCE = 8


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


def playouts_by(policy: str | Policy) -> Evaluator:
    """The evaluator that plays worlds out. The caller keeps a `Policy` alive while it is in use."""
    if isinstance(policy, str):
        if check_playout_name(policy) == "random":
            return evaluator_of(random_playouts)
        if policy == "greedy":
            return evaluator_of(greedy_playouts, _PATIENCE)
        policy = HEURISTIC
    evaluator = evaluator_of(policy_playouts, _PATIENCE)
    evaluator.policy, evaluator.settings = policy.address, policy.settings_address
    return evaluator
