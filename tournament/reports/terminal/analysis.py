"""An annotated match as plain lines that fit 80 columns."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from koikoi.tournament.reports.replay.story import Choice, Step, Story
from koikoi.tournament.reports.terminal.transcript import (
    MISTAKES_TITLE,
    SHORT_NAME_WIDTH,
    mistake_lines,
    sentence,
    short_name,
    title_lines,
)

_CHOICE_WIDTH, _CHOICES_A_LINE = 11, 4


def analysis_lines(story: Story) -> Iterator[str]:
    yield from title_lines(story)
    yield "Each turn's chances in % to win the match, best first. * marks the move made."
    for index, step in enumerate(story.steps):
        if index in story.starts and step.scene.player is None:  # the deal itself ended it
            yield from ("", f"Round {step.round + 1}", f"      {sentence(story, step).plain}")
        elif index in story.starts:
            yield from ("", f"Round {step.round + 1}, with the score at {step.scene.score[0]} to {step.scene.score[1]}")
        if step.made and step.seat is not None:
            yield from _decision_lines(step, step.made, short_name(story, step.seat).plain)
    yield from ("", sentence(story, story.steps[-1]).plain)
    yield from ("", MISTAKES_TITLE if story.mistakes else "No mistake was found.")
    yield from (line.plain for line in mistake_lines(story))


def _decision_lines(step: Step, made: Choice, name: str) -> Iterator[str]:
    kind = made.action.kind if made.action.card else ""
    lead = f"{step.turn:>4}  {set_cell_size(name, SHORT_NAME_WIDTH)} {kind:<4}"
    cells = [
        f" {'*' * (action == made.action)}{action.card or action} {100 * chance:.1f}".rjust(_CHOICE_WIDTH)
        for action, chance in step.choices
    ]
    for start in range(0, len(cells), _CHOICES_A_LINE):
        yield (" " * cell_len(lead) if start else lead) + "".join(cells[start : start + _CHOICES_A_LINE])
