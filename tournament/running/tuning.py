"""A tuning: a run between the tuned player and the untuned one, which begins by finding the former in trials."""

import dataclasses
import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np

from koikoi.engine.errors import InputError, check_range
from koikoi.engine.seeds import derive_key
from koikoi.strategies.loading.loader import declared_parameters
from koikoi.strategies.players.parameters import REQUIRED
from koikoi.strategies.players.parsing import parse_players
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.config.declaring import values_of
from koikoi.tournament.config.describing import new_run
from koikoi.tournament.config.lineup import MAX_MATCHES, Span
from koikoi.tournament.config.options import RunOptions, TournamentOptions, TuneOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.executors import ExecutorConfig
from koikoi.tournament.executors.base import TASKS_PER_WORKER, Executor, Task
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.host import Host
from koikoi.tournament.hosting.shared_results import MAX_PAIRS
from koikoi.tournament.running.jobs import Job
from koikoi.tournament.running.logs import RunLog
from koikoi.tournament.running.progress import RunProgress
from koikoi.tournament.store import MatchBatch, Store
from koikoi.tournament.store.encoding import decode_leads
from koikoi.tournament.tuning import Spsa, Trial, TuningPlan, Values
from koikoi.tournament.tuning.planning import make_plan, range_texts

_NAMES = "tuned", "untuned"
_LEAST_MATCHES = 24
_FORFEITS_BORNE = 20  # beyond these, a tuning stops if most of its matches are forfeited


def new_tuning(options: TuneOptions) -> RunConfig:
    budget = check_range("the number of matches", options.value("matches"), _LEAST_MATCHES, MAX_MATCHES)
    ranges, (spec,) = range_texts(options.params), parse_players([options.player])
    opponents = parse_players([] if options.against is None else [options.against], taken=_NAMES)
    # A bot's code is imported in another process, so that this one's workers see which files it uses.
    with ExecutorConfig(workers=1, debug=spec.form in (Form.BUILTIN, Form.COMMAND)).open(
        HostConfig(players=(spec,))
    ) as executor:
        (plan,) = executor.map([partial(_plan, spec, ranges, budget, bool(opponents))])
    untuned = plan.apply(plan.starts, spec)
    players = [*(dataclasses.replace(untuned, name=name) for name in _NAMES), *opponents]
    run = new_run(TournamentOptions(players, matches=2, **values_of(options, RunOptions)))
    return dataclasses.replace(run, pairs=(budget - plan.matches) // run.matches, tuning=plan, shared_random=True)


def _plan(spec: PlayerSpec, ranges: Sequence[str], budget: int, has_opponent: bool, host: Host) -> TuningPlan:
    plan = make_plan(spec, declared := declared_parameters(spec), ranges, budget, has_opponent)
    lacks_defaults = any(declared[name].default is REQUIRED for name in plan.starts.keys() & declared.keys())
    if lacks_defaults and (failure := host.check(plan.apply(plan.starts, spec))) and failure.refused:
        raise InputError(
            f"the player refuses the untuned values, {plan.text(plan.starts)}. Give others after an @, as in "
            f"--param NAME=LOW..HIGH@VALUE: {failure.detail}"
        )
    return plan


def check_extremes(executor: Executor, plan: TuningPlan, spec: PlayerSpec, notify: Callable[[str], object]) -> None:
    """Raise an `InputError` if the player fails to load with an end of a range, or with a choice."""
    for name, value in [(each.name, value) for each in plan.parameters for value in each.extremes]:
        (failure,) = executor.map([methodcaller("check", plan.apply(plan.starts | {name: value}, spec))])
        if failure and failure.refused:
            notify(f"Values that the player refuses are skipped, such as {name}={value}: {failure.detail}")
        elif failure:
            raise InputError(f"{name}={value} cannot be tried, so change its --param: {failure.detail}")


def _accepted(plan: TuningPlan, specs: Sequence[PlayerSpec], asked: Sequence[Values], host: Host) -> list[Values]:
    """Each set of values, or else the first of its fallbacks that the player does not refuse."""

    def nearest(values: Values, spec: PlayerSpec) -> Values:
        for each in plan.fallbacks(values):
            if spec.form == Form.COMMAND or not ((failure := host.check(plan.apply(each, spec))) and failure.refused):
                return each
        return plan.starts

    return list(map(nearest, asked, specs))


class Trials:
    """Plays a tuning's trials. The run's first two players take the values on trial."""

    def __init__(self, store: Store, plan: TuningPlan, log: RunLog) -> None:
        self._store, self._plan, self._log, seed = store, plan, log, store.config.seed
        self._config = dataclasses.replace(store.config, seed=derive_key(seed, "tuning"))  # not the final deals
        self._optimiser = Spsa(plan, seed, store.trials())
        self._tasks_out: dict[Task[Any], int] = {}  # each with its trial's number
        self._values: dict[int, list[Values]] = {}
        self._batches: defaultdict[int, list[MatchBatch]] = defaultdict(list)

    @property
    def _matches(self) -> int:
        return len(self._optimiser.trials) * self._plan.matches_per_trial

    def play(self, executor: Executor, report: Callable[[RunProgress], object]) -> None:
        """Play those that are missing, and store the tuned values as the first player's."""
        while playable := self._optimiser.playable():
            report(RunProgress(self._matches, self._plan.matches + self._config.matches))
            wanted = TASKS_PER_WORKER * executor.workers
            for number in playable:
                if number not in self._tasks_out.values() and len(self._tasks_out) < wanted:
                    self._submit(executor, number, [self._accepting(self._optimiser.ask(number))])
            for task, answer in executor.collect():
                number = self._tasks_out.pop(task)
                if isinstance(task, Job):
                    self._batches[number] += [timed.batch for timed in answer]
                else:
                    self._values[number] = answer
                    self._submit(executor, number, self._jobs(number, math.ceil(wanted / self._optimiser.lag)))
                if number not in self._tasks_out.values():
                    self._finish(number, self._values.pop(number), self._batches.pop(number))
        ((values,),) = executor.map([self._accepting([self._optimiser.best()])])
        (first, *others), plan = self._config.players, dataclasses.replace(self._plan, result=tuple(values.items()))
        players = plan.apply(values, first), *others
        self._store.extend(dataclasses.replace(self._store.config, players=players, tuning=plan))

    def _accepting(self, asked: Sequence[Values]) -> Task[list[Values]]:
        return partial(_accepted, self._plan, self._config.players[:2], asked)

    def _submit(self, executor: Executor, number: int, tasks: Iterable[Task[Any]]) -> None:
        for task in tasks:
            self._tasks_out[task] = number
            executor.submit(task)

    def _jobs(self, number: int, parts: int) -> Iterator[Job]:
        """A trial is cut into parts only if there are more workers than trials that can be played at a time."""
        plan, players = self._plan, self._config.players
        on_trial = map(plan.apply, self._values[number], players)
        config = dataclasses.replace(self._config, players=(*on_trial, *players[2:]))
        size, stop = min(math.ceil(plan.pairs / parts), MAX_PAIRS), (number + 1) * plan.pairs
        for first in range(number * plan.pairs, stop, size):
            spans = [Span(pairing, first, min(size, stop - first)) for pairing in self._signs]
            yield Job.of(config, spans)

    @property
    def _signs(self) -> dict[int, int]:
        """The pairings of a trial, and whether a win in each speaks for the first values or against them."""
        return {1: 1, 2: -1} if self._plan.has_opponent else {0: 1}

    def _finish(self, number: int, values: list[Values], batches: list[MatchBatch]) -> None:
        lead = sum(self._signs[each.pairing] * int(np.sign(decode_leads(each.leads)).sum()) for each in batches)
        forfeits = [(batch.pairing, forfeit) for batch in batches for forfeit in batch.forfeits]
        self._store.add_trial(trial := Trial(number, lead, len(forfeits)))
        self._optimiser.tell(trial)
        if not forfeits:
            return
        pairing, first = forfeits[0]
        texts = [*map(self._plan.text, values), self._config.names[-1]]
        what = f"{texts[self._config.pairings[pairing][first.player]]} forfeits: {first.reason}\n{first.detail}"
        self._log.write(f"In trial {number + 1}, {what}", logging.WARNING)
        if sum(each.forfeits for each in self._optimiser.trials.values()) > _FORFEITS_BORNE + self._matches / 2:
            raise InputError(f"most matches are forfeited, so mend the player or narrow the ranges. Last, {what}")
