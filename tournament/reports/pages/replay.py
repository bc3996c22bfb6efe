"""The replay page, and the data that its viewer reads."""

import base64
import json
import os
import zlib
from collections.abc import Iterable
from typing import Any

from koikoi.engine.public_facts import Outcome
from koikoi.engine.yaku import listed_yaku
from koikoi.tournament.reports.pages.rendering import write_page
from koikoi.tournament.reports.replay.frames import Annotation, Frame, MatchNote, Replay
from koikoi.tournament.reports.replay.words import note_lines, value_words
from koikoi.tournament.store.records.record import MatchRecord


def write_replay(
    record: MatchRecord,
    path: str | os.PathLike[str],
    annotations: Iterable[Annotation] = (),
    notes: Iterable[MatchNote] = (),
    opening: tuple[int, int] | None = None,
) -> None:
    """Write one match as a page that needs no other file, and that opens at this round and turn."""
    replay = Replay(record, annotations, notes, luck=True)
    start = next((index for index, frame in enumerate(replay.frames) if (frame.round + 1, frame.turn) == opening), 0)
    write_page("replay.html", path, **replay_values(replay, start))


def replay_values(replay: Replay, start: int = 0) -> dict[str, Any]:
    """What replay.html is rendered from."""
    return {"names": replay.names, "matches": {f"match-{replay.number}": packed(replay, start)}, "has_report": False}


def packed(replay: Replay, start: int = 0) -> str:
    """JSON, deflated and in base 64. A frame is much like the last, so they pack best with a list for each key."""
    frames = [frame_json(frame) | _decision_json(frame) for frame in replay.frames]
    match = {
        "title": f"Match {replay.number}",
        "names": replay.names,
        "rules": str(replay.rules),
        "frames": {key: [frame[key] for frame in frames] for key in frames[0]},
        "rounds": [round_json(start, outcome) for start, outcome in zip(replay.starts, replay.outcomes, strict=True)],
        "mistakes": replay.mistakes,
        "start": start,
    }
    text = json.dumps(match, separators=(",", ":"), check_circular=False)
    return base64.b64encode(zlib.compress(text.encode())).decode()


def frame_json(frame: Frame) -> dict[str, Any]:
    """A set of cards is its bits, which table.js turns into names."""
    snapshot = frame.snapshot
    return {
        "round": frame.round,
        "where": frame.where + (f" · a stop pays ×{snapshot.multiplier}" if snapshot.multiplier > 1 else ""),
        "seat": frame.seat,
        "text": frame.text,
        "dealer": snapshot.dealer,
        "hands": [hand.bits for hand in snapshot.hands],
        "piles": [pile.bits for pile in snapshot.piles],
        "field": snapshot.field.bits,
        "pending": [snapshot.pending.name] if snapshot.pending else [],
        "stock": snapshot.stock_size,
        "yaku": [listed_yaku(yaku) for yaku in snapshot.yaku],
        "calls": snapshot.calls,
        "score": snapshot.score,
        "marked": frame.marked.bits,
        "chances": [
            {
                "action": str(candidate.action),
                "card": candidate.action.card and candidate.action.card.name,
                "chance": round(candidate.chance, 5),
                "made": candidate == frame.made,
            }
            for candidate in frame.candidates
        ],
        "loss": round(frame.loss, 5),
        "luck": [f"{share:+z.0%}" for share in frame.luck],
        "mistake": frame.is_mistake,
    }


def _decision_json(frame: Frame) -> dict[str, Any]:
    """The position, and what the players said. The mover's values of actions go beside the analysis's chances."""
    beside = {str(candidate.action) for candidate in frame.candidates}
    values: dict[str, str] = {}
    lines = []
    for note in frame.notes:
        own = {key: value for key, value in note.values.items() if key in beside and note.seat == frame.seat}
        values |= {key: value_words(value) for key, value in own.items()}
        others = {key: value for key, value in note.values.items() if key not in own}
        if text := "\n".join(note_lines(note.text, others)):
            lines.append({"seat": note.seat, "text": text, "printed": note.printed})
    return {"position": frame.observation and frame.observation.to_text(), "values": values, "notes": lines}


def round_json(start: int, outcome: Outcome | None) -> dict[str, Any]:
    if outcome is None:
        return {"start": start, "winner": None, "points": "…", "summary": "unfinished"}
    first, second = outcome.points
    return {
        "start": start,
        "winner": None if first == second else int(second > first),
        "points": f"+{max(first, second)}" if first or second else "–",
        "summary": listed_yaku(outcome.yaku[0] | outcome.yaku[1]) or outcome.ending,
    }
