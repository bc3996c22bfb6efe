"""Whole matches in compiled code.

A compiled player is a function `policy(view, legal, rules, stream, settings) -> action`, known by address.
For any other, the match pauses and Python supplies the action.
"""

from typing import Annotated

from koikoi.engine.core.chance import Stream, random_word
from koikoi.engine.core.dealing import deal, top_of_stock
from koikoi.engine.core.moves import apply, legal_actions, stop_points, total_of
from koikoi.engine.core.options import Options
from koikoi.engine.core.packing import Result, Script, pack
from koikoi.engine.core.state import ACTION_COUNT, DRAW, KOIKOI, OVER, STOP_OR_CALL, State
from koikoi.engine.core.style import Style, count_round
from koikoi.engine.core.succession import ends_match, first_dealer, next_dealer, round_key, score_after
from koikoi.engine.core.views import observe
from koikoi.engine.machine.calls import call, copy_bytes, pointer, ticks
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, assign, clear

# Why `advance` returned. For a decision, the same word holds the seat, the legal actions and the phase.
DECISION, ROUND_START, ROUND_END, MATCH_END, ILLEGAL = range(5)
SIGNAL_SEAT, SIGNAL_LEGAL, SIGNAL_PHASE = 3, 4, 56

_TO_DEAL, _PLAYING, _FINISHED = range(3)
_TIMED_PAIRS = 16  # reading the clock costs as much as a cheap decision, so those are timed in one pair of 16


class Chair(Record):
    """A player's place at the table, whichever seat it has."""

    policy: int  # 0 for a player in Python
    settings: int
    initial_settings: int  # the first `state_size` bytes are copied from there at the start of each match
    state_size: int
    key: int  # if negative, it is shared: its numbers go by the seat and the position
    match_key: int
    always_timed: bool
    rules: Options  # its own copy, fresh for each match, since a player can write to it
    stream: Stream
    ticks: int
    style: Style


class Board(Record):
    state: State
    seen: State  # the view of the seat to move
    rules: Options
    result: Result
    chairs: Annotated[Array, Chair, 2]
    deal_key: int
    match_key: int
    round_key: int
    side: int  # the seat of chair 0
    stage: int
    dealer: int
    last_action: int
    pauses: bool  # at the start and the end of each round
    timed: bool


@routine
def _start(board: Board, pair: int, side: int) -> None:
    board.match_key, board.side, board.stage = random_word(board.deal_key, pair), side, _TO_DEAL
    board.dealer = first_dealer(board.match_key)
    clear(board.result)
    for index in range(2):
        board.result.score[index] = board.rules.start_points
        assign(board.chairs[index].rules, board.rules)
        chair = board.chairs[index]
        chair.stream.key = chair.match_key = random_word(
            chair.key, 2 * pair + (index ^ side if chair.key < 0 else side)
        )
        copy_bytes(chair.settings, chair.initial_settings, chair.state_size)


@kernel
def _deal_round(board: Board) -> None:
    month = board.result.rounds + 1
    board.round_key, board.stage = round_key(board.match_key, month), _PLAYING
    for seat in range(2):
        board.state.score[seat] = board.result.score[seat]
    deal(board.state, board.round_key, month, board.dealer, board.rules)


@kernel
def _close_round(board: Board) -> None:
    state, result = board.state, board.result
    for seat in range(2):
        result.points[result.rounds, seat] = state.points[seat]
        result.score[seat] = score_after(state, seat, board.rules)
        count_round(board.chairs[seat ^ board.side].style, state, seat, board.rules)
    result.rounds += 1
    board.dealer = next_dealer(state, board.rules)
    board.stage = _FINISHED if ends_match(state, board.rules) else _TO_DEAL


@kernel
def _ask(board: Board, chair: Chair, legal: int, heartbeat: Array) -> int:
    if chair.key < 0:
        chair.stream.key = random_word(random_word(chair.match_key, board.state.month), board.state.log_length)
    timed = board.timed or chair.always_timed
    began = ticks() if timed else 0
    beat = (heartbeat[0] | 3) + 1
    heartbeat[0] = beat + 1 + (board.state.player ^ board.side)
    action = call(chair.policy, board.seen, legal, chair.rules, chair.stream, pointer(chair.settings))
    heartbeat[0] = beat
    if timed:
        chair.ticks += ticks() - began
        chair.style.timed_decisions += 1
    return action


@kernel
def _move(board: Board, action: int, legal: int) -> None:
    state, seat = board.state, board.state.player & 1
    style = board.chairs[seat ^ board.side & 1].style
    style.decisions += 1
    style.chances_to_call += state.phase == STOP_OR_CALL
    if action == KOIKOI and not state.calls[seat]:
        style.called_forgone += stop_points(state, seat, total_of(state, seat, board.rules), board.rules)
    pack(board.result, action, legal)
    apply(state, action, board.rules)
    if state.phase == DRAW:
        apply(state, top_of_stock(state.stock, state.turn, board.round_key), board.rules)


@routine
def _advance(board: Board, action: int, heartbeat: Array) -> int:
    """Play on, first making `action` if Python's player was to move, until Python is needed."""
    state = board.state
    while board.stage != _FINISHED:
        if board.stage == _TO_DEAL:
            _deal_round(board)
            if board.pauses:
                return ROUND_START
        while state.phase != OVER:
            seat, legal = state.player & 1, legal_actions(state, board.rules)
            if action < 0:
                observe(board.seen, state, seat)
                chair = board.chairs[seat ^ board.side & 1]
                if not chair.policy:
                    return DECISION | seat << SIGNAL_SEAT | legal << SIGNAL_LEGAL | state.phase << SIGNAL_PHASE
                action = _ask(board, chair, legal, heartbeat)
            if not (0 <= action < ACTION_COUNT and legal >> action & 1):
                board.last_action = action
                return ILLEGAL | seat << SIGNAL_SEAT
            _move(board, action, legal)
            action = -1
        _close_round(board)
        if board.pauses:
            return ROUND_END
    return MATCH_END


@entry
def start_match(boards: Array, pair: int, side: int) -> None:
    _start(boards[0], pair, side)


@entry
def advance(boards: Array, action: int, heartbeat: Array) -> int:
    return _advance(boards[0], action, heartbeat)


@entry
def play_pairs(boards: Array, first_pair: int, results: Array, heartbeat: Array, advance_address: int) -> int:
    """Fill `results`, two to a pair. Returns how many were finished before any illegal action."""
    board = boards[0]
    for index in range(len(results)):
        _start(board, first_pair + (index >> 1), index & 1)
        board.timed = (index >> 1) % _TIMED_PAIRS == 0
        if call(advance_address, boards, -1, heartbeat) != MATCH_END:
            return index
        assign(results[index], board.result)
    return len(results)


@entry
def find_difference(
    boards: Array, first_pair: int, results: Array, start: int, script: Script, heartbeat: Array, advance_address: int
) -> int:
    """The index of the first of `results`, from `start`, that its moves do not reproduce; or their number."""
    board = boards[0]
    for index in range(start, len(results)):
        stored, played = results[index], board.result
        assign(script.result, stored)
        script.position = 0
        _start(board, first_pair + (index >> 1), index & 1)
        same = call(advance_address, boards, -1, heartbeat) == MATCH_END
        same &= played.rounds == stored.rounds and played.bits == stored.bits
        for seat in range(2):
            same &= played.score[seat] == stored.score[seat]
            for month in range(played.rounds):
                same &= played.points[month, seat] == stored.points[month, seat]
        if not same:
            return index
    return len(results)
