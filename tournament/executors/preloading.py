"""Brings a run's kernels into the runner: forked workers inherit them, and spawned ones find them in the cache.

Compiling leaves memory behind that cannot be freed, and every fork would inherit that too. So processes that last no
longer than the compilation fill the cache, one to a core, and the runner only reads it.
"""

import gc
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from multiprocessing.connection import wait
from typing import Any, NamedTuple

from koikoi.engine.machine.cache import cache_folder
from koikoi.engine.machine.internals import load_if_cached
from koikoi.engine.machine.jit import announce, announcing_nothing
from koikoi.engine.rules import Rules
from koikoi.strategies.builtin import DEFAULT_FIELD
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.loading.serving import answers
from koikoi.strategies.players.parsing import parse_players
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.hosting import processes
from koikoi.tournament.hosting.compiling import compile_protocol, compile_referee, compile_replays, compile_rounds
from koikoi.tournament.hosting.config import HostConfig

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000  # at Python's default, a fifteenth of a compilation is spent collecting
_REFEREE, _ROUNDS = "the referee", "rounds and observations"
# The slowest start first. `learned` and `montecarlo` are not among them, as they would wait for what they share.
_FIRST = ("champion", _REFEREE, "ismcts", _ROUNDS)


class _Part(NamedTuple):
    name: str
    load: Callable[[], object]


def preload(config: HostConfig, cores: int = 1) -> None:
    parts = _parts(config)
    if cache_folder() and (config.start_method == "fork" or cores > 1):
        with announcing_nothing():
            parts = [part for part in parts if not load_if_cached(part.load)]
        _fill_cache(parts, config.start_method, cores)
    for part in parts:
        part.load()  # whatever went wrong in another process is made good here, or raised
    if config.start_method == "fork" and any(spec.form in (Form.FILE, Form.MODULE) for spec in config.players):
        import_module("koikoi.api")  # or every process of a bot would, which takes as long as hundreds of matches


def _parts(config: HostConfig) -> list[_Part]:
    if not config.players:
        return []
    rules, built_ins = config.rules, [config.locate(spec) for spec in config.players if spec.form == Form.BUILTIN]
    has_bots, programs = len(built_ins) < len(config.players), list(filter(config.is_program, config.players))
    has_served = any(spec.form != Form.COMMAND for spec in programs)
    if has_served and config.isolate:  # a bot that builds on one would compile it on its own clock, at every start
        built_ins += parse_players(DEFAULT_FIELD)
    parts = [_Part(_REFEREE, partial(compile_referee, rules, stepping=has_bots))]
    for name in dict.fromkeys(spec.target for spec in built_ins):
        parts.append(_Part(name, partial(_load_built_ins, [spec for spec in built_ins if spec.target == name], rules)))
    if not config.is_remote:  # the report will need these
        parts += [_Part(_ROUNDS, partial(compile_rounds, rules)), _Part("replays", partial(compile_replays, rules))]
    if programs:
        parts.append(_Part("the protocol", partial(compile_protocol, rules)))
    if has_served:  # `koikoi serve` in a sandbox cannot fill the cache
        parts.append(_Part("koikoi serve", _load_serving))
    return sorted(parts, key=lambda part: (*_FIRST, part.name).index(part.name))


def _load_built_ins(specs: list[PlayerSpec], rules: Rules) -> None:
    for spec in specs:
        load_player(spec).policy(rules)


def _load_serving() -> None:
    list(answers(load_player(parse_players(["random"])[0]), []))


def _fill_cache(parts: list[_Part], start_method: str, cores: int) -> None:
    """Hand the parts to compilers as they become free."""
    waiting = deque(parts)
    with ExitStack() as stack:
        busy: list[Any] = []
        for _ in range(min(cores, len(waiting))):
            compiler, pipe = processes.start(start_method, _compile)
            stack.enter_context(pipe)
            stack.callback(processes.kill, compiler)
            busy.append(pipe)
        while busy:
            pipe = busy.pop(busy.index(wait(busy)[0]))
            with suppress(EOFError, OSError):  # it has died
                pipe.recv()
                if waiting:
                    announce(waiting[0].name)
                    pipe.send(waiting.popleft())
                    busy.append(pipe)


def _compile(pipe: processes.Pipe) -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    with suppress(Exception), announcing_nothing():
        while True:
            pipe.send(None)
            pipe.recv().load()
    processes.exit_with_family()
