"""A match in words: all of it as plain lines, or a step at a time for the viewer."""

from collections.abc import Iterator

from rich.text import Text

from koikoi.tournament.reports.replay.story import Step, Story
from koikoi.tournament.reports.terminal.board import name_text

MISTAKES_TITLE = "Costliest mistakes, by the chance to win the match that they gave up"
SHORT_NAME_WIDTH = 16


def transcript(story: Story) -> Iterator[str]:
    """The whole match, with no colour and no drawing."""
    yield from title_lines(story)
    *steps, result = story.steps
    for index, step in enumerate(steps):
        if index in story.starts:
            yield from _deal_lines(story, step)
        yield from _step_lines(story, step)
    yield ""
    yield from (line.plain for line in (sentence(story, result), *luck_lines(story, result)))
    if story.mistakes:
        yield from ("", MISTAKES_TITLE)
        yield from (line.plain for line in mistake_lines(story))


def title_lines(story: Story) -> Iterator[str]:
    yield f"Match {story.number}: {story.names[0]} against {story.names[1]}"
    yield f"Rules: {story.rules}"


def short_name(story: Story, seat: int) -> Text:
    """A player's name, shortened; or its seat, if that leaves the two alike."""
    names = [name_text(name, each, SHORT_NAME_WIDTH) for each, name in enumerate(story.names)]
    return name_text(f"seat {seat}", seat) if names[0].plain == names[1].plain else names[seat]


def sentence(story: Story, step: Step) -> Text:
    subject = Text() if step.seat is None else name_text(story.names[step.seat], step.seat).append(" ")
    return subject.append(f"{step.text}.")


def luck_lines(story: Story, step: Step) -> Iterator[Text]:
    if step.luck:
        shares = (short_name(story, seat).append(f" {luck:+z.0%}") for seat, luck in enumerate(step.luck))
        yield Text.assemble("Luck, as a chance to win: ", Text(", ").join(shares), ".")


def chances_lines(step: Step) -> Iterator[Text]:
    """The move made, then the others from the best down. Those get a line to themselves, which seven fill."""
    if (made := step.made) is None:
        return
    line = Text.assemble("Chance to win: ", (f"[{made.action} {made.chance:.1%}]", "bold"))
    if step.is_mistake:
        line.append(f" gives up {step.loss:.1%}", "bold red")
    others = [f"{action.card or action} {chance:.1%}" for action, chance in step.choices if action != made.action]
    yield line.append("; otherwise" if others else "")
    if others:
        yield Text(", ".join(others))


def mistake_lines(story: Story) -> Iterator[Text]:
    for number, step in enumerate((story.steps[index] for index in story.mistakes), 1):
        if step.made and step.seat is not None:
            yield Text.assemble(
                f"{number}  ",
                (f"{-step.loss:6.1%}", "bold red"),
                f"  {step.where}: ",
                short_name(story, step.seat),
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
    yield from (f"        {line.plain}" for line in chances_lines(step))
    if step.event is None:
        yield f"  Score: {step.scene.score[0]} to {step.scene.score[1]}."
    yield from (f"  {line.plain}" for line in luck_lines(story, step))
