"""Plays a player through every kind of decision, and then through the same matches again."""

import dataclasses
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from koikoi.engine.errors import InputError
from koikoi.engine.rules import PRESETS, Rules
from koikoi.strategies.players import PlayerLike
from koikoi.strategies.players.loading import BAD_PARAMETER
from koikoi.tournament.analysis.checking.findings import Findings, Problem
from koikoi.tournament.analysis.checking.sparring import Bout, Sparring
from koikoi.tournament.config.options import RunOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.hosting.failures import CANNOT_LOAD, TIMEOUT
from koikoi.tournament.hosting.processes import choose_start_method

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


def check_player(player: PlayerLike, options: RunOptions, *, debug: bool, notify: Callable[[str], object]) -> Findings:
    """`options` give the limits, the seed, the first rule set and the matches for each. `debug` plays in-process."""
    matches = MATCHES if options.matches is None else options.matches
    base = dataclasses.replace(options, players=[player, _OPPONENT], matches=matches).describe(notify)
    findings = Findings(base.names[0], None if debug else base.move_time)
    seconds = SECONDS if options.matches is None else math.inf
    for rules in dict.fromkeys([base.rules, *PRESETS.values(), _HOUSE_RULES]):
        notify(f"Playing under {rules}")
        examination = _Examination(dataclasses.replace(base, rules=rules), findings, seconds, debug)
        examination.run(repeats=rules in (base.rules, _HOUSE_RULES), elsewhere=rules == base.rules)
        if any(problem.reason in (CANNOT_LOAD, TIMEOUT) for problem in findings.problems):
            break  # it would only make us wait again
    return findings


class _Examination:
    """Under one rule set. It ends at the first problem."""

    def __init__(self, config: RunConfig, findings: Findings, seconds: float, debug: bool) -> None:
        self._config, self._findings, self._seconds, self._debug = config, findings, seconds, debug
        self._bouts: list[Bout] = []

    def run(self, *, repeats: bool, elsewhere: bool) -> None:
        with closing(Sparring(self._config, None if self._debug else choose_start_method())) as sparring:
            problem = self._load(sparring) or self._play(sparring)
            if repeats and not problem:
                problem = self._repeat(sparring, self._bouts, "in the same process", _SAME_PROCESS)
        if elsewhere and not problem and not self._debug:
            # Spawned, because a fork has the same string hashes. Backwards, so that a match now precedes its mirror.
            with closing(Sparring(self._config, "spawn")) as sparring:
                problem = self._load(sparring)
                problem = problem or self._repeat(sparring, self._bouts[::-1], "in a new process", _NEW_PROCESS)
        if problem:
            self._report(problem, sparring.printed)

    def _load(self, sparring: Sparring) -> Problem | None:
        failure = sparring.load()
        if failure and failure.detail.startswith(BAD_PARAMETER):
            raise InputError(failure.detail)
        if not failure:
            return None
        return Problem(CANNOT_LOAD, "", failure.detail.removeprefix(f"cannot load {self._findings.player}: "))

    def _play(self, sparring: Sparring) -> Problem | None:
        findings = self._findings
        for index in self._in_time(self._config.matches):
            bout = sparring.play(index)
            self._bouts.append(bout)
            findings.matches += 1
            findings.decisions.update(each.observation.phase for each in bout.decisions)
            findings.timed_decisions += bout.timed_decisions
            findings.nanoseconds += bout.nanoseconds
            if bout.forfeit:
                return self._forfeited(bout)
        return None

    def _repeat(self, sparring: Sparring, bouts: Sequence[Bout], how: str, advice: str) -> Problem | None:
        for index in self._in_time(len(bouts)):
            again = sparring.play(bouts[index].index)
            self._findings.repeated += 1
            if again.forfeit:
                return self._forfeited(again)
            for first, second in zip(bouts[index].decisions, again.decisions, strict=False):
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

    def _forfeited(self, bout: Bout) -> Problem:
        assert bout.forfeit
        detail, last = bout.forfeit.detail, bout.record.rounds[-1]
        # A process that dies takes the moves with it, which leaves a match that looks unplayed.
        is_known = bool(last.history) or len(bout.record.rounds) > 1
        if is_known and not last.is_over and last.player == bout.forfeit.seat:
            detail += f"\n{last.observe()}"
        return Problem(bout.forfeit.reason, self._place(bout), detail)

    def _place(self, bout: Bout) -> str:
        return f"match {bout.index + 1} under {self._config.rules}"

    def _report(self, problem: Problem, printed: str) -> None:
        if problem.reason in (each.reason for each in self._findings.problems):
            return
        if printed and problem.reason != CANNOT_LOAD:
            problem = dataclasses.replace(problem, detail=f"{problem.detail}\nIt printed last:\n{printed}")
        self._findings.problems.append(problem)
