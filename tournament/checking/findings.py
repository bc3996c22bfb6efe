"""What a check found."""

import dataclasses
import textwrap
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from koikoi.engine.actions import Phase
from koikoi.engine.core.style import Style
from koikoi.engine.rules import Rules
from koikoi.tournament.store.records import Decision

DECISIONS = tuple(phase for phase in Phase if phase != Phase.OVER)

_SLOW_SHARE = 0.25  # of the move limit: a busy machine can easily be four times slower


@dataclass(frozen=True)
class Problem:
    reason: str
    where: str
    detail: str

    def __str__(self) -> str:
        where = f" ({self.where})" if self.where else ""
        return f"Problem: {self.reason}{where}\n{textwrap.indent(self.detail, '    ')}"


@dataclass
class Findings:
    player: str
    move_time: float | None
    problems: list[Problem] = field(default_factory=list)
    decisions: Counter[Phase] = field(default_factory=Counter)
    matches: int = 0
    repeated: int = 0
    timed_decisions: int = 0
    nanoseconds: int = 0
    near_ties: int = 0
    """The few matches of a batched player that went otherwise in a batch."""
    rule_sets: list[Rules] = field(default_factory=list)

    def add_match(self, decisions: Iterable[Decision], style: Style) -> None:
        self.matches += 1
        self.decisions.update(each.observation.phase for each in decisions)
        self.timed_decisions += int(style.timed_decisions)
        self.nanoseconds += int(style.nanoseconds)

    @property
    def passed(self) -> bool:
        return not self.problems

    @property
    def ms_per_decision(self) -> float | None:
        return self.nanoseconds / self.timed_decisions / 1e6 if self.timed_decisions else None

    @property
    def unmet(self) -> list[Phase]:
        """The kinds of decision that its rules have and it never met."""
        occurs = {
            Phase.KEEP_OR_LEAVE: any(rules.blind_match for rules in self.rule_sets),
            Phase.STOP_OR_CALL: any(rules.koikoi_limit for rules in self.rule_sets),
        }
        return [phase for phase in DECISIONS if occurs.get(phase, True) and not self.decisions[phase]]

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if self.passed and self.unmet:
            warnings.append(f"it never had to decide {' or '.join(self.unmet)}; try more --matches")
        if self.move_time and (self.ms_per_decision or 0) > 1000 * self.move_time * _SLOW_SHARE:
            warnings.append(f"it is slow for a limit of {self.move_time:g} s a move, and may forfeit on a busy machine")
        if self.near_ties:
            warnings.append(f"{self.near_ties} of its matches went otherwise in a batch, as near ties in rounding can")
        return warnings

    def to_json(self) -> dict[str, Any]:
        return {
            "player": self.player,
            "passed": self.passed,
            "matches": self.matches,
            "repeated": self.repeated,
            "decisions": {phase.value: self.decisions[phase] for phase in DECISIONS},
            "ms_per_decision": self.ms_per_decision,
            "problems": [dataclasses.asdict(problem) for problem in self.problems],
            "warnings": self.warnings,
        }

    def __str__(self) -> str:
        facts = []
        if self.ms_per_decision is not None:
            limit = f"; the limit is {self.move_time:g} s" if self.move_time else ""
            facts = [
                f"Matches    {self.matches:,}, and {self.repeated:,} repeats",
                f"Decisions  {', '.join(f'{self.decisions[phase]:,} {phase}' for phase in DECISIONS)}",
                f"Speed      {self.ms_per_decision:,.3f} ms a decision{limit}",
            ]
        warnings = [f"Warning: {warning}." for warning in self.warnings]
        verdict = f"{self.player} is {'fit' if self.passed else 'not fit'} to enter."
        return "\n\n".join(filter(None, ["\n".join(facts), *map(str, self.problems), *warnings, verdict]))
