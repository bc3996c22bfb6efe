"""The first stage of a tuning: play the optimiser's trials, and store what comes of each."""

import dataclasses
import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from koikoi.engine.errors import InputError
from koikoi.engine.seeds import derive_key
from koikoi.strategies.players import PlayerSpec
from koikoi.tournament.config.run_config import RunConfig, Span
from koikoi.tournament.executors.base import TASKS_PER_WORKER, Executor
from koikoi.tournament.hosting.shared_results import MAX_PAIRS
from koikoi.tournament.running.jobs import Job, check_loading
from koikoi.tournament.running.logs import RunLog
from koikoi.tournament.running.progress import Progress
from koikoi.tournament.store import Batch, Store
from koikoi.tournament.store.encoding import decode_leads
from koikoi.tournament.tuning import Spsa, Trial, TuningPlan, Values

_FORFEITS_BORNE = 20  # beyond these, a tuning stops if most of its matches are forfeited


@dataclass(frozen=True, eq=False)
class _TrialJob(Job):
    trial: int = 0


def check_extremes(executor: Executor, plan: TuningPlan, spec: PlayerSpec) -> None:
    """Raise an `InputError` if the player refuses an end of a range, or a choice."""
    starts = {each.name: each.start for each in plan.parameters}
    for each in plan.parameters:
        for value in each.extremes:
            try:
                check_loading(executor, [plan.apply(starts | {each.name: value}, spec)])
            except InputError as error:
                raise InputError(f"{each.name}={value} cannot be tried, so change its --param: {error}") from None


class Trials:
    """`config` is the store's, with its players as they are to be loaded. The first two take the values on trial."""

    def __init__(self, store: Store, config: RunConfig, plan: TuningPlan, log: RunLog) -> None:
        self._store, self._plan, self._log = store, plan, log
        self._config = dataclasses.replace(config, seed=derive_key(config.seed, "tuning"))  # not the final deals
        self._optimiser = Spsa(plan, config.seed, store.trials())
        self._jobs_out: dict[int, int] = {}
        self._batches: defaultdict[int, list[Batch]] = defaultdict(list)

    @property
    def _matches(self) -> int:
        return len(self._optimiser.trials) * self._plan.matches_per_trial

    def play(self, executor: Executor, report: Callable[[Progress], object]) -> Values:
        """Returns the tuned values."""
        began, before, total = time.monotonic(), self._matches, self._plan.matches + self._config.matches
        while playable := self._optimiser.playable():
            pace = (time.monotonic() - began) / (self._matches - before) if self._matches > before else None
            report(Progress(self._matches, total, pace and pace * (total - self._matches), None))
            wanted = TASKS_PER_WORKER * executor.workers
            for number in playable:
                if number not in self._jobs_out and sum(self._jobs_out.values()) < wanted:
                    jobs = list(self._jobs(number, math.ceil(wanted / self._optimiser.lag)))
                    self._jobs_out[number] = len(jobs)
                    for part in jobs:
                        executor.submit(part)
            for job, answer in executor.collect():
                assert isinstance(job, _TrialJob)
                self._batches[job.trial] += [timed.batch for timed in answer]
                self._jobs_out[job.trial] -= 1
                if not self._jobs_out[job.trial]:
                    del self._jobs_out[job.trial]
                    self._finish(job.trial, self._batches.pop(job.trial))
        return self._optimiser.best()

    def _jobs(self, number: int, parts: int) -> Iterator[_TrialJob]:
        """A trial is cut into parts only if there are more workers than trials that can be played at a time."""
        plan, players = self._plan, self._config.players
        on_trial = map(plan.apply, self._optimiser.ask(number), players)
        config = dataclasses.replace(self._config, players=(*on_trial, *players[2:]))
        size, stop = min(math.ceil(plan.pairs / parts), MAX_PAIRS), (number + 1) * plan.pairs
        for first in range(number * plan.pairs, stop, size):
            spans = [Span(pairing, first, min(size, stop - first)) for pairing in self._signs]
            yield _TrialJob(Job.of(config, spans).ranges, trial=number)

    @property
    def _signs(self) -> dict[int, int]:
        """The pairings of a trial, and whether a win in each speaks for the first values or against them."""
        return {1: 1, 2: -1} if self._plan.has_opponent else {0: 1}

    def _finish(self, number: int, batches: list[Batch]) -> None:
        lead = sum(self._signs[each.pairing] * int(np.sign(decode_leads(each.leads)).sum()) for each in batches)
        forfeits = [(batch.pairing, forfeit) for batch in batches for forfeit in batch.forfeits]
        self._store.add_trial(trial := Trial(number, lead, len(forfeits)))
        self._optimiser.tell(trial)
        if not forfeits:
            return
        pairing, first = forfeits[0]
        texts = [*map(self._plan.text, self._optimiser.ask(number)), self._config.names[-1]]
        what = f"{texts[self._config.pairings[pairing][first.player]]} forfeits: {first.reason}\n{first.detail}"
        self._log.write(f"In trial {number + 1}, {what}", logging.WARNING)
        if sum(each.forfeits for each in self._optimiser.trials.values()) > _FORFEITS_BORNE + self._matches / 2:
            raise InputError(f"most matches are forfeited, so mend the player or narrow the ranges. Last, {what}")
