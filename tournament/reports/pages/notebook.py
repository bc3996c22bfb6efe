"""Cards, positions, matches and standings as a notebook shows them: each a small page, in a frame of its own."""

from html import escape

from koikoi.engine.cards import Card, Cards
from koikoi.engine.observation import Observation
from koikoi.engine.round import Round
from koikoi.tournament.reports.pages.rendering import render_page
from koikoi.tournament.reports.pages.replay import frame_json, replay_values
from koikoi.tournament.reports.pages.report import ranking_values
from koikoi.tournament.reports.replay.frames import Frame, Replay
from koikoi.tournament.reports.replay.snapshot import Snapshot
from koikoi.tournament.reports.summary.summary import Summary
from koikoi.tournament.store.records import MatchRecord

_FIT = "new ResizeObserver(([{target}]) => this.height = target.offsetHeight + 1).observe(this.contentDocument.body)"


def html_of(value: object) -> str | None:
    """None for what has no picture. The frame keeps the page's styles and scripts apart from the notebook's."""
    if (page := _page(value)) is None:
        return None
    source = page.replace("&", "&amp;").replace('"', "&quot;")
    # A notebook that is not trusted drops the frame, and shows the text within it.
    text = escape(str(value), quote=False)
    return (
        f'<iframe title="{type(value).__name__}" width="100%" height="120" style="border: 0" onload="{escape(_FIT)}" '
        f'srcdoc="{source}">{text}</iframe>'
    )


def _page(value: object) -> str | None:
    match value:
        case Card():
            return _page(Cards([value]))
        case Cards() if value:
            return render_page("notebook-cards.html", shown=value)
        case Round():
            return _table(value, Snapshot.of(value), ("seat 0", "seat 1"))
        case Observation():
            names = f"seat {value.seat} (you)", f"seat {1 - value.seat}"
            return _table(value, Snapshot.seen_in(value), names, value.opponent_hand_size - len(value.opponent_shown))
        case MatchRecord():
            return render_page("notebook-replay.html", **replay_values(Replay(value)))
        case Summary():
            return render_page("notebook-standings.html", **ranking_values(value))
    return None


def _table(position: Round | Observation, snapshot: Snapshot, names: tuple[str, str], face_down: int = 0) -> str:
    frame = frame_json(Frame(0, str(position).partition("\n")[0], snapshot, snapshot.player, "")) | {"backs": face_down}
    return render_page("notebook-table.html", frame=frame, names=names, actions=position.legal_actions)
