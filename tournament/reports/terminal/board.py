"""A position in a terminal: 17 lines at 80 columns.

A card's frame and words tell its kind, so colour is never needed; it pairs up the months.
"""

from collections.abc import Container, Sequence

from rich.text import Text

from koikoi.engine.cards import Card, Cards, Kind
from koikoi.engine.round import Round
from koikoi.engine.yaku import listed_yaku
from koikoi.tournament.reports.formatting import shortened
from koikoi.tournament.reports.replay.snapshot import Snapshot
from koikoi.tournament.reports.replay.words import points_words

SEAT_STYLES = ("bold cyan", "bold magenta")
_NAME_WIDTH = 24
_PILE_LINES = 2  # always as many, so that the cards stay put from move to move
_KIND_STYLES = {Kind.BRIGHT: "bold yellow", Kind.ANIMAL: "green", Kind.RIBBON: "red", Kind.PLAIN: ""}
_WIDEST, _NARROWEST = 9, 5
_FRAMES = {Kind.BRIGHT: "╔═╗║╚╝", Kind.ANIMAL: "┏━┓┃┗┛", Kind.RIBBON: "╭─╮│╰╯", Kind.PLAIN: "┌─┐│└┘"}
_PLANTS = ("matsu", "ume", "sakura", "fuji", "ayame", "botan", "hagi", "susuki", "kiku", "momiji", "yanagi", "kiri")
_MONTH_COLOURS = (34, 168, 211, 141, 69, 162, 107, 245, 178, 166, 37, 97)  # legible on dark and on light
_SHORT_TITLES = {
    "butterflies": "b'flies",
    "sake cup": "cup",
    "rain man": "rain",
    "lightning": "storm",
    "poetry ribbon": "poetry",
    "blue ribbon": "blue",
    "red ribbon": "red",
    "plain": "",
}
_FACE_STYLES = {Kind.BRIGHT: "bold color(16) on color(220)", Kind.ANIMAL: "color(231) on color(28)"}
_RED_RIBBON, _BLUE_RIBBON = "color(231) on color(160)", "color(231) on color(26)"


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
        line.append(f"  {listed_yaku(snapshot.yaku[seat])}", "bold yellow")
    line.truncate(width, overflow="ellipsis")
    return line


def _pile(pile: Cards, width: int) -> Text:
    """Captured cards by name, in a group for each kind that the pile has."""
    lines = [Text()]
    for kind in filter(pile.of_kind, Kind):
        group = Text.assemble((f"{kind}s ", "dim"), (str(pile.of_kind(kind)), _KIND_STYLES[kind]))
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


def draw_cards(cards: Sequence[Card | None], width: int = 80, marked: Container[Card] = ()) -> Text:
    """Cards side by side, three lines high; None is a card face down. They narrow, and then wrap, to fit `width`."""
    size = max(_NARROWEST, min(_WIDEST, width // max(len(cards), 1)))
    per_row = max(1, width // size)
    faces = [_back(size) if card is None else _face(card, size, card in marked) for card in cards]
    rows = [faces[start : start + per_row] for start in range(0, len(faces), per_row)] or [[]]
    return Text("\n").join(Text().join(face[line] for face in row) for row in rows for line in range(3))


def _face(card: Card, size: int, marked: bool) -> tuple[Text, Text, Text]:
    top_left, edge, top_right, side, bottom_left, bottom_right = tuple(_FRAMES[card.kind])
    inner, frame = size - 2, f"color({_MONTH_COLOURS[card.month - 1]})"
    title = _SHORT_TITLES.get(card.title, card.title)[:inner]
    title = title.upper() if card.kind is Kind.BRIGHT else title
    name = (card.name, "bold reverse" if marked else "bold")
    foot = ("^" * inner, "bold reverse") if marked else _PLANTS[card.month - 1][:inner].rjust(inner, edge)
    return (
        Text.assemble(top_left, name, edge * (inner - len(card.name)), top_right, style=frame),
        Text.assemble(side, (title.center(inner), _face_style(card)), side, style=frame),
        Text.assemble(bottom_left, foot, bottom_right, style=frame),
    )


def _face_style(card: Card) -> str:
    if card.kind is Kind.RIBBON:
        return _BLUE_RIBBON if card.title == "blue ribbon" else _RED_RIBBON
    return _FACE_STYLES.get(card.kind, "")


def _back(size: int) -> tuple[Text, Text, Text]:
    inner = size - 2
    return Text(f"┌{'─' * inner}┐", "dim"), Text(f"│{'░' * inner}│", "dim"), Text(f"└{'─' * inner}┘", "dim")
