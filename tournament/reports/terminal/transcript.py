"""A match in words: all of it as plain lines, or a frame at a time for the viewer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from koikoi.tournament.reports.replay.frames import Candidate, Frame, MatchNote, Replay
from koikoi.tournament.reports.replay.words import note_lines
from koikoi.tournament.reports.terminal.board import name_text

MISTAKES_TITLE = "Costliest mistakes, by the chance to win the match that they gave up"
_SHORT_NAME_WIDTH = 16
_CHOICE_WIDTH, _CHOICES_A_LINE = 11, 4


def transcript(replay: Replay) -> Iterator[str]:
    """The whole match, with no colour and no drawing."""
    yield from _title_lines(replay)
    *frames, result = replay.frames
    for index, frame in enumerate(frames):
        if index in replay.starts:
            yield from _deal_lines(replay, frame)
        yield from _frame_lines(replay, frame)
    yield ""
    yield from (line.plain for line in (sentence(replay, result), *luck_lines(replay, result)))
    if replay.mistakes:
        yield from ("", MISTAKES_TITLE)
        yield from (line.plain for line in mistake_lines(replay))


def analysis_lines(replay: Replay) -> Iterator[str]:
    """An annotated match's decisions, in lines that fit 80 columns."""
    yield from _title_lines(replay)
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
    lead = f"{frame.turn:>4}  {set_cell_size(name, _SHORT_NAME_WIDTH)} {kind:<4}"
    cells = [
        f" {'*' * (action == made.action)}{action.card or action} {100 * chance:.1f}".rjust(_CHOICE_WIDTH)
        for action, chance in frame.candidates
    ]
    for start in range(0, len(cells), _CHOICES_A_LINE):
        yield (" " * cell_len(lead) if start else lead) + "".join(cells[start : start + _CHOICES_A_LINE])


def note_listing(replay: Replay, notes: Sequence[MatchNote], round: int | None, turn: int | None) -> Iterator[str]:
    """Each decision that has notes, with them. Of a `round` or a `turn`, every decision, with its position."""
    moves, said = {}, defaultdict(list)
    for index, frame in enumerate(replay.frames):
        if frame.observation and frame.event and frame.turn and frame.seat is not None:
            key = frame.round + 1, index - replay.starts[frame.round], frame.turn, frame.seat
            moves[key] = f" {frame.text}."
            if round == frame.round + 1 and turn in (None, frame.turn):
                said[key].append(f"Position: {frame.observation.to_text()}")
    for note in notes:
        lines = note_lines(note.text, note.values)
        said[note.round or 0, note.event, note.turn or 0, note.seat] += [
            f"{'> ' * note.printed}{line}" for line in lines
        ]
    for key, lines in sorted(said.items()):
        where = f"Round {key[0]}" + f", turn {key[2]}" * bool(key[2]) if key[0] else "Before the match"
        yield f"{where}: {replay.names[key[3]]}{moves.get(key, '')}"
        yield from (f"    {line}" for line in lines)


def _title_lines(replay: Replay) -> Iterator[str]:
    yield f"Match {replay.number}: {replay.names[0]} against {replay.names[1]}"
    yield f"Rules: {replay.rules}"


def short_name(replay: Replay, seat: int) -> Text:
    """A player's name, shortened; or its seat, if that leaves the two alike."""
    names = [name_text(name, each, _SHORT_NAME_WIDTH) for each, name in enumerate(replay.names)]
    return name_text(f"seat {seat}", seat) if names[0].plain == names[1].plain else names[seat]


def sentence(replay: Replay, frame: Frame) -> Text:
    subject = Text() if frame.seat is None else name_text(replay.names[frame.seat], frame.seat).append(" ")
    return subject.append(f"{frame.text}.")


def luck_lines(replay: Replay, frame: Frame) -> Iterator[Text]:
    if frame.luck:
        shares = (short_name(replay, seat).append(f" {luck:+z.0%}") for seat, luck in enumerate(frame.luck))
        yield Text.assemble("Luck, as a chance to win: ", Text(", ").join(shares), ".")


def chances_lines(frame: Frame) -> Iterator[Text]:
    """The move made, then the others from the best down. Those get a line to themselves, which seven fill."""
    if (made := frame.made) is None:
        return
    line = Text.assemble("Chance to win: ", (f"[{made.action} {made.chance:.1%}]", "bold"))
    if frame.is_mistake:
        line.append(f" gives up {frame.loss:.1%}", "bold red")
    others = [f"{action.card or action} {chance:.1%}" for action, chance in frame.candidates if action != made.action]
    yield line.append("; otherwise" if others else "")
    if others:
        yield Text(", ".join(others))


def mistake_lines(replay: Replay) -> Iterator[Text]:
    for number, frame in enumerate((replay.frames[index] for index in replay.mistakes), 1):
        if frame.made and frame.seat is not None:
            yield Text.assemble(
                f"{number}  ",
                (f"{-frame.loss:6.1%}", "bold red"),
                f"  {frame.where}: ",
                short_name(replay, frame.seat),
                f", {frame.made.action}; best {frame.candidates[0].action}",
            )


def _deal_lines(replay: Replay, frame: Frame) -> Iterator[str]:
    snapshot = frame.snapshot
    yield from (
        "",
        f"Round {frame.round + 1}" + (f", a stop pays x{snapshot.multiplier}" if snapshot.multiplier > 1 else ""),
    )
    for seat, name in enumerate(replay.names):
        yield f"  {name_text(name, seat).plain}{' (dealer)' * (seat == snapshot.dealer)} holds {snapshot.hands[seat]}."
    yield f"  The field is {snapshot.field}."


def _frame_lines(replay: Replay, frame: Frame) -> Iterator[str]:
    starts_turn = frame.event and frame.event.action and frame.event.action.kind == "play"
    yield f"{frame.turn if starts_turn else '':>4}  {sentence(replay, frame).plain}"
    yield from (f"        {line.plain}" for line in chances_lines(frame))
    if frame.event is None:
        yield f"  Score: {frame.snapshot.score[0]} to {frame.snapshot.score[1]}."
    yield from (f"  {line.plain}" for line in luck_lines(replay, frame))
