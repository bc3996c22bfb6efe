"""The ways in which a player fails."""

import re
import signal
import traceback
from bdb import BdbQuit
from pathlib import Path
from types import TracebackType
from typing import NamedTuple

from koikoi.engine import table
from koikoi.engine.errors import IllegalActionError, InputError
from koikoi.engine.text import clipped
from koikoi.strategies import loading
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.strategies.protocol.client import ProtocolError
from koikoi.tournament.hosting.processes import describe_exit, is_own_exit, may_be_from_outside

ILLEGAL_ACTION, TIMEOUT, CRASH = "illegal action", "timeout", "crash"
OUT_OF_MEMORY, TOO_MANY_THREADS, CANNOT_LOAD = "out of memory", "too many threads", "cannot load"
PRINTED = "It printed:"

_MAX_DETAIL = 8000
_CALLERS = str(Path(__file__).parent), table.__file__, str(Path(loading.__file__).parent)
_DUMPED_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)


class Failure(NamedTuple):
    """What the first (0) or the second (1) player did wrong."""

    player: int
    reason: str
    """A few words, the same for all failures of a kind."""
    detail: str
    doubtful: bool = False
    """Whether someone else may have caused it, so that it counts only if it happens again."""
    played: bytes = b""
    """The match's `Result` so far, where a second run would give the same."""
    refused: bool = False
    """Whether the player itself declined to load, with an `InputError`."""


class FailedError(Exception):
    """Carries a `Failure` out of a match."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.reason)
        self.failure = failure


def from_exception(player: int, error: BaseException) -> Failure:
    if isinstance(error, ProtocolError):
        reason = ILLEGAL_ACTION if isinstance(error, IllegalActionError) else "protocol error"
        return Failure(player, reason, str(error), _may_have_been_killed(error))
    if isinstance(error, BdbQuit):
        return Failure(player, "exception: BdbQuit", "it reached a breakpoint, which works only with --debug")
    reason = f"exception: {type(error).__name__}"
    for kind, name in ((IllegalActionError, ILLEGAL_ACTION), (MemoryError, OUT_OF_MEMORY), (SystemExit, "exit")):
        reason = name if isinstance(error, kind) else reason
    return Failure(player, reason, bots_traceback(error, error.__traceback__))


def bots_traceback(error: BaseException, frames: TracebackType | None) -> str:
    """From the first frame that is the bot's."""
    while frames and frames.tb_frame.f_code.co_filename.startswith(_CALLERS):
        frames = frames.tb_next
    return clipped("".join(traceback.format_exception(type(error), error, frames)).rstrip(), _MAX_DETAIL)


def from_load_error(error: InputError) -> Failure:
    refused = isinstance(error.__cause__, InputError) and not isinstance(error.__cause__, ProtocolError)
    return Failure(0, CANNOT_LOAD, str(error), _may_have_been_killed(error.__cause__), refused=refused)


def _may_have_been_killed(error: BaseException | None) -> bool:
    return isinstance(error, ProtocolError) and (error.status or 0) < 0 and may_be_from_outside(error.status)


def from_death(player: int, status: int | None) -> Failure:
    reason = "exit" if is_own_exit(status) else CRASH
    hint = ", perhaps for want of memory" if status == -getattr(signal, "SIGKILL", 9) else ""
    return Failure(player, reason, f"its process {describe_exit(status)}{hint}", may_be_from_outside(status))


def from_timeout(player: int, limit: float) -> Failure:
    return Failure(player, TIMEOUT, f"no answer within {limit:g} s")


def with_stack(failure: Failure, dump: str, spec: PlayerSpec) -> Failure:
    """A crash or a hang, with the bot's own frames out of a dump of faulthandler's, which escapes accents."""
    dumped = _DUMPED_FRAME.findall(dump)[::-1]
    own = {Path(file.path).name.encode("ascii", "backslashreplace").decode() for file in spec.files}
    frames = [f'  File "{path}", line {line}, in {name}\n' for path, line, name in dumped if Path(path).name in own]
    if not frames:
        return failure
    detail = f"Traceback (most recent call last):\n{''.join(frames)}{failure.detail}"
    return failure._replace(detail=clipped(detail.rstrip(), _MAX_DETAIL))


def with_output(failure: Failure, printed: str) -> Failure:
    return failure._replace(detail=f"{failure.detail}\n{PRINTED}\n{printed}") if printed else failure
