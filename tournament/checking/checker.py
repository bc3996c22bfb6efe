"""Plays a player through every kind of decision, and then through the same matches again."""

import dataclasses
import math
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TypeAlias

from koikoi.engine.actions import bits_of
from koikoi.engine.core.options import plain_options
from koikoi.engine.core.turn import distinct
from koikoi.engine.errors import InputError
from koikoi.engine.rules import PRESETS, Rules
from koikoi.strategies.loading.journal import declared_rules, plays
from koikoi.strategies.players.parsing import PlayerLike
from koikoi.tournament.checking.findings import Findings, Problem
from koikoi.tournament.checking.playing import CheckWorker
from koikoi.tournament.config.describing import new_run
from koikoi.tournament.config.options import TournamentOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.hosting.failures import CANNOT_LOAD, TIMEOUT, Failure, with_output
from koikoi.tournament.hosting.processes import choose_start_method
from koikoi.tournament.running.jobs import build_environments, host_config
from koikoi.tournament.store.records import Decision

MATCHES = 20
SECONDS = 5.0
"""Unless the number of matches is given, no further match of a rule set is begun after this long."""

_HOUSE_RULES = Rules(months=3, blind_match=True, forced_match=True, field_multiplier=True, sake_cup="either")
_OPPONENT = "random"  # it calls koi-koi and leaves good cards lying, and so leads to the most kinds of position

_SAME_PROCESS = (
    "Take all randomness from self.rng (a command bot: from the match's seed), do not let the clock decide, "
    "and keep nothing from one match to the next."
)
_NEW_PROCESS = (
    "Its play depends on its process or on earlier matches: on a global, on randomness that is drawn while loading, "
    "or on the order of a set of strings."
)
_IN_A_BATCH = (
    "A row's answer must depend on that row alone: look for a sum or a softmax over the wrong axis, batch "
    "normalisation in training mode, or randomness that is not from batch.random."
)
_LEAST_PAIRS_IN_A_BATCH = 16
_NEAR_TIES = 0.005  # rounding differs with a batch's size, and may turn this share of decisions

_Found: TypeAlias = tuple[str, Failure]
"""Which matches went wrong, and how."""


def check_player(
    player: PlayerLike, options: TournamentOptions, *, debug: bool, notify: Callable[[str], object]
) -> Findings:
    """`options` give the limits, the seed, the matches for each rule set, and any one set to keep to.

    `debug` plays in this process.
    """
    matches = MATCHES if options.matches is None else options.matches
    base = new_run(dataclasses.replace(options, players=[player, _OPPONENT], matches=matches))
    findings = Findings(base.names[0], None if debug else base.move_time)
    build_environments(host_config(base), notify)
    with tempfile.TemporaryDirectory(prefix="koikoi-") as folder:
        spec = dataclasses.replace(base.players[0], journal=str(Path(folder, "journal")))
        _check_under_all_rules(
            dataclasses.replace(base, players=(spec, base.players[1])), findings, options, debug, notify
        )
    return findings


def _check_under_all_rules(
    base: RunConfig, findings: Findings, options: TournamentOptions, debug: bool, notify: Callable[[str], object]
) -> None:
    """Only loading a player tells which rules it declares, so the first rule set may turn out not to be one."""
    seconds = SECONDS if options.matches is None else math.inf
    waiting, done = [base.rules], set[Rules]()
    while waiting:
        done.add(rules := waiting[0])
        is_first = not findings.matches
        problem = _RulesCheck(dataclasses.replace(base, rules=rules), findings, seconds, debug).run(
            notify, repeats=is_first or rules == _HOUSE_RULES, is_first=is_first
        )
        declared = declared_rules(base.players[0])
        if problem and (plays(declared, rules) or options.rules is not None):
            if problem.reason not in (each.reason for each in findings.problems):
                findings.problems.append(problem)
            if problem.reason in (CANNOT_LOAD, TIMEOUT):
                break  # it would only make us wait again
        others = (declared or [*PRESETS.values(), _HOUSE_RULES]) if options.rules is None else []
        waiting = [each for each in others if each not in done]


class _RulesCheck:
    """Under one rule set. It ends at the first problem."""

    def __init__(self, config: RunConfig, findings: Findings, seconds: float, debug: bool) -> None:
        self._config, self._findings, self._seconds, self._debug = config, findings, seconds, debug
        self._decisions: list[list[Decision]] = []  # by match
        self._is_batched = False

    def run(self, notify: Callable[[str], object], *, repeats: bool, is_first: bool) -> Problem | None:
        with closing(CheckWorker(self._config, None if self._debug else choose_start_method())) as worker:
            if problem := self._load(worker):
                return problem
            notify(f"Playing under {self._config.rules}")
            found, indices = self._play(worker), range(len(self._decisions))
            if repeats and not found:
                found = self._repeat(worker, indices, "in the same process", _SAME_PROCESS)
            if is_first and self._is_batched and not found:
                found = self._repeat_in_batches(worker)
        if is_first and not found and not self._debug:
            # Spawned, because a fork has the same string hashes. Backwards, so that a match now precedes its mirror.
            with closing(CheckWorker(self._config, "spawn")) as worker:
                if problem := self._load(worker):
                    return problem
                found = self._repeat(worker, indices[::-1], "in a new process", _NEW_PROCESS)
        if not found:
            return None
        which, failure = found
        detail = with_output(failure, worker.printed).detail
        return Problem(failure.reason, f"{which} under {self._config.rules}", detail)

    def _load(self, worker: CheckWorker) -> Problem | None:
        if not (failure := worker.load()):
            return None
        if failure.bad_parameter:
            raise InputError(failure.detail)
        return Problem(CANNOT_LOAD, "", failure.detail.removeprefix(f"cannot load {self._findings.player}: "))

    def _play(self, worker: CheckWorker) -> _Found | None:
        self._findings.rule_sets.append(self._config.rules)
        for index in self._in_time(range(self._config.matches)):
            played = worker.play(index // 2, side=index % 2)
            self._decisions.append(worker.decisions(played, index))
            self._findings.add_match(self._decisions[-1], played.styles[0])
            self._is_batched = played.is_batched
            for failure in played.forfeits.values():
                return f"match {index + 1}", failure
        return None

    def _repeat(self, worker: CheckWorker, indices: range, how: str, advice: str) -> _Found | None:
        for index in self._in_time(indices):
            played = worker.play(index // 2, side=index % 2)
            self._findings.repeated += 1
            for failure in played.forfeits.values():
                return f"match {index + 1}", failure
            for first, second in zip(self._decisions[index], worker.decisions(played, index), strict=False):
                if first.action != second.action:
                    return f"match {index + 1}", _unrepeated("not reproducible", first, second, how, advice)
        return None

    def _repeat_in_batches(self, worker: CheckWorker) -> _Found | None:
        """So far each match was played alone. Here each is compared up to its first difference."""
        played = worker.play(0, max(math.ceil(len(self._decisions) / 2), _LEAST_PAIRS_IN_A_BATCH))
        if failure := next(iter(played.forfeits.values()), played.batch_failure):
            return "many matches at once", failure
        compared, differences = 0, []
        for index, alone in enumerate(self._decisions):
            self._findings.repeated += 1
            for first, second in zip(alone, worker.decisions(played, index), strict=False):
                compared += 1
                if first.action != second.action:
                    # A month's plain cards are alike, so their values may well tie exactly.
                    both = distinct(bits_of((first.action, second.action)), plain_options(self._config.rules))
                    differences += [(index, first, second)] * (both.bit_count() == 2)
                    break
        if len(differences) <= max(_NEAR_TIES * compared, 1):
            self._findings.near_ties = len(differences)
            return None
        index, first, second = differences[0]
        how = f"among others. {len(differences)} of {len(self._decisions)} matches differed"
        return f"match {index + 1}", _unrepeated("depends on the batch", first, second, how, _IN_A_BATCH)

    def _in_time(self, indices: range) -> Iterator[int]:
        """The first two, and then as many as there is time for."""
        deadline = time.monotonic() + self._seconds
        for number, index in enumerate(indices):
            if number >= 2 and time.monotonic() > deadline:
                return
            yield index


def _unrepeated(reason: str, first: Decision, second: Decision, how: str, advice: str) -> Failure:
    choices = f"It chose '{first.action}', and '{second.action}' when the match was repeated {how}."
    return Failure(0, reason, f"{choices}\n{advice}\nPosition: {first.observation.to_text()}")
