"""An annotated match as plain lines that fit 80 columns."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from koikoi.tournament.reports.replay.frames import Candidate, Frame, Replay
from koikoi.tournament.reports.terminal.transcript import (
    MISTAKES_TITLE,
    SHORT_NAME_WIDTH,
    mistake_lines,
    sentence,
    short_name,
    title_lines,
)

_CHOICE_WIDTH, _CHOICES_A_LINE = 11, 4


def analysis_lines(replay: Replay) -> Iterator[str]:
    yield from title_lines(replay)
    yield "Each turn's chances in % to win the match, best first. * marks the move made."
    for index, frame in enumerate(replay.frames):
        if index in replay.starts and frame.snapshot.player is None:  # the deal itself ended it
            yield from ("", f"Round {frame.round + 1}", f"      {sentence(replay, frame).plain}")
        elif index in replay.starts:
            yield from (
                "",
                f"Round {frame.round + 1}, with the score at {frame.snapshot.score[0]} to {frame.snapshot.score[1]}",
            )
        if frame.made and frame.seat is not None:
            yield from _decision_lines(frame, frame.made, short_name(replay, frame.seat).plain)
    yield from ("", sentence(replay, replay.frames[-1]).plain)
    yield from ("", MISTAKES_TITLE if replay.mistakes else "No mistake was found.")
    yield from (line.plain for line in mistake_lines(replay))


def _decision_lines(frame: Frame, made: Candidate, name: str) -> Iterator[str]:
    kind = made.action.kind if made.action.card else ""
    lead = f"{frame.turn:>4}  {set_cell_size(name, SHORT_NAME_WIDTH)} {kind:<4}"
    cells = [
        f" {'*' * (action == made.action)}{action.card or action} {100 * chance:.1f}".rjust(_CHOICE_WIDTH)
        for action, chance in frame.candidates
    ]
    for start in range(0, len(cells), _CHOICES_A_LINE):
        yield (" " * cell_len(lead) if start else lead) + "".join(cells[start : start + _CHOICES_A_LINE])
