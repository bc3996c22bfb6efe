"""Names and figures as every view writes them."""

from rich.cells import cell_len, set_cell_size

from koikoi.engine.text import printable


def shortened(name: str, width: int) -> str:
    """Safe to print, and if too wide, without its middle: names that begin alike tend to end in a parameter."""
    name = printable(name)
    if cell_len(name) <= width:
        return name
    end = set_cell_size(name[::-1], width // 3).rstrip()[::-1]
    return f"{set_cell_size(name, width - 2 - cell_len(end)).rstrip()}..{end}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def signed(elo: float) -> str:
    """A whole number with its sign, or 0."""
    return f"{round(elo):+}" if round(elo) else "0"
