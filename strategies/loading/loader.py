"""From a `PlayerSpec` to strategies that play. This runs the bot's code."""

import dataclasses
import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, chdir, closing, contextmanager, nullcontext
from os.path import isdir
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np

from koikoi.engine.decisions import Batch
from koikoi.engine.errors import InputError
from koikoi.engine.observation import Observation
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import BatchStrategy, CompiledStrategy, Strategy, has_hooks, is_batched
from koikoi.strategies.loading.classes import class_of
from koikoi.strategies.loading.environments import environment_of, program_in
from koikoi.strategies.loading.faults import describe_fault
from koikoi.strategies.loading.journal import declare_files, declare_rules, plays, recording
from koikoi.strategies.loading.seeding import Reseeding, Wrapper
from koikoi.strategies.players.parameters import Parameter, convert_parameters, parameters_of
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.strategies.protocol.client import CommandBot, Connection
from koikoi.strategies.randomness import DefaultRng, Holder, Rng, generator_of, holder, mark_held

_prepared: WeakSet[type[Strategy]] = WeakSet()


class ParameterError(InputError):
    """The fault is in what was typed, and not in the bot."""


class LoadedPlayer:
    """A player that is ready for matches in this process. It must be closed."""

    def __init__(self, spec: PlayerSpec, kind: type[Strategy], arguments: Mapping[str, object]) -> None:
        self.spec, self._kind, self._arguments = spec, kind, arguments
        self.supported_rules: list[Rules] = []
        self.resources, self.is_alone = ExitStack(), False
        self._directory = _own_directory(spec)
        self._idle: dict[object, list[LoadedPlayer]] = {}
        self._policies: dict[Rules, Policy] = {}
        self._held_policies: dict[bytes, Policy] = {}
        self.connection: Connection | None = None  # to its program, if it is one
        self.has_hooks, self.is_batched = has_hooks(kind), is_batched(kind)
        self._specimen: Any = None
        self._specimen = self._construct(np.random.default_rng(0))  # one that fails must do so now, not in every match
        # A subclass that adds Python to a compiled strategy must be called through that Python.
        self.is_compiled = kind.act is CompiledStrategy.act and not self.has_hooks

    def create(self, rng: Rng, shared_random: bool = False) -> Strategy:
        """A new strategy for one match, with a generator seeded by `match_entropy`."""
        strategy, bot = self._construct(rng), Holder(rng, self._idle)
        strategy = Reseeding(strategy, generator_of(rng)) if shared_random else strategy
        if self.spec.form in (Form.BUILTIN, Form.COMMAND):
            return strategy
        if not self.is_alone:
            return _Guest(strategy, self._directory, bot)
        holder.set(bot)
        if self._directory:
            os.chdir(self._directory)
        return strategy

    def create_held(self, rng: Rng) -> Strategy:
        """A new strategy for another bot to hold. It draws from that bot's generator, and never seeds it."""
        mark_held(strategy := self._construct(rng))
        if self.spec.form == Form.BUILTIN and isinstance(strategy, CompiledStrategy):
            strategy.share_policies(self._held_policies)
        if self._directory:
            mark_held(strategy := _Guest(strategy, self._directory))
        return strategy

    def act_many(self, batch: Batch) -> object:
        """A batched player's answer."""
        with _running(self._directory, Holder(self._specimen.rng, self._idle)):
            return self._specimen.act_many(batch)

    def close(self) -> None:
        self._specimen = None  # which frees the players that it holds
        for held in [each for idle in self._idle.values() for each in idle]:
            held.close()
        self.resources.close()

    def _construct(self, rng: Rng) -> Strategy:
        """In two steps, so that `__init__` can draw on `self.rng`. One that replaces it is overruled."""
        rng = rng if isinstance(getattr(self._kind, "rng", None), DefaultRng) else generator_of(rng)
        if self.is_batched and isinstance(self._specimen, BatchStrategy):  # its `__init__` runs once in a process
            # Not `copy.copy`, which would go by way of pickling, and so load the bot again.
            twin, state = object.__new__(self._kind), object.__getstate__(self._specimen)
            attributes, slots = state if isinstance(state, tuple) else (state, {})
            for name, value in (attributes | slots | {"rng": rng}).items():
                object.__setattr__(twin, name, value)
            return twin
        with _running(self._directory, Holder(rng, self._idle)):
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
            raise InputError(
                f"{self.spec.name} is not written for {rules}. Leave it out, or play its rules: {declared}"
            )
        if not (self.is_compiled and isinstance(self._specimen, CompiledStrategy)):
            return None
        if rules not in self._policies:
            try:
                with _running(self._directory):
                    policy = self._specimen.policy(rules)
                _ = policy.address
            except Exception as error:
                when = "" if isinstance(error, InputError) else "while compiling its policy: "
                raise _load_error(self.spec, error, when) from error
            self._policies[rules] = policy
        return self._policies[rules]


class _Guest(Wrapper):
    """A bot that shares its process, and so takes its directory and its place as holder only for each call."""

    def __init__(self, strategy: Strategy, directory: Path | None, bot: Holder | None = None) -> None:
        super().__init__(strategy)
        self._directory, self._bot = directory, bot

    def _call(self, method: str, obs: Observation) -> Any:
        with _running(self._directory, self._bot):
            return getattr(self.strategy, method)(obs)


def load_player(spec: PlayerSpec, sandboxed: Connection | None = None, *, alone: bool = False) -> LoadedPlayer:
    """Import or start a player, or else speak to it in its sandbox. One that is `alone` has this process to itself.

    Any failure is an `InputError`, with the file and line where there is one.
    """
    try:
        with ExitStack() as held:
            is_program = sandboxed or spec.form == Form.COMMAND or spec.requirements
            loaded = _start(spec, held, sandboxed) if is_program else _import(spec, held)
            loaded.resources, loaded.is_alone = held.pop_all(), alone
            return loaded
    except ParameterError:
        raise
    except (Exception, SystemExit) as error:
        raise _load_error(spec, error) from error


def declared_parameters(spec: PlayerSpec) -> dict[str, Parameter]:
    """Those of a player's class, which this imports. A command has none."""
    try:
        with _running(_own_directory(spec)):
            return {} if spec.form == Form.COMMAND else parameters_of(class_of(spec))
    except (Exception, SystemExit) as error:
        raise _load_error(spec, error) from error


def command_of(spec: PlayerSpec) -> PlayerSpec:
    """Any bot as a command that makes the same moves, for a sandbox or for an environment of its own."""
    environment = environment_of(spec) if spec.requirements else None
    if spec.form == Form.COMMAND:
        program, *words = spec.command
        command = (program_in(environment, program) if environment else program, *words)
    else:
        parameters = ",".join(f"{key}={value}" for key, value in spec.parameters)
        text = ":".join(filter(None, (spec.target, spec.class_name, parameters)))
        python = program_in(environment, "python") if environment else sys.executable
        # -P, or a bot's own random.py would be imported in place of Python's.
        command = (python, "-P", "-m", "koikoi", "serve", f"bot={text}")
    return dataclasses.replace(spec, form=Form.COMMAND, command=command, requirements="")


def _start(spec: PlayerSpec, held: ExitStack, sandboxed: Connection | None) -> LoadedPlayer:
    spec = dataclasses.replace(spec, form=Form.COMMAND) if sandboxed else command_of(spec)
    connection = held.enter_context(closing(sandboxed or Connection(spec.command, Path(spec.directory))))
    loaded = LoadedPlayer(spec, CommandBot, {"connection": connection})
    loaded.connection = connection
    if connection.is_packed:
        loaded.has_hooks, loaded.is_batched = (connection.greeting.get(key) is True for key in ("hooks", "batched"))
    if not sandboxed:  # a stranger could name any file of the organiser's
        declare_files(spec, connection.greeting.get("extra_files", ()), Path(spec.directory))
    loaded.supported_rules = declare_rules(spec, connection.greeting.get("supported_rules", ()))
    return loaded


def _import(spec: PlayerSpec, held: ExitStack) -> LoadedPlayer:
    held.enter_context(recording(spec))
    with _running(_own_directory(spec)):
        kind, arguments = _prepare(spec)
    loaded = LoadedPlayer(spec, kind, arguments)
    declare_files(spec, kind.extra_files, Path(spec.files[0].path).parent if spec.files else Path(spec.directory))
    loaded.supported_rules = declare_rules(spec, kind.supported_rules)
    return loaded


def _prepare(spec: PlayerSpec) -> tuple[type[Strategy], Mapping[str, object]]:
    strategy = class_of(spec)
    try:
        arguments = convert_parameters(strategy, spec.parameters, Path(spec.directory))
    except InputError as error:
        raise ParameterError(f"bad parameter for {spec.name}: {error}") from None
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


@contextmanager
def _running(directory: Path | None, bot: Holder | None = None) -> Iterator[None]:
    """Run a bot's code in its directory, and as the holder of the players that it loads."""
    token = holder.set(bot or holder.get())
    try:
        with chdir(directory) if directory else nullcontext():
            yield
    finally:
        holder.reset(token)


def _load_error(spec: PlayerSpec, error: BaseException, when: str = "") -> InputError:
    return InputError(f"cannot load {spec.name}: {when}{describe_fault(error, {file.path for file in spec.files})}")
