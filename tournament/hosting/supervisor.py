"""Plays jobs in booths, under the watchdog. It runs no player's code itself.

Built-ins may sit in any booth. A plug-in has a booth of its own, and of two the second is a guest of the first.
Only two compiled plug-ins share one, to keep their speed: the pulse then says which of them was running.
"""

import dataclasses
import select
import socket
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from koikoi.engine.errors import InputError
from koikoi.strategies.players import Form, PlayerSpec, original_or_copy
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.hosting import failures
from koikoi.tournament.hosting.failures import FailedError, Failure
from koikoi.tournament.hosting.output import LOG, Tap
from koikoi.tournament.hosting.player_process import Answer, Fittings, Host, Load, Order, PlayerProcess, Visit
from koikoi.tournament.hosting.referee import MatchRange, Traits
from koikoi.tournament.hosting.shared_results import SharedResults
from koikoi.tournament.hosting.watchdog import Watch, Watchdog
from koikoi.tournament.running.jobs import Job, LoadCheck, Played, play_job

START_SECONDS = 120.0
MAX_BOOTHS = 8

_TRIES_TO_LOAD = 3
_SECONDS_TO_CLOSE = 0.7


@dataclass(frozen=True)
class Setup:
    """All that a worker is told, once."""

    config: RunConfig
    start_method: str
    copies: Mapping[int, PlayerSpec] = field(default_factory=dict)
    """By player, what to load if its files have changed since the run began."""
    start_seconds: float = field(default_factory=lambda: START_SECONDS)
    is_remote: bool = False
    """On another machine, a player that has never loaded may lack a library: that stops the run, and is no forfeit."""

    def spec_of(self, player: int) -> PlayerSpec:
        """The player as the run describes it. If neither it nor its copy is that any more, an `InputError`."""
        return original_or_copy(self.config.players[player], self.copies.get(player))


class Supervisor:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._config, self._ledger = setup, setup.config, SharedResults.new(setup.start_method)
        self._fittings = Fittings(setup.config, self._ledger, *socket.socketpair())
        self._booths: dict[tuple[int, ...], PlayerProcess] = {}  # by their plug-ins, the least recently used first
        self._watchdog = Watchdog(self._ledger, self._booths.values)
        self._taps: dict[tuple[int, ...], Tap] = {}
        self._traits: dict[int, Traits] = {}
        self._evicted: set[tuple[int, ...]] = set()
        self._loading_seconds = self._reloading_seconds = 0.0

    def perform(self, task: Job | LoadCheck) -> Played | Failure | None:
        return self._play(task) if isinstance(task, Job) else self._try_out(task.player)

    def close(self) -> None:
        for booth in self._booths.values():
            booth.dismiss()
        deadline = time.monotonic() + _SECONDS_TO_CLOSE
        for booth in list(self._booths.values()):
            booth.process.join(max(deadline - time.monotonic(), 0))
            self._discard(booth)

    def _try_out(self, player: int) -> Failure | None:
        failure = None
        for _ in range(_TRIES_TO_LOAD):
            try:
                self._traits_of(player)
                return None
            except FailedError as error:
                if not (failure := error.failure).doubtful:
                    break
        return failure

    def _play(self, job: Job) -> Played:
        self._loading_seconds = self._reloading_seconds = 0.0
        self._sweep(self._config.pairings[job.span.pairing][:2])
        played = play_job(self._config, job, self._ledger, self._attempt)
        loading = self._reloading_seconds if played.batch.forfeits else self._loading_seconds
        return Played(played.batch, played.seconds - loading, self._reloading_seconds)

    def _sweep(self, players: Sequence[int]) -> None:
        """A bot's threads may eat memory while others play. That forfeits nothing, but costs it its process."""
        for booth in list(self._booths.values()):
            if booth.plug_ins and set(booth.plug_ins).isdisjoint(players) and booth.exceeds(self._config.memory):
                self._discard(booth)

    def _attempt(self, stint: MatchRange) -> Failure | None:
        config = self._config
        players = config.pairings[stint.span.pairing][:2]
        if self._ledger.matches % 2 == 0 < self._ledger.matches and time.monotonic() > stint.deadline:
            return None
        try:
            orders = self._orders(stint, players)
            watch = Watch(players, config.move_time, self._setup.start_seconds, config.memory)
            answer = self._command(orders, watch)[0]
        except FailedError as error:
            failure = error.failure
            if failure.doubtful:
                LOG.warning("%s: %s", config.names[failure.player], failure.detail)
            elif self._setup.is_remote and failure.player not in self._traits:
                raise InputError(f"on {socket.gethostname()}: {failure.detail}") from None
            return failure
        if not isinstance(answer, Failure):
            return None
        # A program is started again by loading, under the start-up limit; memory is got back by a new process.
        if config.players[answer.player].form == Form.COMMAND or answer.reason == failures.OUT_OF_MEMORY:
            self._discard(next(booth for booth in orders if answer.player in booth.loaded))
        return answer

    def _orders(self, stint: MatchRange, players: Sequence[int]) -> dict[PlayerProcess, Order]:
        """The booths for a pairing, loaded, and what each is to do. The host comes first."""
        plug_ins = [player for player in players if self._is_plug_in(player)]
        in_python = [player for player in plug_ins if not self._traits_of(player).compiled]
        if len(plug_ins) < 2 or not in_python:
            return {self._booth_with(players): Host(stint)}
        chair = players.index(in_python[-1])
        host, guest = self._booth_with([players[1 - chair]]), self._booth_with([players[chair]])
        has_hooks = self._traits[players[chair]].has_hooks
        return {host: Host(stint, chair, has_hooks), guest: Visit(stint.span.pairing, chair)}

    def _is_plug_in(self, player: int) -> bool:
        return self._config.players[player].form != Form.BUILTIN

    def _traits_of(self, player: int) -> Traits:
        if player not in self._traits:
            self._booth_with([player])
        return self._traits[player]

    def _booth_with(self, players: Sequence[int]) -> PlayerProcess:
        key, began = tuple(filter(self._is_plug_in, players)), time.monotonic()
        if key in self._booths and not self._booths[key].process.is_alive():
            self._discard(self._booths[key])
        booth = self._booths.pop(key, None) or self._open(key, players[0])
        self._booths[key] = booth
        for player in sorted(set(players) - booth.loaded, key=self._is_plug_in):
            self._load(booth, player)
        self._loading_seconds += time.monotonic() - began
        if key in self._evicted:
            self._evicted.remove(key)
            self._reloading_seconds += time.monotonic() - began
        return booth

    def _open(self, key: tuple[int, ...], player: int) -> PlayerProcess:
        if len(self._booths) >= MAX_BOOTHS:
            oldest = next(iter(self._booths.values()))
            self._evicted.add(oldest.plug_ins)
            self._discard(oldest)
        name = " or ".join(self._config.names[each] for each in key) or "a built-in"
        tap = self._taps.setdefault(key, Tap(name))
        booth = self._booths[key] = PlayerProcess(self._setup.start_method, self._fittings, key, tap)
        self._command({booth: None}, Watch([player] * 2, None, 0.0, None, has_pulse=False))
        booth.own_bytes = booth.resident_bytes()
        return booth

    def _load(self, booth: PlayerProcess, player: int) -> None:
        is_plug_in, seconds, before = self._is_plug_in(player), self._setup.start_seconds, booth.resident_bytes()
        watch = Watch([player] * 2, seconds, seconds, self._config.memory, has_pulse=False)
        if not is_plug_in:
            watch = dataclasses.replace(watch, seconds=None, megabytes=None)
        order = Load(player, self._setup.spec_of(player))
        booth.log.last_words()
        try:
            answer = self._command({booth: order}, watch)[0]
            if isinstance(answer, Failure):
                self._discard(booth)
                raise FailedError(answer)
        except FailedError as error:
            culprit = player if is_plug_in or not booth.plug_ins else booth.plug_ins[0]
            raise FailedError(self._explained(error.failure, culprit, booth.log.last_words())) from None
        assert isinstance(answer, Traits)
        self._traits[player] = answer
        booth.loaded.add(player)
        booth.own_bytes += 0 if is_plug_in else booth.resident_bytes() - before

    def _explained(self, failure: Failure, player: int, last_words: str) -> Failure:
        detail = failure.detail
        if failure.reason != failures.CANNOT_LOAD:
            detail = f"cannot load {self._config.names[player]}: {detail}"
        detail += f"\nIt printed:\n{last_words}" if last_words else ""
        return dataclasses.replace(failure, player=player, detail=detail)

    def _command(self, orders: Mapping[PlayerProcess, Order], watch: Watch) -> list[Answer]:
        self._ledger.rest()
        for booth, order in orders.items():
            booth.send(order)
        try:
            return self._watchdog.answers(list(orders), watch)
        except FailedError as error:
            failure = self._located(error.failure, orders)
            for booth in orders:
                self._discard(booth)
            for end in (self._fittings.host_end, self._fittings.guest_end):
                while select.select([end], [], [], 0)[0]:
                    end.recv(1 << 16)  # so that a late reply is not read as the next move
            raise FailedError(failure) from None

    def _located(self, failure: Failure, booths: Iterable[PlayerProcess]) -> Failure:
        """With the place where the player was. After a crash the log gets the whole stack, libraries and all."""
        stack = "".join(booth.last_stack() for booth in booths if failure.player in (*booth.plug_ins, *booth.loaded))
        if stack and failure.reason == failures.CRASH:
            LOG.warning("%s", stack.strip())
        return failures.with_stack(failure, stack, self._config.players[failure.player])

    def _discard(self, booth: PlayerProcess) -> None:
        del self._booths[booth.plug_ins]
        booth.kill()
