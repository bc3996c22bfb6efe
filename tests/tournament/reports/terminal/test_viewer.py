import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from rich.cells import cell_len

from koikoi.tournament.reports.replay.frames import Replay
from koikoi.tournament.reports.terminal.viewer import Viewer, show_replay
from tests.tournament.reports.replay.examples import HOSTILE_NAMES, annotated_record

UP, DOWN, RIGHT, LEFT, HOME, END = (f"\x1b[{letter}" for letter in "ABCDHF")
pytestmark = pytest.mark.timeout(60)


@pytest.fixture(scope="module")
def replay():
    return Replay(*annotated_record())


def after(replay, keys):
    viewer = Viewer(replay)
    with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
        keyboard.send_text(keys + "q")
        viewer.run()
    return viewer


def test_keys_step_and_stop_at_the_ends(replay):
    assert after(replay, LEFT + RIGHT * 2 + " " + LEFT).index == 2
    assert after(replay, END + RIGHT).index == len(replay.frames) - 1
    assert after(replay, END + HOME).index == 0


def test_keys_jump_between_rounds(replay):
    assert after(replay, DOWN * 2).index == replay.starts[2]
    assert after(replay, DOWN + RIGHT + UP).index == replay.starts[1]
    assert after(replay, DOWN * 2 + UP).index == replay.starts[1]


def test_a_digit_jumps_to_a_listed_mistake(replay):
    assert "1  -25.0%  Round 3" in after(replay, "m").body(80).plain
    viewer = after(replay, "m1")
    assert viewer.body(80).plain.startswith("Round 3 of 3, turn 1")
    assert "40.0%] gives up 25.0%" in viewer.footer(80).plain
    others = [
        candidate
        for candidate in replay.frames[viewer.index].candidates
        if candidate != replay.frames[viewer.index].made
    ]
    assert all(f"{action.card} {chance:.1%}" in viewer.footer(80).plain for action, chance in others)


def test_the_position_is_shown_as_text(replay):
    assert after(replay, "p").body(80).plain == replay.frames[0].observation.to_text()


def test_control_c_interrupts(replay):
    with pytest.raises(KeyboardInterrupt):
        after(replay, "\x03")


def test_every_frame_fits_80_by_24():
    viewer = Viewer(Replay(*annotated_record(names=HOSTILE_NAMES[4:7:2])))
    for index in range(len(viewer.replay.frames)):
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
