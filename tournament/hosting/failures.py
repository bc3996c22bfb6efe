"""The ways in which a player fails."""

import re
import signal
from pathlib import Path
from typing import NamedTuple

from koikoi.engine.core.refereeing import PLAYER_SHIFT, Game
from koikoi.engine.core.state import OVER
from koikoi.engine.errors import IllegalActionError, InputError
from koikoi.engine.machine.records import to_bytes
from koikoi.engine.observation import decision_at, seen_by
from koikoi.engine.rules import Rules
from koikoi.engine.table import Table
from koikoi.engine.text import clipped
from koikoi.strategies.loading.faults import report_of
from koikoi.strategies.loading.loader import ParameterError
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.strategies.protocol.client import ProtocolError, ServedError
from koikoi.tournament.hosting.processes import describe_exit, is_own_exit, may_be_from_outside

ILLEGAL_ACTION, TIMEOUT, CRASH = "illegal action", "timeout", "crash"
OUT_OF_MEMORY, TOO_MANY_THREADS, CANNOT_LOAD = "out of memory", "too many threads", "cannot load"
POSITION = "Position:"
"""Begins the last line of a detail."""

_MAX_DETAIL = 8000
_REASONS = {"IllegalActionError": ILLEGAL_ACTION, "MemoryError": OUT_OF_MEMORY, "SystemExit": "exit"}
_DUMPED_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)


class Failure(NamedTuple):
    """What the first (0) or the second (1) player did wrong."""

    player: int
    reason: str
    """A few words, the same for all failures of a kind."""
    detail: str
    doubtful: bool = False
    """Whether someone else may have caused it, so that it counts only if it happens again."""
    refused: bool = False
    """Whether the player itself declined to load, with an `InputError`."""
    bad_parameter: bool = False
    """Whether it was entered with a parameter that it does not take, which is no fault of the player's."""
    has_output: bool = False
    """Whether `detail` ends with what it printed."""


class FailedError(Exception):
    """Carries a `Failure` out of a match."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.reason)
        self.failure = failure


def from_exception(player: int, error: BaseException) -> Failure:
    if isinstance(error, ProtocolError) and not isinstance(error, ServedError):
        reason = ILLEGAL_ACTION if isinstance(error, IllegalActionError) else "protocol error"
        return Failure(player, reason, str(error), _may_have_been_killed(error))
    kind, detail = (error.kind, str(error)) if isinstance(error, ServedError) else report_of(error)
    return Failure(player, _REASONS.get(kind, f"exception: {kind}"), clipped(detail, _MAX_DETAIL))


def from_illegal_action(table: Table, game: int) -> Failure:
    """The failure of a compiled or a batched player that gave the referee a wrong number."""
    legal = ", ".join(f"{action.code} ({action})" for action in table.decision(game).legal_actions)
    detail = f"it chose action {table.games['illegal_action'][game]}, and the legal ones are {legal}"
    return Failure(table.signals.item(game) >> PLAYER_SHIFT & 1, ILLEGAL_ACTION, detail)


def from_load_error(error: InputError) -> Failure:
    if isinstance(error, ParameterError):
        return Failure(0, CANNOT_LOAD, str(error), bad_parameter=True)
    refused = isinstance(error.__cause__, InputError) and not isinstance(error.__cause__, ProtocolError)
    return Failure(0, CANNOT_LOAD, str(error), _may_have_been_killed(error.__cause__), refused=refused)


def _may_have_been_killed(error: BaseException | None) -> bool:
    return isinstance(error, ProtocolError) and (error.status or 0) < 0 and may_be_from_outside(error.status)


def from_death(player: int, status: int | None) -> Failure:
    reason = "exit" if is_own_exit(status) else CRASH
    hint = ", perhaps for want of memory" if status == -getattr(signal, "SIGKILL", 9) else ""
    return Failure(player, reason, f"its process {describe_exit(status)}{hint}", may_be_from_outside(status))


def from_timeout(player: int, limit: float, bank: float) -> Failure:
    reserve = f" and what was left of a time bank of {bank:g} s" if bank else ""
    return Failure(player, TIMEOUT, f"no answer within {limit:g} s{reserve}")


def with_stack(failure: Failure, dump: str, spec: PlayerSpec) -> Failure:
    """A crash or a hang, with the bot's own frames out of a dump of faulthandler's, which escapes accents."""
    dumped = _DUMPED_FRAME.findall(dump)[::-1]
    own = {Path(file.path).name.encode("ascii", "backslashreplace").decode() for file in spec.files}
    frames = [f'  File "{path}", line {line}, in {name}\n' for path, line, name in dumped if Path(path).name in own]
    if not frames:
        return failure
    detail = f"Traceback (most recent call last):\n{''.join(frames)}{failure.detail}"
    return failure._replace(detail=clipped(detail.rstrip(), _MAX_DETAIL))


def with_position(failure: Failure, game: Game, rules: Rules) -> Failure:
    """The failure with what the player saw, if it was to move."""
    state, seat = game.state, failure.player ^ int(game.side)
    if not state.month or state.phase == OVER or state.player != seat:
        return failure
    obs = decision_at(seen_by(seat, to_bytes(state)), rules)
    return failure._replace(detail=f"{failure.detail}\n{POSITION} {obs.to_text()}")


def with_output(failure: Failure, printed: str) -> Failure:
    if failure.has_output or not printed:
        return failure
    return failure._replace(detail=f"{failure.detail}\nIt printed:\n{printed}", has_output=True)
