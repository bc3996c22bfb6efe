"""The runner's loop: hand out what a store lacks, and write what comes back."""

import dataclasses
import logging
import os
from collections.abc import Callable, Sequence

import numpy as np

from koikoi.engine.core.packing import Result
from koikoi.engine.machine.records import new_array
from koikoi.engine.text import command_line
from koikoi.tournament.executors.base import TASKS_PER_WORKER, Executor
from koikoi.tournament.ratings import NOT_PLAYED, SprtState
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
        self._duel = SprtState() if config.sprt else None
        self._duel_results = bytearray(store.pair_results(0).tobytes() if self._duel else b"")
        self._schedule = Schedule(config, store.missing(), self._limit)
        self._total = self._count_total()
        self._judge()

    @property
    def pairs_left(self) -> int:
        return self._schedule.pairs_left

    def play(self, executor: Executor, report: Callable[[RunProgress], object]) -> None:
        """Until nothing is missing. Jobs past a verdict or a withdrawal may still be out, and are not waited for."""
        schedule = self._schedule
        if self._store.uses_luck:
            pair_luck(self._config.rules, 0, 0, new_array(Result, 2))  # compiles once what every worker would wait for
        while True:
            left, workers = schedule.pairs_left, executor.workers
            report(RunProgress(2 * (self._total - left), 2 * self._total, self._duel))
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
            if self._duel:
                self._duel_results += bytes([NOT_PLAYED]) * (batch.span.stop - len(self._duel_results))
                self._duel_results[batch.first_pair : batch.span.stop] = batch.pair_results.tobytes()
        if any(batch.forfeits for batch in batches):
            self._policy.review()
            self._limits_moved()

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
        self._advance_duel()
        if not self._policy.has_unsettled:
            return
        for player, withdrawal in self._policy.settle(min(self._schedule.frontier(), self._duel_end)).items():
            if player not in self._store.withdrawals:
                self._store.withdraw(withdrawal)
                self._notify(f"{self._config.names[player]} is withdrawn: {withdrawal.reason}")

    def _advance_duel(self) -> None:
        sprt, duel, uses_luck = self._config.sprt, self._duel, self._store.uses_luck
        if sprt and duel and not duel.verdict:
            results = np.frombuffer(self._duel_results, np.uint8)[: self._limit(0)]
            is_due = uses_luck and len(results) >= duel.next_checkpoint
            self._duel = sprt.advance(results, duel, self._store.pair_luck(0, len(results)) if is_due else None)
            if self._duel.verdict:
                self._limits_moved()

    @property
    def _duel_end(self) -> int:
        return self._duel.pairs if self._duel and self._duel.verdict else self._config.pairs

    def _limit(self, pairing: int) -> int:
        return min(self._policy.limit(pairing), self._duel_end)

    def _limits_moved(self) -> None:
        self._schedule.review()
        self._total = self._count_total()

    def _count_total(self) -> int:
        return sum(map(self._limit, range(len(self._config.pairings))))
