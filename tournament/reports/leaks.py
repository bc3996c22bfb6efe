"""The figures of a player's leaks. A loss is of the chance to win the match, from 0 to 1. Intervals are 95 %."""

import json
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from koikoi.engine.actions import Action
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import load_rules
from koikoi.engine.text import command_line, printable
from koikoi.tournament.reports.replay.frames import Annotation
from koikoi.tournament.store.records import Decision, MatchRecord

_ABOUT_AS_GOOD = 0.02  # of the chance to win; the analyser's own errors are of this size
_LEAKS_WITH_EXAMPLES, _BAR_CELLS = 3, 20


@dataclass(frozen=True)
class Loss:
    """Over the `decisions` at which the analyser prefers another action. A few matches give no interval."""

    decisions: int
    loss_per_match: float
    loss_low: float | None
    loss_high: float | None

    @property
    def margin(self) -> float | None:
        return None if self.loss_high is None else self.loss_high - self.loss_per_match

    @property
    def is_clear(self) -> bool:
        """Whether it stands out from the noise, as far as can be told."""
        return self.loss_per_match > (self.margin or 0)

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Loss.__dataclass_fields__}


@dataclass(frozen=True, kw_only=True)
class Example:
    """A costly decision. `step` counts the decisions within its turn, from 1."""

    source: str
    in_run: bool
    record: MatchRecord
    decision: Decision
    step: int
    annotation: Annotation

    @property
    def place(self) -> str:
        return f"match {self.record.number}, round {self.decision.round}, turn {self.decision.turn}"

    @property
    def best(self) -> Action:
        return self.annotation.ranked(self.decision.action)[0].action

    @property
    def loss(self) -> float:
        return self.annotation.chances[self.best] - self.annotation.chances[self.decision.action]

    @property
    def acceptable(self) -> list[Action]:
        """The actions that are about as good as the best, from that one down."""
        least = self.annotation.chances[self.best] - min(_ABOUT_AS_GOOD, self.loss / 2)
        return [action for action, chance in self.annotation.ranked(self.decision.action) if chance >= least]

    @property
    def test(self) -> str:
        """Python to paste into a test that has `koikoi` and a `bot`. It needs no file."""
        rules, arguments = self.record.rules, f'"{self.decision.observation.to_text()}"'
        if rules != load_rules(rules.nearest_preset(), months=rules.months):  # a position names only a preset
            arguments += f", koikoi.Rules(**{rules.changes_from(Rules())!r})"
        moves = json.dumps([str(action) for action in self.acceptable])
        return (
            f"obs = koikoi.Observation.from_text({arguments})\n"
            f"assert str(bot.act(obs)) in {moves}  # not {self.decision.action}"
        )

    @property
    def command(self) -> str | None:
        """The command that shows the bot's reasons there. None for a record file, which holds no bot."""
        place = "--match", self.record.number, "--round", self.decision.round, "--turn", self.decision.turn
        return command_line("rematch", self.source, *place) if self.in_run else None

    def to_json(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "match": self.record.number,
            "round": self.decision.round,
            "turn": self.decision.turn,
            "step": self.step,
            "action": str(self.decision.action),
            "best": str(self.best),
            "position": self.decision.observation.to_text(),
            "loss": self.loss,
            "test": self.test,
        }


@dataclass(frozen=True)
class Leak(Loss):
    kind: str
    examples: tuple[Example, ...]

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, **super().to_json(), "examples": [each.to_json() for each in self.examples]}


@dataclass(frozen=True, repr=False)
class Leaks(Loss):
    """Where a player gives up its chance to win, costliest first. `print` gives the report."""

    player: str
    matches: int
    matches_available: int
    sims: int
    leaks: tuple[Leak, ...]
    by_stage: dict[str, Loss]
    by_score: dict[str, Loss]
    warnings: tuple[str, ...]

    @property
    def tables(self) -> dict[str, Mapping[str, Loss]]:
        """The three breakdowns by their titles. Each sums to the whole loss."""
        by_kind = {leak.kind: leak for leak in self.leaks}
        return {"Leak": by_kind, "Stage of the round": self.by_stage, "Score before the round": self.by_score}

    @property
    def headline(self) -> str:
        interval = f" (95% interval: {self.loss_low:z.1%} to {self.loss_high:z.1%})" if self.margin is not None else ""
        if not self.is_clear:
            return f"{self.player} gives up nothing that the analyser can tell from noise{interval}."
        return f"{self.player} gives up {self.loss_per_match:z.1%} of a win in an average match{interval}."

    @property
    def basis(self) -> str:
        matches = f"all {self.matches:,} of its matches" if self.matches > 1 else "one match"
        if self.matches < self.matches_available:
            matches = (
                f"a sample of {self.matches:,} of its {self.matches_available:,} matches (--matches sets the size)"
            )
        return f"From {matches}, against the choices of champion:sims={self.sims}."

    def to_json(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return {
            **{name: getattr(self, name) for name in ("player", "matches", "matches_available", "sims")},
            **super().to_json(),
            "leaks": [leak.to_json() for leak in self.leaks],
            "by_stage": {stage: loss.to_json() for stage, loss in self.by_stage.items()},
            "by_score": {score: loss.to_json() for score, loss in self.by_score.items()},
            "warnings": list(self.warnings),
        }

    def __repr__(self) -> str:
        lines = [line for text in (self.headline, self.basis, *self.warnings) for line in textwrap.wrap(text, 80)]
        lines += [line for title, losses in self.tables.items() if losses for line in _table_lines(title, losses)]
        if shown := [leak for leak in self.leaks if leak.is_clear and leak.examples][:_LEAKS_WITH_EXAMPLES]:
            lines += [line for leak in shown for line in _example_lines(leak)]
            lines += ["", "--html FILE links every leak's positions to a replay; --json has a test for each."]
        return "\n".join(printable(line.rstrip()) for line in lines)


def _table_lines(title: str, losses: Mapping[str, Loss]) -> Iterator[str]:
    yield from ("", f"{title:<36}Decisions  A match   +/-")
    whole = sum(max(loss.loss_per_match, 0) for loss in losses.values())
    for name, loss in losses.items():
        margin = "" if loss.margin is None else f"{100 * loss.margin:.1f}"
        bar = "#" * round(_BAR_CELLS * loss.loss_per_match / whole) if loss.is_clear else ""
        yield f"{name:<36}{loss.decisions:>9,}{loss.loss_per_match:>z9.1%}{margin:>6}  {bar}"


def _example_lines(leak: Leak) -> Iterator[str]:
    yield from ("", f"Where it {leak.kind}:")
    for each in leak.examples:
        source = f" of {each.source}" * (len({other.source for other in leak.examples}) > 1)
        yield f"  {-each.loss:6.1%}  {each.place}{source}: {each.decision.action}; best {each.best}"
    if command := leak.examples[0].command:
        yield from ("  Its reasons for the first:", f"    {command}")
    yield from ("  The first as a test:", *(f"    {line}" for line in leak.examples[0].test.splitlines()))
