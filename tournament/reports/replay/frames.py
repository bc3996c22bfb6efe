"""A match as the frames that a viewer steps through."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from koikoi.engine.actions import Action
from koikoi.engine.cards import Cards, cards_of
from koikoi.engine.observation import Observation
from koikoi.engine.public_facts import Event, Outcome
from koikoi.engine.round import Round
from koikoi.engine.text import printable
from koikoi.engine.yaku import listed_yaku
from koikoi.tournament.reports.replay.snapshot import Snapshot
from koikoi.tournament.reports.replay.words import event_words, outcome_words
from koikoi.tournament.store.records.record import MatchRecord

_LEAST_MISTAKE = 0.005  # of the chance to win
_MOST_MISTAKES = 9  # the terminal viewer has a digit for each


class Candidate(NamedTuple):
    action: Action
    chance: float


class Annotation(NamedTuple):
    """The chance to win after each legal action of one decision."""

    round: int
    """The round's index in the match, from 0."""
    event: int
    """The index in `Round.history` of the action that was taken."""
    chances: Mapping[Action, float]
    """The deciding player's chance to win the match after each legal action, from 0 to 1."""

    def ranked(self, made: Action | None) -> tuple[Candidate, ...]:
        """Best first. The move that was made wins a tie."""
        candidates = (Candidate(action, float(chance)) for action, chance in self.chances.items())
        return tuple(sorted(candidates, key=lambda candidate: (-candidate.chance, candidate.action is not made)))


class MatchNote(NamedTuple):
    """A player's note, or a line that it printed, with its place in the match. `round` and `turn` count from 1."""

    seat: int
    round: int | None
    """None while the player was being loaded."""
    turn: int | None
    """None outside a decision."""
    event: int
    """The length of the round's history at the time."""
    text: str
    values: Mapping[str, float | None]
    printed: bool


class Frame(NamedTuple):
    """An event, shown on the snapshot just before it; or the end of a round or of the match."""

    round: int
    """From 0."""
    where: str
    snapshot: Snapshot
    seat: int | None
    """The subject of `text`; None if that is a whole sentence."""
    text: str
    event: Event | None = None
    turn: int | None = None
    """From 1."""
    observation: Observation | None = None
    """What the player to move knew, at a decision."""
    candidates: tuple[Candidate, ...] = ()
    """Best first. Empty without an annotation."""
    luck: tuple[float, ...] = ()
    """By seat, at the end of a round or of the match: what its hands and draws added to its chance to win."""
    notes: tuple[MatchNote, ...] = ()

    @property
    def marked(self) -> Cards:
        """The card that moves, and what it takes."""
        if self.event is None or self.event.card is None:
            return Cards()
        return cards_of(self.event.captured.bits | 1 << self.event.card.index)

    @property
    def made(self) -> Candidate | None:
        return next((each for each in self.candidates if self.event and each.action is self.event.action), None)

    @property
    def loss(self) -> float:
        """The chance to win that the move gave up."""
        return self.candidates[0].chance - made.chance if self.candidates and (made := self.made) else 0.0

    @property
    def is_mistake(self) -> bool:
        return self.loss >= _LEAST_MISTAKE


class Replay:
    """The last of the `frames` tells the match's result. `starts` and `mistakes` are indices into them."""

    def __init__(
        self,
        record: MatchRecord,
        annotations: Iterable[Annotation] = (),
        notes: Iterable[MatchNote] = (),
        *,
        luck: bool = False,
    ) -> None:
        self.names, self.rules = (printable(record.names[0]), printable(record.names[1])), record.rules
        self.number, self.score = record.number, record.score
        self.outcomes: list[Outcome | None] = [played.outcome for played in record.rounds]
        self.frames: list[Frame] = []
        self.starts: list[int] = []
        annotated = {(each.round, each.event): each for each in annotations}
        for index, played in enumerate(record.rounds):
            self.starts.append(len(self.frames))
            self.frames += round_frames(played, index, annotated)
        self.frames.append(_result_frame(record))
        if luck and record.rounds:
            self._add_luck(record)
        for index, own in groupby(notes, self._index_of):
            self.frames[index] = self.frames[index]._replace(notes=(*self.frames[index].notes, *own))
        mistakes = (index for index, frame in enumerate(self.frames) if frame.is_mistake)
        self.mistakes = sorted(mistakes, key=lambda index: -self.frames[index].loss)[:_MOST_MISTAKES]

    def _add_luck(self, record: MatchRecord) -> None:
        from koikoi.strategies.network.luck_meter import LuckMeter  # most reports need no network

        by_round = LuckMeter(record.rules).of_rounds(record.rounds)["by_seat"]
        ends = [index for index, frame in enumerate(self.frames) if not frame.event]
        for index, luck in zip(ends, [*by_round[: len(ends) - 1], by_round.sum(axis=0)], strict=True):
            self.frames[index] = self.frames[index]._replace(luck=tuple(luck.tolist()))

    def _index_of(self, note: MatchNote) -> int:
        last = len(self.frames) - 1
        if note.round is None:
            return 0
        return min(self.starts[note.round - 1] + note.event, last) if note.round <= len(self.starts) else last

    def next_round(self, index: int) -> int:
        return next((start for start in self.starts if start > index), len(self.frames) - 1)

    def previous_round(self, index: int) -> int:
        """The start of the round that the frame before `index` is in."""
        return max((start for start in self.starts if start < index), default=0)


def round_frames(played: Round, index: int, annotated: Mapping[tuple[int, int], Annotation]) -> Iterator[Frame]:
    """The frames of the round with this index, as far as it has been played."""
    position, history = played.rewound(), played.history
    title = f"Round {index + 1} of {played.rules.months}"
    for number, event in enumerate(history):
        obs = position.observe() if event.action else None
        if event.action:
            snapshot, turn = Snapshot.of(position), position.turn + 1
            position.apply(event.action)
        elif event.card:  # a draw, which always follows an action
            snapshot = snapshot.drawing(history[number - 1], event.card)
        ranked = annotated[index, number].ranked(event.action) if (index, number) in annotated else ()
        text = event_words(event)
        if event.action and event.action.kind in ("stop", "koikoi"):
            text += f" on {listed_yaku(snapshot.yaku[event.seat])}"
        yield Frame(index, f"{title}, turn {turn}", snapshot, event.seat, text, event, turn, obs, ranked)
    if outcome := played.outcome:
        yield Frame(index, f"{title}, result", Snapshot.of(played), outcome.winner, outcome_words(played))


def _result_frame(record: MatchRecord) -> Frame:
    snapshot = Snapshot.of(record.rounds[-1]) if record.rounds else Snapshot.before_the_deal(record.score)
    frame = Frame(max(len(record.rounds) - 1, 0), "End of the match", snapshot, None, "")
    if snapshot.player is not None:  # it broke off at a decision
        frame = frame._replace(observation=record.observation())
    high, low = sorted(record.score, reverse=True)
    if record.forfeit:
        reason = printable(record.forfeit.reason).rstrip(".")
        return frame._replace(seat=record.forfeit.seat, text=f"forfeits the match: {reason}")
    if not record.finished:
        return frame._replace(where="End of the record", text="The match is unfinished")
    if record.winner is None:
        return frame._replace(text=f"The match is drawn, {high} to {low}")
    return frame._replace(seat=record.winner, text=f"wins the match, {high} to {low}")
