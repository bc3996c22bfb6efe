"""Cards in a terminal. The frame and the words tell the kind, so colour is never needed; it pairs up the months."""

from collections.abc import Container, Sequence

from rich.text import Text

from koikoi.engine.cards import Card, Cards, Kind

KIND_STYLES = {Kind.BRIGHT: "bold yellow", Kind.ANIMAL: "green", Kind.RIBBON: "red", Kind.PLAIN: ""}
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


def draw_cards(cards: Sequence[Card | None], width: int = 80, marked: Container[Card] = ()) -> Text:
    """Cards side by side, three lines high; None is a card face down. They narrow, and then wrap, to fit `width`."""
    size = max(_NARROWEST, min(_WIDEST, width // max(len(cards), 1)))
    per_row = max(1, width // size)
    faces = [_back(size) if card is None else _face(card, size, card in marked) for card in cards]
    rows = [faces[start : start + per_row] for start in range(0, len(faces), per_row)] or [[]]
    return Text("\n").join(Text().join(face[line] for face in row) for row in rows for line in range(3))


def list_pile(pile: Cards) -> list[Text]:
    """Captured cards by name, in a group for each kind that the pile has."""
    return [
        Text.assemble((f"{kind}s ", "dim"), (str(cards), KIND_STYLES[kind]))
        for kind in Kind
        if (cards := pile.of_kind(kind))
    ]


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
