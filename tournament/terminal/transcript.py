"""A match in words: all of it as plain lines, or a step at a time for the viewer."""

from collections.abc import Iterator

from rich.text import Text

from koikoi.tournament.replay.story import Step, Story
from koikoi.tournament.terminal.board import name_text


def transcript(story: Story) -> Iterator[str]:
    """The whole match, with no colour and no drawing."""
    yield f"Match {story.number}: {story.names[0]} against {story.names[1]}"
    yield f"Rules: {story.rules}"
    *steps, result = story.steps
    for index, step in enumerate(steps):
        if index in story.starts:
            yield from _deal_lines(story, step)
        yield from _step_lines(story, step)
    yield ""
    yield sentence(story, result).plain
    if story.mistakes:
        yield from ("", "Costliest mistakes, by the chance to win the match that they gave up")
        yield from (line.plain for line in mistake_lines(story))


def sentence(story: Story, step: Step) -> Text:
    subject = Text() if step.seat is None else name_text(story.names[step.seat], step.seat).append(" ")
    return subject.append(f"{step.text}.")


def chances_line(step: Step) -> Text:
    """The move made, then the others from the best down."""
    if (made := step.made) is None:
        return Text()
    line = Text.assemble("Chance to win: ", (f"[{made.action} {made.chance:.1%}]", "bold"))
    if step.is_mistake:
        line.append(f" gives up {step.loss:.1%}", "bold red")
    if others := [f"{action.card or action} {chance:.1%}" for action, chance in step.choices if action != made.action]:
        line.append(f"; {', '.join(others)}")
    return line


def mistake_lines(story: Story) -> Iterator[Text]:
    for number, step in enumerate((story.steps[index] for index in story.mistakes), 1):
        if step.made and step.seat is not None:
            yield Text.assemble(
                f"{number}  ",
                (f"{-step.loss:6.1%}", "bold red"),
                f"  {step.where}: ",
                name_text(story.names[step.seat], step.seat, 16),
                f", {step.made.action}; best {step.choices[0].action}",
            )


def _deal_lines(story: Story, step: Step) -> Iterator[str]:
    scene = step.scene
    yield from ("", f"Round {step.round + 1}" + (f", points x{scene.multiplier}" if scene.multiplier > 1 else ""))
    for seat, name in enumerate(story.names):
        yield f"  {name_text(name, seat).plain}{' (dealer)' * (seat == scene.dealer)} holds {scene.hands[seat]}."
    yield f"  The field is {scene.field}."


def _step_lines(story: Story, step: Step) -> Iterator[str]:
    starts_turn = step.event and step.event.action and step.event.action.kind == "play"
    yield f"{step.turn if starts_turn else '':>4}  {sentence(story, step).plain}"
    if step.choices:
        yield f"        {chances_line(step).plain}"
    if step.event is None:
        yield f"  Score: {step.scene.score[0]} to {step.scene.score[1]}."
