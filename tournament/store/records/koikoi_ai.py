"""The records of KoiKoi-AI (github.com/guansanghai/KoiKoi-AI): a match to a file, under `koikoi-japan`."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct, convert, field

from koikoi.engine.actions import Action, Phase
from koikoi.engine.cards import Card, Cards
from koikoi.engine.errors import InputError
from koikoi.engine.public_facts import Event
from koikoi.engine.rules import Rules
from koikoi.tournament.store.records.rebuilding import Rebuilder
from koikoi.tournament.store.records.record import MatchRecord

_CHOICES = {True: "koikoi", False: "stop", None: None}

_Card = tuple[Annotated[int, Meta(ge=1, le=12)], Literal[1, 2, 3, 4]]  # its month, and its place in the month
_Part = TypeVar("_Part")


class _Info(Struct, rename="camel"):
    player1_name: str
    player2_name: str
    player1_init_pts: int
    player2_init_pts: int
    num_round: int


class _Result(Struct, rename="camel"):
    is_over: bool
    game_winner: int | None = None
    player1_end_pts: int | None = None
    player2_end_pts: int | None = None


class _Basic(Struct, rename="camel", kw_only=True):
    dealer: Literal[1, 2] = field(name="Dealer")
    init_hand1: list[_Card]
    init_hand2: list[_Card]
    init_board: list[_Card]
    init_pile: list[_Card]
    round_winner: int | None = None
    player1_round_pts: int | None = None
    player2_round_pts: int | None = None


class _Turn(Struct, rename="camel"):
    player_in_turn: Literal[1, 2]
    discard_card: _Card
    collect_card: list[_Card]
    draw_card: _Card
    collect_card2: list[_Card]
    is_koi_koi: bool | None = None


class KoiKoiAiFile(Struct):
    info: _Info
    result: _Result
    record: dict[str, Any]

    @property
    def players(self) -> tuple[str, str]:
        return self.info.player1_name, self.info.player2_name

    def count_rounds(self) -> int:
        return sum(basic.round_winner is not None for basic, _ in self._rounds())

    def rebuild(self, number: int) -> MatchRecord:
        info, result = self.info, self.result
        rules = Rules.preset("koikoi-japan").replace(months=info.num_round, start_points=info.player1_init_pts)
        rebuilder = Rebuilder(rules, (info.player1_init_pts, info.player2_init_pts))
        for basic, parts in self._rounds():
            _rebuild_round(rebuilder, basic, _numbered(parts, "turn", _Turn))
        record = rebuilder.close_match(names=self.players, number=number)
        rebuilder.expect("whether the match is finished", result.is_over, record.finished)
        if record.finished:
            rebuilder.expect("the score", (result.player1_end_pts, result.player2_end_pts), record.score)
            rebuilder.expect("the winner", result.game_winner, _player(record.winner))
        return record

    def _rounds(self) -> list[tuple[_Basic, dict[str, Any]]]:
        return [(convert(each.get("basic"), _Basic), each) for each in _numbered(self.record, "round", dict)]


def _numbered(parts: dict[str, Any], prefix: str, kind: type[_Part]) -> list[_Part]:
    """The parts `round1`, `round2` ..., in that order whatever the file's."""
    names = [f"{prefix}{number + 1}" for number in range(sum(key.startswith(prefix) for key in parts))]
    if missing := [name for name in names if name not in parts]:
        raise InputError(f"{missing[0]!r} is missing")
    return [convert(parts[name], kind) for name in names]


def _rebuild_round(rebuilder: Rebuilder, basic: _Basic, turns: Iterable[_Turn]) -> None:
    hands = _cards(basic.init_hand1), _cards(basic.init_hand2)
    rebuilder.deal(basic.dealer - 1, hands, _cards(basic.init_board), _cards(basic.init_pile)[::-1])
    for number, turn in enumerate(turns, 1):
        rebuilder.turn = number
        _rebuild_turn(rebuilder, turn)
    # The file has what passed between the players, and we have what each won.
    first, second = points = basic.player1_round_pts, basic.player2_round_pts
    rebuilder.close_round(None if basic.round_winner is None else (max(first or 0, 0), max(second or 0, 0)))
    if outcome := rebuilder.round.outcome:
        lead = outcome.points[0] - outcome.points[1]
        rebuilder.expect("the points", points, (lead, -lead))
        rebuilder.expect("the winner", basic.round_winner, _player(outcome.winner))


def _rebuild_turn(rebuilder: Rebuilder, turn: _Turn) -> None:
    played = rebuilder.round
    if played.is_over:
        raise rebuilder.mismatch("the round is over before this turn")
    rebuilder.expect("the player in turn", turn.player_in_turn, played.player + 1)
    taken, drawn_taken = (Cards(set(_cards(each))) for each in (turn.collect_card, turn.collect_card2))
    discarded, drawn = _cards([turn.discard_card, turn.draw_card])
    rebuilder.apply(Action(f"play {discarded}"))
    _pick(rebuilder, Phase.PICK_FOR_PLAYED, taken)
    _pick(rebuilder, Phase.PICK_FOR_DRAWN, drawn_taken)
    from_hand, from_stock = _last_turn(played.history)
    rebuilder.expect("the played card's capture", taken, _captured(from_hand))
    rebuilder.expect("the card drawn", drawn, from_stock[0].card)
    rebuilder.expect("the drawn card's capture", drawn_taken, _captured(from_stock))
    _stop_or_call(rebuilder, _CHOICES[turn.is_koi_koi])


def _pick(rebuilder: Rebuilder, phase: Phase, taken: Cards) -> None:
    """A pick is not recorded, but shows in what was captured."""
    if rebuilder.round.phase == phase:
        legal = rebuilder.round.legal_actions
        rebuilder.apply(next((action for action in legal if action.card in taken), legal[0]))


def _stop_or_call(rebuilder: Rebuilder, choice: str | None) -> None:
    outcome = rebuilder.round.outcome
    if rebuilder.round.phase != Phase.STOP_OR_CALL:
        rebuilder.expect("the call", choice, "stop" if outcome and outcome.ending == "stopped" else None)
    elif choice:
        rebuilder.apply(Action(choice))
    else:
        raise rebuilder.mismatch("the player must stop or call koi-koi, and the record has neither")


def _last_turn(history: Sequence[Event]) -> tuple[Sequence[Event], Sequence[Event]]:
    """Its events up to the draw, and from the draw on."""
    kinds = [event.action.kind if event.action else "draw" for event in reversed(history)]
    play, draw = (len(history) - 1 - kinds.index(kind) for kind in ("play", "draw"))
    return history[play:draw], history[draw:]


def _captured(events: Iterable[Event]) -> Cards:
    return Cards(card for event in events for card in event.captured)


def _player(seat: int | None) -> int:
    return 0 if seat is None else seat + 1


def _cards(written: Iterable[_Card]) -> list[Card]:
    return [Card(f"{month}{'abcd'[place - 1]}") for month, place in written]
