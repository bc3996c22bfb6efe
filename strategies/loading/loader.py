"""From a `PlayerSpec` to strategies that play. This runs the bot's code."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, chdir, closing, nullcontext
from os.path import isdir
from pathlib import Path
from weakref import WeakSet

import numpy as np

from koikoi.engine.errors import InputError
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy, Strategy
from koikoi.strategies.loading.classes import class_of
from koikoi.strategies.loading.commands import command_of
from koikoi.strategies.loading.declarations import OTHER_RULES, declare_files, declare_rules, plays
from koikoi.strategies.loading.faults import describe_fault
from koikoi.strategies.loading.journal import Recorder
from koikoi.strategies.loading.seeding import is_shared
from koikoi.strategies.loading.wrappers import InDirectory, Reseeding
from koikoi.strategies.players.parameters import Parameter, convert_parameters, parameters_of
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.strategies.protocol.client import CommandBot, Connection
from koikoi.strategies.randomness import borrow_rng

HOOKS = ("start_match", "start_round", "end_round", "end_match")
BAD_PARAMETER = "bad parameter for"
"""How a load error begins if the fault is in what was typed, and not in the bot."""

_prepared: WeakSet[type[Strategy]] = WeakSet()


class _ParameterError(InputError):
    pass


class LoadedPlayer:
    """A player that is ready for matches in this process."""

    def __init__(self, spec: PlayerSpec, kind: type[Strategy], arguments: Mapping[str, object]) -> None:
        self.spec, self._kind, self._arguments = spec, kind, arguments
        self.close: Callable[[], None] = lambda: None
        self.supported_rules: list[Rules] = []
        self._directory = _own_directory(spec)
        # A constructor that fails must do so now, not in every match.
        self._specimen = self._construct(np.random.default_rng(0))
        self._policies: dict[Rules, Policy] = {}
        self.has_hooks = any(getattr(kind, hook) is not getattr(Strategy, hook) for hook in HOOKS)
        # A subclass that adds Python to a compiled strategy must be called through that Python.
        self._is_compiled = kind.act is CompiledStrategy.act and not self.has_hooks

    def create(self, rng: np.random.Generator) -> Strategy:
        """A new strategy, for one match."""
        strategy = self._construct(rng)
        return self._in_its_directory(Reseeding(strategy, rng) if is_shared(rng) else strategy)

    def create_part(self, rng: np.random.Generator) -> Strategy:
        """A new strategy for another bot to hold. It draws from that bot's generator, and never seeds it."""
        strategy = self._construct(rng)
        part = self._in_its_directory(strategy)
        for each in (strategy, part):
            borrow_rng(each, rng)
        return part

    def _in_its_directory(self, strategy: Strategy) -> Strategy:
        return InDirectory(strategy, self._directory) if self._directory else strategy

    def _construct(self, rng: np.random.Generator) -> Strategy:
        """In two steps, so that `__init__` can draw on `self.rng`. One that replaces it is overruled."""
        with _inside(self._directory):
            strategy = self._kind.__new__(self._kind, **self._arguments)
            object.__setattr__(strategy, "rng", rng)  # a frozen dataclass is a strategy too
            self._kind.__init__(strategy, **self._arguments)
        object.__setattr__(strategy, "rng", rng)
        return strategy

    def policy(self, rules: Rules) -> Policy | None:
        """The compiled policy, if the player has one that can stand in for it. The first call may compile it.

        Rules that the player has not declared are refused.
        """
        if not plays(self.supported_rules, rules):
            declared = "; ".join(str(each.replace(months=rules.months)) for each in self.supported_rules)
            raise InputError(f"{self.spec.name} {OTHER_RULES} {rules}. Leave it out, or play its rules: {declared}")
        if not (self._is_compiled and isinstance(self._specimen, CompiledStrategy)):
            return None
        if rules not in self._policies:
            try:
                with _inside(self._directory):
                    policy = self._specimen.policy(rules)
                _ = policy.address
            except Exception as error:
                when = "" if isinstance(error, InputError) else "while compiling its policy: "
                raise _load_error(self.spec, error, when) from error
            self._policies[rules] = policy
        return self._policies[rules]


def load_player(spec: PlayerSpec, sandboxed: Connection | None = None) -> LoadedPlayer:
    """Import or start a player, or else speak to it in its sandbox.

    Any failure is an `InputError`, with the file and line where there is one.
    """
    try:
        with ExitStack() as held:
            is_program = sandboxed or spec.form == Form.COMMAND or spec.requirements
            loaded = _start(spec, held, sandboxed) if is_program else _import(spec, held)
            loaded.close = held.pop_all().close
            return loaded
    except _ParameterError as error:
        raise InputError(str(error)) from None
    except (Exception, SystemExit) as error:
        raise _load_error(spec, error) from error


def declared_parameters(spec: PlayerSpec) -> dict[str, Parameter]:
    """Those of a player's class, which this imports. A command has none."""
    try:
        with _inside(_own_directory(spec)):
            return {} if spec.form == Form.COMMAND else parameters_of(class_of(spec))
    except (Exception, SystemExit) as error:
        raise _load_error(spec, error) from error


def _start(spec: PlayerSpec, held: ExitStack, sandboxed: Connection | None) -> LoadedPlayer:
    spec = dataclasses.replace(spec, form=Form.COMMAND) if sandboxed else command_of(spec)
    connection = held.enter_context(closing(sandboxed or Connection(spec.command, Path(spec.directory))))
    loaded = LoadedPlayer(spec, CommandBot, {"connection": connection})
    if not sandboxed:  # a stranger could name any file of the organiser's
        declare_files(spec, connection.greeting.get("extra_files", ()), Path(spec.directory))
    loaded.supported_rules = declare_rules(spec, connection.greeting.get("supported_rules", ()))
    return loaded


def _import(spec: PlayerSpec, held: ExitStack) -> LoadedPlayer:
    with held.enter_context(closing(Recorder(spec))).loading():
        with _inside(_own_directory(spec)):
            kind, arguments = _prepare(spec)
        loaded = LoadedPlayer(spec, kind, arguments)
    declare_files(spec, kind.extra_files, Path(spec.files[0].path).parent if spec.files else Path(spec.directory))
    loaded.supported_rules = declare_rules(spec, kind.supported_rules)
    return loaded


def _prepare(spec: PlayerSpec) -> tuple[type[Strategy], Mapping[str, object]]:
    strategy = class_of(spec)
    try:
        arguments = convert_parameters(strategy, spec.pinned().parameters, Path(spec.directory))
    except InputError as error:
        raise _ParameterError(f"{BAD_PARAMETER} {spec.name}: {error}") from None
    if strategy not in _prepared:
        if inspect.isfunction(inspect.getattr_static(strategy, "load")):
            raise InputError(f"{strategy.__name__}.load must be a @classmethod: it runs once, before any instance")
        strategy.load()
        _prepared.add(strategy)
    return strategy, arguments


def _own_directory(spec: PlayerSpec) -> Path | None:
    """A bot may open files by relative paths, so it plays where it was entered. None if this process is there."""
    directory = Path(spec.directory)
    is_python = spec.form not in (Form.COMMAND, Form.BUILTIN)
    return directory if is_python and isdir(directory) and not directory.samefile(".") else None


def _inside(directory: Path | None) -> AbstractContextManager[None]:
    return chdir(directory) if directory else nullcontext()


def _load_error(spec: PlayerSpec, error: BaseException, when: str = "") -> InputError:
    return InputError(f"cannot load {spec.name}: {when}{describe_fault(error, {file.path for file in spec.files})}")
