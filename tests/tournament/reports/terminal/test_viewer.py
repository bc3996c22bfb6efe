import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from rich.cells import cell_len

from koikoi.tournament.reports.replay.story import Story
from koikoi.tournament.reports.terminal.viewer import Viewer, show_replay
from tests.tournament.reports.replay.examples import HOSTILE_NAMES, annotated_record

UP, DOWN, RIGHT, LEFT, HOME, END = (f"\x1b[{letter}" for letter in "ABCDHF")
pytestmark = pytest.mark.timeout(60)


@pytest.fixture(scope="module")
def story():
    return Story(*annotated_record())


def after(story, keys):
    viewer = Viewer(story)
    with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
        keyboard.send_text(keys + "q")
        viewer.run()
    return viewer


def test_keys_step_and_stop_at_the_ends(story):
    assert after(story, LEFT + RIGHT * 2 + " " + LEFT).index == 2
    assert after(story, END + RIGHT).index == len(story.steps) - 1
    assert after(story, END + HOME).index == 0


def test_keys_jump_between_rounds(story):
    assert after(story, DOWN * 2).index == story.starts[2]
    assert after(story, DOWN + RIGHT + UP).index == story.starts[1]
    assert after(story, DOWN * 2 + UP).index == story.starts[1]


def test_a_digit_jumps_to_a_listed_mistake(story):
    assert "1  -25.0%  Round 3" in after(story, "m").body(80).plain
    viewer = after(story, "m1")
    assert viewer.body(80).plain.startswith("Round 3 of 3, turn 1")
    assert "40.0%] gives up 25.0%" in viewer.footer(80).plain
    others = [choice for choice in story.steps[viewer.index].choices if choice != story.steps[viewer.index].made]
    assert all(f"{action.card} {chance:.1%}" in viewer.footer(80).plain for action, chance in others)


def test_control_c_interrupts(story):
    with pytest.raises(KeyboardInterrupt):
        after(story, "\x03")


def test_every_step_fits_80_by_24():
    viewer = Viewer(Story(*annotated_record(names=HOSTILE_NAMES[4:7:2])))
    for index in range(len(viewer.story.steps)):
        viewer.index = index
        lines = f"{viewer.body(80)}\n{viewer.footer(80)}".split("\n")
        assert len(lines) <= 24
        assert all(line.isprintable() and cell_len(line.rstrip()) <= 80 for line in lines)


def test_off_a_terminal_the_whole_match_is_printed(capsys):
    record, annotations = annotated_record(names=("[red]x", "\x1b[2Jy"))
    show_replay(record, annotations)
    printed = capsys.readouterr().out
    events = [event for played in record.rounds for event in played.history]
    assert printed.startswith("Match 1: [red]x against \\x1b[2Jy\n")
    assert "\x1b" not in printed
    assert printed.count(" draws ") == sum(event.action is None for event in events)
    assert f"Score: {record.score[0]} to {record.score[1]}." in printed
    assert printed.count("Chance to win") == 3
    assert "Costliest mistakes" in printed
