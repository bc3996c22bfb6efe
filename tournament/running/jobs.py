"""The tasks that a run gives an executor: load a player, or play some pairs. They are the same wherever they run."""

import math
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from operator import methodcaller
from pathlib import Path
from typing import NamedTuple

from koikoi.engine.errors import InputError
from koikoi.strategies.loading.environments import environment_of
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.config.declaring import values_of
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.config.options import Limits
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.executors import Executor
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.host import Host
from koikoi.tournament.hosting.matches import MatchRange
from koikoi.tournament.hosting.sandbox import run_sandboxed
from koikoi.tournament.hosting.sandbox_view import require_hidden
from koikoi.tournament.running.folders import homes_in
from koikoi.tournament.store import Forfeit, MatchBatch


def host_config(config: RunConfig, folder: Path | None = None, players: Iterable[int] | None = None) -> HostConfig:
    """What an executor needs to play a run, or these of its players. `folder` is the run's, with its copies."""
    if config.isolate and folder:
        require_hidden(folder)
    specs = {player: config.players[player] for player in (range(len(config.players)) if players is None else players)}
    homes = homes_in(folder, config) if folder else []
    return HostConfig(
        rules=config.rules,
        players=tuple(specs.values()),
        isolate=config.isolate,
        copies={spec.name: homes[player] for player, spec in specs.items() if homes and spec.files},
        **values_of(config, Limits),
    )


def build_environments(hosting: HostConfig, notify: Callable[[str], object]) -> None:
    """Ahead of loading, which has a limit on time. Loading then reports those that cannot be built."""
    for spec in (hosting.locate(each) for each in hosting.players if each.requirements):
        with suppress(InputError):
            environment_of(spec, run_sandboxed if hosting.isolate else None, notify)


class LoadError(InputError):
    """Players cannot be loaded. `causes` has a message for each, by its name."""

    def __init__(self, causes: dict[str, str]) -> None:
        super().__init__("\n".join(causes.values()))
        self.causes = causes


def check_loading(executor: Executor, players: Collection[PlayerSpec]) -> None:
    """Load each player once, and raise a `LoadError` if any cannot be."""
    failures = zip(players, executor.map(methodcaller("check", spec) for spec in players), strict=True)
    if causes := {spec.name: failure.detail for spec, failure in failures if failure}:
        raise LoadError(causes)


def match_range(config: RunConfig, span: Span, side: int | None = None) -> MatchRange:
    first, second = (config.players[player] for player in config.pairings[span.pairing])
    keys = config.player_key(span.pairing, 0), config.player_key(span.pairing, 1)
    seed = config.seed_of(span.pairing)
    return MatchRange((first, second), keys, seed, span.first_pair, span.pairs, side, config.shared_random)


class TimedBatch(NamedTuple):
    batch: MatchBatch
    seconds: float
    reloading_seconds: float = 0.0
    is_batched: bool = False


@dataclass(frozen=True, eq=False)
class Job:
    """Spans of one pairing or more. Its answer has a batch for each that it began, with at least one whole pair."""

    ranges: dict[Span, MatchRange]
    seconds: float = math.inf
    """After this long it begins no further pair."""
    measures_luck: bool = False

    @staticmethod
    def of(config: RunConfig, spans: Iterable[Span], seconds: float = math.inf, side: int | None = None) -> "Job":
        return Job({span: match_range(config, span, side) for span in spans}, seconds)

    def __call__(self, host: Host) -> list[TimedBatch]:
        rules, deadline, batches = host.config.rules, time.monotonic() + self.seconds, []
        for span, matches in self.ranges.items():
            played = host.play(matches, deadline - time.monotonic())
            forfeits = [
                Forfeit(span.first_pair + index // 2, index % 2, failure.player, failure.reason, failure.detail)
                for index, failure in played.forfeits.items()
            ]
            batch = MatchBatch.pack(rules, matches.seed, *span[:2], played.results, played.styles, forfeits)
            began = time.monotonic()
            if self.measures_luck:
                batch = batch.with_luck(rules, matches.seed)
            seconds = played.seconds + time.monotonic() - began
            batches.append(TimedBatch(batch, seconds, played.reloading_seconds, played.is_batched))
            if time.monotonic() > deadline:
                break
        return batches
