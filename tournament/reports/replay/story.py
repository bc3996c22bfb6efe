"""A match as a list of steps."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from koikoi.engine.actions import Action
from koikoi.engine.cards import Cards, cards_of
from koikoi.engine.errors import InputError
from koikoi.engine.public_facts import Event, Outcome
from koikoi.engine.round import Round
from koikoi.engine.text import printable
from koikoi.tournament.reports.replay.annotations import Annotation
from koikoi.tournament.reports.replay.scene import Scene
from koikoi.tournament.reports.replay.words import event_words, outcome_words, yaku_words
from koikoi.tournament.store.records.record import MatchRecord

_LEAST_MISTAKE = 0.005  # of the chance to win
_MOST_MISTAKES = 9  # the terminal viewer has a digit for each


class Choice(NamedTuple):
    action: Action
    chance: float


class Step(NamedTuple):
    """An event, shown on the scene just before it; or the end of a round or of the match."""

    round: int
    """From 0."""
    where: str
    scene: Scene
    seat: int | None
    """The subject of `text`; None if that is a whole sentence."""
    text: str
    event: Event | None = None
    turn: int | None = None
    """From 1."""
    choices: tuple[Choice, ...] = ()
    """Best first. Empty without an annotation."""
    luck: tuple[float, ...] = ()
    """By seat, at the end of a round or of the match: what its hands and draws added to its chance to win."""

    @property
    def marked(self) -> Cards:
        """The card that moves, and what it takes."""
        if self.event is None or self.event.card is None:
            return Cards()
        return cards_of(self.event.captured.bits | 1 << self.event.card.index)

    @property
    def made(self) -> Choice | None:
        return next((each for each in self.choices if self.event and each.action is self.event.action), None)

    @property
    def loss(self) -> float:
        """The chance to win that the move gave up."""
        return self.choices[0].chance - made.chance if self.choices and (made := self.made) else 0.0

    @property
    def is_mistake(self) -> bool:
        return self.loss >= _LEAST_MISTAKE


class Story:
    """The last of the `steps` tells the match's result. `starts` and `mistakes` are indices into them."""

    def __init__(
        self, record: MatchRecord, annotations: Iterable[Annotation] | None = None, *, luck: bool = False
    ) -> None:
        self.names, self.rules = (printable(record.names[0]), printable(record.names[1])), record.rules
        self.number, self.score = record.number, record.score
        self.outcomes: list[Outcome | None] = [played.outcome for played in record.rounds]
        self.steps: list[Step] = []
        self.starts: list[int] = []
        chances = _checked_chances(record, annotations or ())
        for index, played in enumerate(record.rounds):
            self.starts.append(len(self.steps))
            self.steps += _round_steps(played, index, chances)
        self.steps.append(_result_step(record))
        if luck and record.rounds:
            self._add_luck(record)
        mistakes = (index for index, step in enumerate(self.steps) if step.is_mistake)
        self.mistakes = sorted(mistakes, key=lambda index: -self.steps[index].loss)[:_MOST_MISTAKES]

    def _add_luck(self, record: MatchRecord) -> None:
        from koikoi.strategies.network.luck import LuckMeter  # most reports need no network

        by_round = LuckMeter(record.rules).of_rounds(record.rounds)["by_seat"]
        *rounds, result = self.steps
        self.steps = [
            step if step.event else step._replace(luck=tuple(by_round[step.round].tolist())) for step in rounds
        ]
        self.steps.append(result._replace(luck=tuple(by_round.sum(axis=0).tolist())))

    def next_round(self, index: int) -> int:
        return next((start for start in self.starts if start > index), len(self.steps) - 1)

    def previous_round(self, index: int) -> int:
        """The start of the round that the step before `index` is in."""
        return max((start for start in self.starts if start < index), default=0)


_Chances = dict[tuple[int, int], Mapping[Action, float]]


def _checked_chances(record: MatchRecord, annotations: Iterable[Annotation]) -> _Chances:
    chances = {(each.round, each.event): each.chances for each in annotations}
    histories = [played.history for played in record.rounds] if chances else []
    for (index, number), values in chances.items():
        exists = 0 <= index < len(histories) and 0 <= number < len(histories[index])
        if not exists or histories[index][number].action not in values:
            raise InputError(f"the annotation of round {index}, event {number} fits no decision of this match")
        if not all(0 <= chance <= 1 for chance in values.values()):
            raise InputError(f"the annotation of round {index}, event {number} has a chance that is not from 0 to 1")
    return chances


def _round_steps(played: Round, index: int, chances: _Chances) -> Iterator[Step]:
    position, history = played.rewound(), played.history
    title = f"Round {index + 1} of {played.rules.months}"
    for number, event in enumerate(history):
        if event.action:
            scene, turn = Scene.of(position), position.turn + 1
            position.apply(event.action)
        elif event.card:  # a draw, which always follows an action
            scene = scene.drawing(history[number - 1], event.card)
        ranked = _ranked(chances[index, number], event.action) if (index, number) in chances else ()
        text = event_words(event)
        if event.action and event.action.kind in ("stop", "koikoi"):
            text += f" on {yaku_words(scene.yaku[event.seat])}"
        yield Step(index, f"{title}, turn {turn}", scene, event.seat, text, event, turn, ranked)
    if outcome := played.outcome:
        yield Step(index, f"{title}, result", Scene.of(played), outcome.winner, outcome_words(outcome))


def _ranked(chances: Mapping[Action, float], made: Action | None) -> tuple[Choice, ...]:
    choices = (Choice(action, float(chance)) for action, chance in chances.items())
    return tuple(sorted(choices, key=lambda choice: (-choice.chance, choice.action is not made)))


def _result_step(record: MatchRecord) -> Step:
    scene = Scene.of(record.rounds[-1]) if record.rounds else Scene.before_the_deal(record.score)
    step = Step(max(len(record.rounds) - 1, 0), "End of the match", scene, None, "")
    high, low = sorted(record.score, reverse=True)
    if record.forfeit:
        reason = printable(record.forfeit.reason).rstrip(".")
        return step._replace(seat=record.forfeit.seat, text=f"forfeits the match: {reason}")
    if not record.finished:
        return step._replace(where="End of the record", text="The match is unfinished")
    if record.winner is None:
        return step._replace(text=f"The match is drawn, {high} to {low}")
    return step._replace(seat=record.winner, text=f"wins the match, {high} to {low}")
