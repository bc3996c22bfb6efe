"""What a tuning tunes, and with how many matches. It is part of a run's configuration."""

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass

from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.strategies.players.syntax import split_command
from koikoi.tournament.tuning.parameters import Choice, Number, Values

_FALLBACK_SHARES = 1, 0.9, 0.75, 0.6, 0.4, 0.2


@dataclass(frozen=True, kw_only=True)
class TuningPlan:
    """Each of the `trials` plays two sets of values for `pairs` pairs: against each other, or each against a third."""

    parameters: tuple[Number | Choice, ...]
    template: str
    """The player as it is typed, with {NAME} for each value."""
    budget: int
    """All the matches: those of the trials, and those that measure the gain."""
    trials: int
    pairs: int
    has_opponent: bool
    # SPSA's constants are stored, so that a tuning resumes as it began. Each falls from its first value to its second.
    widths: tuple[float, float] = (0.35, 0.15)
    """How far a value that is tried lies from the centre, as a share of the range."""
    rates: tuple[float, float] = (0.04, 0.005)
    """How far a typical result moves the centre."""
    result: tuple[tuple[str, str], ...] = ()
    """The tuned values, once the trials are over."""

    @property
    def starts(self) -> Values:
        """The untuned values."""
        return {each.name: each.start for each in self.parameters}

    @property
    def matches_per_trial(self) -> int:
        return 2 * self.pairs * (1 + self.has_opponent)

    @property
    def matches(self) -> int:
        return self.trials * self.matches_per_trial

    def fallbacks(self, values: Values) -> Iterator[Values]:
        """`values`, and what to try in turn if the player refuses them: others, ever nearer to the untuned ones."""
        numbers = [each for each in self.parameters if isinstance(each, Number)]
        for share in _FALLBACK_SHARES:
            nearer = {each.name: each.nearer_start(values[each.name], share) for each in numbers}
            yield values if share == 1 else values | nearer
            if len(numbers) < len(values):  # it may be a choice that is refused
                yield self.starts | nearer

    def text(self, values: Values) -> str:
        """The player with these values, as it is typed."""
        return _fill(self.template, values)

    def apply(self, values: Values, spec: PlayerSpec) -> PlayerSpec:
        """`spec`, which may be a run's copy of the player, with these values."""
        if spec.form != Form.COMMAND:
            kept = [each for each in spec.parameters if plain_name(each[0]) not in map(plain_name, values)]
            return dataclasses.replace(spec, text=self.text(values), parameters=(*kept, *values.items()))
        words = zip(split_command(self.template.partition(":")[2]), spec.command, strict=True)
        command = tuple(word if (filled := _fill(typed, values)) == typed else filled for typed, word in words)
        return dataclasses.replace(spec, text=self.text(values), command=command)


def plain_name(name: str) -> str:
    """A parameter may be typed in any case, and with dashes."""
    return name.lower().replace("-", "_")


def _fill(template: str, values: Values) -> str:
    """Other braces stay as they are."""
    return re.sub(r"\{([\w-]+)\}", lambda found: values.get(found[1], found[0]), template)
