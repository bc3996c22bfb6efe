"""A worker's host. It runs no player's code itself, and decides who plays in which process.

A bot has a process of its own, which a built-in opponent joins. Of two bots, one referees and the other serves it.
Numba bots meet each other in a common process, to keep their speed: the heartbeat then says which was running.

Two quick Python bots would spend half their time switching processes. So those that have kept to themselves in their
own also meet in a common one, on trial: after any failure or sign of shared state there, nothing of that range counts.
It is played again apart, and that pairing stays apart.
"""

import math
import socket
import time
from contextlib import suppress

from koikoi.engine.errors import InputError
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.hosting import failures
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.failures import FailedError, Failure
from koikoi.tournament.hosting.host import Host
from koikoi.tournament.hosting.matches import Attempt, MatchRange, Played, Traits
from koikoi.tournament.hosting.output import LOG
from koikoi.tournament.hosting.player_process import Play, PlayerProcess, Request
from koikoi.tournament.hosting.process_pool import Group, ProcessPool
from koikoi.tournament.hosting.sandbox import require_sandbox
from koikoi.tournament.hosting.watchdog import Watchdog

_SECONDS_BETWEEN_SWEEPS = 1.0
_QUICK_NANOSECONDS = 1_000_000  # for a decision; a slower bot hardly feels a switch of processes


class Supervisor(Host):
    def __init__(self, config: HostConfig) -> None:
        super().__init__(config)
        if config.isolate:
            require_sandbox()
        self._pool, self._swept = ProcessPool(config, self._shared, self._traits), time.monotonic()
        self._may_share: dict[str, bool] = {}  # by name, once that is known
        self._apart: set[frozenset[str]] = set()

    def play(self, matches: MatchRange, seconds: float = math.inf) -> Played:
        pool = self._pool
        if time.monotonic() > self._swept + _SECONDS_BETWEEN_SWEEPS:
            pool.sweep([spec.name for spec in matches.players])
            self._swept = time.monotonic()
        pool.loading_seconds = pool.reloading_seconds = 0.0
        if not (played := self._play_in_one_process(matches, seconds)):
            played = super().play(matches, seconds)
            self._observe(matches, played)
        # Loading again after a crash is part of what this pairing costs. A first load is not.
        loading = pool.reloading_seconds if played.forfeits else pool.loading_seconds
        return played._replace(seconds=played.seconds - loading, reloading_seconds=pool.reloading_seconds)

    def close(self) -> None:
        self._pool.close()

    def _play_in_one_process(self, matches: MatchRange, seconds: float) -> Played | None:
        names, began, shared = [spec.name for spec in matches.players], time.monotonic(), self._shared
        if not all(map(self._may_share.get, names)) or frozenset(names) in self._apart or matches.side is not None:
            return None
        if len({(spec.target, spec.journal) for spec in map(self.config.locate, matches.players)}) < 2:
            return None  # they would have one module between them
        shared.clear()
        with suppress(FailedError):
            process = self._pool.get(Group.QUICK, dict(enumerate(matches.players)))
            request = Play(Attempt(matches, began + seconds, False), [self._traits[name] for name in names], None)
            watchdog = Watchdog(shared, self.config, self.config.move_time, names)
            if self._pool.ask({process: request}, watchdog) is None and self._pool.keeps_to_itself(Group.QUICK):
                return Played(shared.results(), shared.styles(), {}, time.monotonic() - began, False, None)
        self._pool.discard_group(Group.QUICK)
        self._apart.add(frozenset(names))
        for name in names:  # their own processes will show which of them it was
            self._may_share.pop(name, None)
        return None

    def _observe(self, matches: MatchRange, played: Played) -> None:
        """Learn from a range that was played apart which of its players to pin, and which may share a process."""
        config, has_two_bots = self.config, all(spec.form != Form.BUILTIN for spec in matches.players)
        for player, spec in enumerate(matches.players):
            if spec.form == Form.BUILTIN:
                continue
            traits, style = self._traits.get(spec.name, Traits()), played.styles[player]
            is_quick = style["nanoseconds"] < _QUICK_NANOSECONDS * style["timed_decisions"] and not traits.is_batched
            self._pool.pin(spec.name, bool(is_quick) and (has_two_bots or config.is_program(spec)))
            is_plain = spec.form == Form.FILE and not (config.locate(spec).handle or config.is_program(spec))
            if any(failure.player == player for failure in played.forfeits.values()):
                self._may_share[spec.name] = False
            elif spec.name not in self._may_share and is_plain and is_quick and not (traits.is_compiled or config.wrap):
                self._may_share[spec.name] = self._pool.keeps_to_itself(spec.name)

    def _load(self, spec: PlayerSpec) -> Failure | None:
        try:
            self._pool.get(Group.BUILT_IN if spec.form == Form.BUILTIN else spec.name, {0: spec})
        except FailedError as error:
            return error.failure
        return None

    def _attempt(self, attempt: Attempt) -> Failure | None:
        config, players = self.config, attempt.matches.players
        names = [spec.name for spec in players]
        try:
            requests = self._requests(attempt)
            watchdog = Watchdog(self._shared, config, config.move_time, names)
            answer = self._pool.ask(requests, watchdog, players)
        except FailedError as error:
            failure, name = error.failure, names[error.failure.player]
            if failure.doubtful:
                LOG.warning("%s: %s", name, failure.detail)
            elif config.is_remote and name not in self._traits:  # this machine may lack a library: no forfeit
                raise InputError(f"on {socket.gethostname()}: {failure.detail}") from None
            return failure
        if not isinstance(answer, Failure):
            return None
        culprit = next(each for each in requests if names[answer.player] in each.loaded)
        # A program is started again by loading, under the start-up limit; memory is got back by a new process.
        if config.is_program(players[answer.player]) or answer.reason == failures.OUT_OF_MEMORY:
            self._pool.discard(culprit)
        if config.isolate:
            # A bot may not earn a second try by killing itself. After a pause, neither may remember the deal.
            answer = answer._replace(doubtful=answer.doubtful and answer.reason == failures.TIMEOUT)
            self._pool.discard(*(each for each in requests if answer.doubtful and each is not culprit))
        # Why a served bot died is among its output, all of which a rematch shows anyway.
        if (config.isolate or players[answer.player].requirements) and not config.wrap:
            answer = failures.with_output(answer, culprit.log.last_words())
        return answer

    def _requests(self, attempt: Attempt) -> dict[PlayerProcess, Request]:
        """The processes for a pairing, loaded, and what each is to do. The referee's comes first."""
        pool, players = self._pool, dict(enumerate(attempt.matches.players))
        bots = [player for player, spec in players.items() if spec.form != Form.BUILTIN]
        remote = None
        if len(bots) == 2:
            for player, spec in players.items():
                if spec.name not in self._traits:
                    pool.get(spec.name, {player: spec})
                remote = remote if self._traits[spec.name].is_compiled else player
        if remote is None:
            key = Group.COMPILED if len(bots) == 2 else players[bots[0]].name if bots else Group.BUILT_IN
            chosen = [pool.get(key, players)]
        else:
            chosen = [pool.get(players[each].name, {each: players[each]}) for each in (1 - remote, remote)]
        traits = [self._traits[spec.name] for spec in players.values()]
        return {process: Play(attempt, traits, remote, process is not chosen[0]) for process in chosen}
