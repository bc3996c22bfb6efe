"""Plays a player through every kind of decision, and then through the same matches again."""

import dataclasses
import math
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.rules import PRESETS, Rules
from koikoi.strategies.loading.declarations import declared_rules, plays
from koikoi.strategies.loading.loader import BAD_PARAMETER
from koikoi.strategies.players.parsing import PlayerLike
from koikoi.tournament.checking.findings import Findings, Problem
from koikoi.tournament.checking.trials import Trial, TrialRunner
from koikoi.tournament.config.describing import new_run
from koikoi.tournament.config.options import TournamentOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.hosting.failures import CANNOT_LOAD, PRINTED, TIMEOUT
from koikoi.tournament.hosting.processes import choose_start_method
from koikoi.tournament.running.jobs import build_environments, host_config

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


def check_player(
    player: PlayerLike, options: TournamentOptions, *, debug: bool, notify: Callable[[str], object]
) -> Findings:
    """`options` give the limits, the seed, the first rule set and the matches for each. `debug` plays in-process."""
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
            notify, repeats=is_first or rules == _HOUSE_RULES, elsewhere=is_first
        )
        declared = declared_rules(base.players[0])
        findings.plays_any_rules = not declared
        if problem and (plays(declared, rules) or options.rules is not None):
            if problem.reason not in (each.reason for each in findings.problems):
                findings.problems.append(problem)
            if problem.reason in (CANNOT_LOAD, TIMEOUT):
                break  # it would only make us wait again
        waiting = [each for each in declared or [*PRESETS.values(), _HOUSE_RULES] if each not in done]


class _RulesCheck:
    """Under one rule set. It ends at the first problem."""

    def __init__(self, config: RunConfig, findings: Findings, seconds: float, debug: bool) -> None:
        self._config, self._findings, self._seconds, self._debug = config, findings, seconds, debug
        self._trials: list[Trial] = []

    def run(self, notify: Callable[[str], object], *, repeats: bool, elsewhere: bool) -> Problem | None:
        with closing(TrialRunner(self._config, None if self._debug else choose_start_method())) as runner:
            if not (problem := self._load(runner)):
                notify(f"Playing under {self._config.rules}")
                problem = self._play(runner)
            if repeats and not problem:
                problem = self._repeat(runner, self._trials, "in the same process", _SAME_PROCESS)
        if elsewhere and not problem and not self._debug:
            # Spawned, because a fork has the same string hashes. Backwards, so that a match now precedes its mirror.
            with closing(TrialRunner(self._config, "spawn")) as runner:
                problem = self._load(runner)
                problem = problem or self._repeat(runner, self._trials[::-1], "in a new process", _NEW_PROCESS)
        if problem and runner.printed and problem.reason != CANNOT_LOAD and PRINTED not in problem.detail:
            return dataclasses.replace(problem, detail=f"{problem.detail}\nIt printed last:\n{runner.printed}")
        return problem

    def _load(self, runner: TrialRunner) -> Problem | None:
        failure = runner.load()
        if failure and failure.detail.startswith(BAD_PARAMETER):
            raise InputError(failure.detail)
        if not failure:
            return None
        return Problem(CANNOT_LOAD, "", failure.detail.removeprefix(f"cannot load {self._findings.player}: "))

    def _play(self, runner: TrialRunner) -> Problem | None:
        findings = self._findings
        for index in self._in_time(self._config.matches):
            trial = runner.play(index)
            self._trials.append(trial)
            findings.matches += 1
            findings.decisions.update(each.observation.phase for each in trial.decisions)
            findings.timed_decisions += trial.timed_decisions
            findings.nanoseconds += trial.nanoseconds
            if trial.forfeit:
                return self._forfeited(trial)
        return None

    def _repeat(self, runner: TrialRunner, trials: Sequence[Trial], how: str, advice: str) -> Problem | None:
        for index in self._in_time(len(trials)):
            again = runner.play(trials[index].index)
            self._findings.repeated += 1
            if again.forfeit:
                return self._forfeited(again)
            for first, second in zip(trials[index].decisions, again.decisions, strict=False):
                if first.action != second.action:
                    choices = f"It chose '{first.action}', and '{second.action}' when the match was repeated {how}."
                    return Problem("not reproducible", self._place(again), f"{choices}\n{advice}\n{first.observation}")
        return None

    def _in_time(self, count: int) -> Iterator[int]:
        """The numbers below `count`: the first two, and then as many as there is time for."""
        deadline = time.monotonic() + self._seconds
        for number in range(count):
            if number >= 2 and time.monotonic() > deadline:
                return
            yield number

    def _forfeited(self, trial: Trial) -> Problem:
        assert trial.forfeit
        detail, last = trial.forfeit.detail, trial.record.rounds[-1]
        # A process that dies takes the moves with it, which leaves a match that looks unplayed.
        is_known = bool(last.history) or len(trial.record.rounds) > 1
        if is_known and not last.is_over and last.player == trial.forfeit.seat:
            detail += f"\n{last.observe()}"
        return Problem(trial.forfeit.reason, self._place(trial), detail)

    def _place(self, trial: Trial) -> str:
        return f"match {trial.index + 1} under {self._config.rules}"
