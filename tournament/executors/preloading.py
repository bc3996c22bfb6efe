"""Brings a run's kernels into the runner: forked workers inherit them, and spawned ones find them in the cache.

Compiling leaves some 230 MB behind that cannot be freed, and every fork would inherit that too. So a process that
lasts no longer than the compilation fills the cache, and the runner only reads it.
"""

import gc
import threading
from contextlib import suppress

from numba.core import event

from koikoi.engine.machine.cache import cache_folder
from koikoi.strategies.players import Form, load_player, parse_players
from koikoi.strategies.players.serving import answers
from koikoi.tournament.hosting import processes
from koikoi.tournament.hosting.compiling import compile_protocol, compile_referee
from koikoi.tournament.hosting.config import HostConfig

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000  # at Python's default, a fifteenth of a compilation is spent collecting


def preload(config: HostConfig) -> None:
    if not config.players:
        return
    if config.start_method == "fork" and cache_folder("engine"):
        with suppress(_NotCached), event.install_listener("numba:run_pass", _Refusal()):
            _load(config)
            return
        compiler, pipe = processes.start("fork", _fill_cache, config)
        try:
            compiler.join()
        finally:
            processes.kill(compiler)
            pipe.close()
    _load(config)  # whatever went wrong in the other process is made good here, or raised


def _load(config: HostConfig) -> None:
    built_ins = [spec for spec in config.players if spec.form == Form.BUILTIN]
    compile_referee(config.rules, stepping=len(built_ins) < len(config.players))
    for spec in built_ins:
        load_player(spec).policy(config.rules)
    if programs := list(filter(config.is_program, config.players)):
        compile_protocol(config.rules)
    if any(spec.form != Form.COMMAND for spec in programs):  # `koikoi serve` in a sandbox cannot fill the cache
        list(answers(load_player(parse_players(["random"])[0]), []))


def _fill_cache(_: processes.Pipe, config: HostConfig) -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    with suppress(Exception):
        _load(config)
    processes.exit_with_family()


class _NotCached(BaseException):
    """Not an `Exception`, which would be taken for a player's fault on its way out."""


class _Refusal(event.Listener):  # type: ignore[misc]
    """Stops a compilation in this thread at its first pass, by when the user has been told that there will be one."""

    def __init__(self) -> None:
        self._thread = threading.current_thread()

    def on_start(self, _: object) -> None:
        if threading.current_thread() is self._thread:
            raise _NotCached

    def on_end(self, _: object) -> None:
        pass
