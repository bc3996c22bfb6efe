"""A position in a terminal: 17 lines at 80 columns."""

from collections.abc import Container, Sequence

from rich.text import Text

from koikoi.engine.cards import Card, Cards
from koikoi.engine.round import Round
from koikoi.tournament.reports.formatting import shortened
from koikoi.tournament.reports.replay.snapshot import Snapshot
from koikoi.tournament.reports.replay.words import points_words, yaku_words
from koikoi.tournament.reports.terminal.cards import draw_cards, list_pile

SEAT_STYLES = ("bold cyan", "bold magenta")
_NAME_WIDTH = 24
_PILE_LINES = 2  # always as many, so that the cards stay put from move to move


def draw_board(
    position: Round | Snapshot,
    names: Sequence[str],
    *,
    bottom: int = 0,
    hidden: int | None = None,
    marked: Container[Card] = (),
    width: int = 80,
) -> Text:
    """The board as seat `bottom` sees it, with the hand of seat `hidden` face down. Print it with a rich console."""
    snapshot = position if isinstance(position, Snapshot) else Snapshot.of(position)
    near, far = (
        [
            _status(snapshot, seat, names[seat], width),
            _pile(snapshot.piles[seat], width),
            _hand(snapshot, seat, seat == hidden, marked, width),
        ]
        for seat in (bottom, 1 - bottom)
    )
    field = draw_cards(list(snapshot.field), width, marked)
    lines = [*far, _field_rule(snapshot, width), field, Text("─" * width, "dim"), *reversed(near)]
    return Text("\n").join(lines)


def name_text(name: str, seat: int, width: int = _NAME_WIDTH) -> Text:
    """A player's name, safe to print and at most `width` cells wide."""
    return Text.assemble((shortened(name, width), SEAT_STYLES[seat]))


def _status(snapshot: Snapshot, seat: int, name: str, width: int) -> Text:
    line = Text.assemble(
        "> " if snapshot.player == seat else "  ", name_text(name, seat), f"  {points_words(snapshot.score[seat])}"
    )
    if snapshot.dealer == seat:
        line.append("  dealer", "dim")
    if calls := snapshot.calls[seat]:
        line.append("  KOI-KOI" + (f" x{calls}" if calls > 1 else ""), "bold red")
    if snapshot.yaku[seat]:
        line.append(f"  {yaku_words(snapshot.yaku[seat])}", "bold yellow")
    line.truncate(width, overflow="ellipsis")
    return line


def _pile(pile: Cards, width: int) -> Text:
    lines = [Text()]
    for group in list_pile(pile):
        if lines[-1] and len(lines[-1]) + 2 + len(group) > width:
            lines.append(Text())
        lines[-1].append("  ").append(group)
    return Text("\n").join(lines + [Text()] * (_PILE_LINES - len(lines)))


def _hand(snapshot: Snapshot, seat: int, hidden: bool, marked: Container[Card], width: int) -> Text:
    cards: list[Card | None] = [None if hidden else card for card in snapshot.hands[seat]]
    if snapshot.pending is None or snapshot.player != seat:
        return draw_cards(cards, width, marked)
    pending = draw_cards([snapshot.pending], width, marked).split()
    held = draw_cards(cards, width - len(pending[0]) - 4, marked).split(allow_blank=True)
    for line, gap, card in zip(held[-3:], ("    ", " >> ", "    "), pending, strict=True):
        line.append(gap).append(card)
    return Text("\n").join(held)


def _field_rule(snapshot: Snapshot, width: int) -> Text:
    multiplier = f", a stop pays x{snapshot.multiplier}" if snapshot.multiplier > 1 else ""
    return Text(f"── field, month {snapshot.month}, stock {snapshot.stock_size}{multiplier} ".ljust(width, "─"), "dim")
