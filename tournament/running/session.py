"""The runner's loop: hand out what a store lacks, and write what comes back."""

import dataclasses
import logging
import os
from collections.abc import Callable, Sequence

from koikoi.engine.core.packing import Result
from koikoi.engine.machine.records import new_array
from koikoi.engine.text import command_line
from koikoi.tournament.executors.base import TASKS_PER_WORKER, Executor
from koikoi.tournament.running.jobs import Job
from koikoi.tournament.running.logs import RunLog
from koikoi.tournament.running.progress import RunProgress
from koikoi.tournament.running.schedule import Schedule
from koikoi.tournament.running.withdrawal import WithdrawalPolicy
from koikoi.tournament.store import MatchBatch, Store
from koikoi.tournament.store.batch import pair_luck


class RunSession:
    """Plays what a store lacks, and ends a duel or withdraws a player as soon as the results settle that."""

    def __init__(self, store: Store, log: RunLog, notify: Callable[[str], object]) -> None:
        self._store, self._log, self._notify = store, log, notify
        self._config = config = store.config
        self._policy = WithdrawalPolicy(config, store.withdrawals)
        for pairing in range(len(config.pairings)):
            self._policy.add(pairing, store.forfeits(pairing))
        self._policy.review()
        self._duel = store.duel()
        self._schedule = Schedule(config, store.missing(), self._limit)
        self._judge()

    @property
    def pairs_left(self) -> int:
        return self._schedule.pairs_left

    def play(self, executor: Executor, report: Callable[[RunProgress], object]) -> None:
        """Until nothing is missing. Jobs past a verdict or a withdrawal may still be out, and are not waited for."""
        schedule, trials = self._schedule, plan.matches if (plan := self._config.tuning) else 0
        if self._store.uses_luck:
            pair_luck(self._config.rules, 0, 0, new_array(Result, 2))  # compiles once what every worker would wait for
        while True:
            left, workers = schedule.pairs_left, executor.workers
            total = trials + 2 * schedule.pairs_in_all
            report(RunProgress(total - 2 * left, total, self._duel))
            if not left:
                return
            while schedule.jobs_out < TASKS_PER_WORKER * workers and (job := schedule.next_job(workers)):
                executor.submit(dataclasses.replace(job, measures_luck=self._store.uses_luck))
            done = executor.collect()
            for task, batches in done:
                assert isinstance(task, Job)
                schedule.finish(task, batches)
            if done:
                self._record([timed.batch for _, batches in done for timed in batches])
                self._judge()

    def _record(self, batches: Sequence[MatchBatch]) -> None:
        self._store.add(*map(self._with_commands, batches))
        for batch in batches:
            self._policy.add(batch.pairing, batch.forfeits)
        if any(batch.forfeits for batch in batches):
            self._policy.review()
            self._schedule.review()

    def _with_commands(self, batch: MatchBatch) -> MatchBatch:
        """Its forfeits, logged, and each with the command that plays that match again."""
        forfeits, folder = [], os.path.abspath(self._store.folder)
        for each in batch.forfeits:
            number = self._config.number_of(batch.pairing, each.pair, each.side)
            name = self._config.names_of(batch.pairing)[each.player]
            self._log.write(f"{name} forfeits match {number}: {each.reason}\n{each.detail}", logging.WARNING)
            forfeits.append(dataclasses.replace(each, command=command_line("rematch", folder, "--match", number)))
        return dataclasses.replace(batch, forfeits=tuple(forfeits))

    def _judge(self) -> None:
        """Stop the duel and withdraw players, on the evidence of those first pairs that have all arrived."""
        self._duel = self._store.duel()
        if self._duel and self._duel.verdict:
            self._schedule.review()
        if not self._policy.has_unsettled:
            return
        for player, withdrawal in self._policy.settle(min(self._schedule.frontier(), self._duel_end)).items():
            if player not in self._store.withdrawals:
                self._store.withdraw(withdrawal)
                self._notify(f"{self._config.names[player]} is withdrawn: {withdrawal.reason}")

    @property
    def _duel_end(self) -> int:
        return self._duel.pairs if self._duel and self._duel.verdict else self._config.pairs

    def _limit(self, pairing: int) -> int:
        return min(self._policy.limit(pairing), self._duel_end)
