"""From a `PlayerSpec` to strategies that play. This runs the bot's code."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from weakref import WeakSet

import numpy as np

from koikoi.engine.errors import InputError
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy, Strategy
from koikoi.strategies.players.classes import class_of
from koikoi.strategies.players.directories import Visitor, directory_to_visit, visit
from koikoi.strategies.players.faults import describe_fault
from koikoi.strategies.players.parameters import convert_parameters
from koikoi.strategies.players.protocol import CommandBot, Connection
from koikoi.strategies.players.spec import Form, PlayerSpec

HOOKS = ("start_match", "start_round", "end_round", "end_match")
BAD_PARAMETER = "bad parameter for"
"""How a load error begins if the fault is in what was typed, and not in the bot."""

_prepared: WeakSet[type[Strategy]] = WeakSet()


class _ParameterError(InputError):
    pass


class LoadedPlayer:
    """A player that is ready for matches in this process."""

    def __init__(
        self,
        spec: PlayerSpec,
        kind: type[Strategy],
        arguments: Mapping[str, object],
        close: Callable[[], None] | None = None,
    ) -> None:
        self.spec, self._kind, self._arguments, self._close = spec, kind, arguments, close
        self._directory = directory_to_visit(spec)
        # A constructor that fails must do so now, not in every match.
        self._specimen = self._construct(np.random.default_rng(0))
        self._policies: dict[Rules, Policy] = {}
        self.has_hooks = any(getattr(kind, hook) is not getattr(Strategy, hook) for hook in HOOKS)
        # A subclass that adds Python to a compiled strategy must be called through that Python.
        self._is_compiled = kind.act is CompiledStrategy.act and not self.has_hooks

    def create(self, rng: np.random.Generator) -> Strategy:
        """A new strategy, for one match."""
        strategy = self._construct(rng)
        return Visitor(strategy, self._directory) if self._directory else strategy

    def _construct(self, rng: np.random.Generator) -> Strategy:
        """In two steps, so that `__init__` can draw on `self.rng`. One that replaces it is overruled."""
        with visit(self._directory):
            strategy = self._kind.__new__(self._kind, **self._arguments)
            object.__setattr__(strategy, "rng", rng)  # a frozen dataclass is a strategy too
            self._kind.__init__(strategy, **self._arguments)
        object.__setattr__(strategy, "rng", rng)
        return strategy

    def policy(self, rules: Rules) -> Policy | None:
        """The compiled policy, if the player has one that can stand in for it. The first call may compile it."""
        if not (self._is_compiled and isinstance(self._specimen, CompiledStrategy)):
            return None
        if rules not in self._policies:
            try:
                with visit(self._directory):
                    policy = self._specimen.policy(rules)
                _ = policy.address
            except Exception as error:
                when = "" if isinstance(error, InputError) else "while compiling its policy: "
                raise _load_error(self.spec, error, when) from error
            self._policies[rules] = policy
        return self._policies[rules]

    def close(self) -> None:
        if self._close:
            self._close()


def load_player(spec: PlayerSpec) -> LoadedPlayer:
    """Import or start a player. Any failure is an `InputError`, with the file and line where there is one."""
    try:
        if spec.form == Form.COMMAND:
            connection = Connection(spec.command, Path(spec.directory))
            return LoadedPlayer(spec, CommandBot, {"connection": connection}, connection.close)
        with visit(directory_to_visit(spec)):
            kind, arguments = _prepare(spec)
        return LoadedPlayer(spec, kind, arguments)
    except _ParameterError as error:
        raise InputError(str(error)) from None
    except (Exception, SystemExit) as error:
        raise _load_error(spec, error) from error


def _prepare(spec: PlayerSpec) -> tuple[type[Strategy], Mapping[str, object]]:
    strategy = class_of(spec)
    try:
        arguments = convert_parameters(strategy, spec.parameters, Path(spec.directory))
    except InputError as error:
        raise _ParameterError(f"{BAD_PARAMETER} {spec.name}: {error}") from None
    if strategy not in _prepared:
        if inspect.isfunction(inspect.getattr_static(strategy, "load")):
            raise InputError(f"{strategy.__name__}.load must be a @classmethod: it runs once, before any instance")
        strategy.load()
        _prepared.add(strategy)
    return strategy, arguments


def _load_error(spec: PlayerSpec, error: BaseException, when: str = "") -> InputError:
    return InputError(f"cannot load {spec.name}: {when}{describe_fault(error, {file.path for file in spec.files})}")
