"""The records of KoiKoi-AI (github.com/guansanghai/KoiKoi-AI): a match to a file, under `koikoi-japan`."""

from collections.abc import Iterable, Sequence
from typing import Any

from koikoi.engine.actions import Action, Phase
from koikoi.engine.cards import Card, Cards
from koikoi.engine.errors import InputError
from koikoi.engine.public_facts import Event
from koikoi.engine.rules import Rules
from koikoi.tournament.store.records.fields import Fields
from koikoi.tournament.store.records.rebuilding import Rebuilder
from koikoi.tournament.store.records.record import MatchRecord

_CHOICES = {True: "koikoi", False: "stop", None: None}


def count_rounds(document: Fields) -> int:
    rounds = _numbered(document.part("record"), "round")
    return sum(each.part("basic").optional("roundWinner", int) is not None for each in rounds)


def read_names(document: Fields) -> tuple[str, str]:
    info = document.part("info")
    return info.get("player1Name", str), info.get("player2Name", str)


def read(document: Fields, number: int) -> MatchRecord:
    info, result = document.part("info"), document.part("result")
    start = info.get("player1InitPts", int), info.get("player2InitPts", int)
    rules = Rules.preset("koikoi-japan").replace(months=info.get("numRound", int), start_points=start[0])
    rebuilder = Rebuilder(rules, start)
    for written in _numbered(document.part("record"), "round"):
        _rebuild_round(rebuilder, written)
    rebuilder.close_match()
    rounds, points = tuple(rebuilder.rounds), tuple(rebuilder.points)
    record = MatchRecord(names=read_names(document), rules=rules, rounds=rounds, points=points, number=number)
    rebuilder.expect("whether the match is finished", result.get("isOver", bool), record.finished)
    if record.finished:
        score = result.get("player1EndPts", int), result.get("player2EndPts", int)
        rebuilder.expect("the score", score, record.score)
        rebuilder.expect("the winner", result.get("gameWinner", int), _player(record.winner))
    return record


def _numbered(written: Fields, prefix: str) -> list[Fields]:
    """The parts `round1`, `round2` ..., in that order whatever the file's."""
    count = sum(key.startswith(prefix) for key in written.values)
    return [written.part(f"{prefix}{number}") for number in range(1, count + 1)]


def _rebuild_round(rebuilder: Rebuilder, written: Fields) -> None:
    basic = written.part("basic")
    hands = _cards(basic, "initHand1"), _cards(basic, "initHand2")
    rebuilder.deal(basic.seat("Dealer", 1), hands, _cards(basic, "initBoard"), _cards(basic, "initPile")[::-1])
    for number, turn in enumerate(_numbered(written, "turn"), 1):
        rebuilder.turn = number
        _rebuild_turn(rebuilder, turn)
    if (winner := basic.optional("roundWinner", int)) is None:
        rebuilder.close_round(None)
        return
    # The file has what passed between the players, and we have what each won.
    first, second = basic.get("player1RoundPts", int), basic.get("player2RoundPts", int)
    rebuilder.close_round((max(first, 0), max(second, 0)))
    if outcome := rebuilder.round.outcome:
        lead = outcome.points[0] - outcome.points[1]
        rebuilder.expect("the points", (first, second), (lead, -lead))
        rebuilder.expect("the winner", winner, _player(outcome.winner))


def _rebuild_turn(rebuilder: Rebuilder, turn: Fields) -> None:
    played = rebuilder.round
    if played.is_over:
        raise rebuilder.mismatch("the round is over before this turn")
    rebuilder.expect("the player in turn", turn.seat("playerInTurn", 1) + 1, played.player + 1)
    taken, drawn_taken = (Cards(set(_cards(turn, key))) for key in ("collectCard", "collectCard2"))
    rebuilder.apply(Action(f"play {_card(turn.get('discardCard', list))}"))
    _pick(rebuilder, Phase.PICK_FOR_PLAYED, taken)
    _pick(rebuilder, Phase.PICK_FOR_DRAWN, drawn_taken)
    from_hand, from_stock = _last_turn(played.history)
    rebuilder.expect("the played card's capture", taken, _captured(from_hand))
    rebuilder.expect("the card drawn", _card(turn.get("drawCard", list)), from_stock[0].card)
    rebuilder.expect("the drawn card's capture", drawn_taken, _captured(from_stock))
    _stop_or_call(rebuilder, _CHOICES[turn.optional("isKoiKoi", bool)])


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


def _cards(written: Fields, key: str) -> list[Card]:
    return [_card(each) for each in written.each(key, list)]


def _card(written: list[Any]) -> Card:
    match written:
        case [month, rank] if month in range(1, 13) and rank in range(1, 5):
            return Card(f"{int(month)}{'abcd'[int(rank) - 1]}")
    raise InputError(f"{written!r:.40} is not a card, which is [month, 1 to 4]")
