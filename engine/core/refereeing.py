"""The referee, which plays every match: of a tournament, of a `VectorEnv` and of a `Match`.

A compiled player is a function `policy(view, legal, rules, stream, settings) -> action`, known by address.
For any other, the match waits and Python supplies the action. Any number of `Game`s can share a `Setup`.
"""

from typing import Annotated

from koikoi.engine.core.chance import Stream, fraction, random_word
from koikoi.engine.core.dealing import deal, top_of_stock
from koikoi.engine.core.moves import apply, legal_actions, stop_points, total_of
from koikoi.engine.core.options import Options
from koikoi.engine.core.packing import Result, Script, pack
from koikoi.engine.core.state import ACTION_COUNT, DRAW, KOIKOI, OVER, STOP_OR_CALL, State
from koikoi.engine.core.style import Style, count_round
from koikoi.engine.core.succession import ends_match, first_dealer, next_dealer, round_key, score_after
from koikoi.engine.core.views import observe
from koikoi.engine.machine.calls import call, copy_bytes, location, pointer, record_at, ticks
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, Small, assign, clear, overlay

# A signal says where a game stands:   59 .. 8   7 .. 5    4       3      2 .. 0
#                                       legal     phase    seat   player   event
UNSTARTED, MATCH_START, ROUND_START, DECISION, ILLEGAL, ROUND_END, MATCH_END, FORFEIT = range(8)
PLAYER_SHIFT, SEAT_SHIFT, PHASE_SHIFT, LEGAL_SHIFT = 3, 4, 5, 8
EVENT, EVENT_AND_PLAYER = 0b111, 0b1111

NO_ACTION = -(2**30)
"""In place of an action: just play on."""

_TIMED_PAIRS = 16  # reading the clock costs as much as a cheap decision, so those are timed in one pair of 16


class Heartbeat(Record):
    """What a watchdog needs to tell who hangs or crashed, and in which game."""

    count: int  # grows round each decision; the low two bits hold 1 + the deciding player, or 0
    game: int


class Player(Record):
    policy: int  # 0 for a player in Python
    settings: int  # game 0's; each further game has its own `state_stride` bytes on
    initial_settings: int  # the first `state_size` bytes are copied from there at the start of each match
    state_size: int
    state_stride: int
    key: int
    always_timed: bool
    rules: Options  # its own copy, fresh for each match, since a player can write to it


class Setup(Record):
    """The rules and the players, with all that holds for this process only."""

    rules: Options
    players: Annotated[Array, Player, 2]
    advance: int  # the address of `advance`, which is too large to compile into each of its callers
    heartbeat: int
    tick_nanoseconds: float
    timed: bool
    shared_random: bool  # whether the players' numbers go by the seat and the position
    pauses: bool  # at the start and the end of each round
    records: bool  # whether its games are `RecordedGame`s
    shows: bool  # whether a DECISION fills such a game's `seen`
    games: int  # the address of the first, and the bytes to the next
    game_stride: int
    seen: State  # the view that a compiled player is handed


class Game(Record):
    """A match under way. It holds no address, so another process can take it over. Arrays are indexed by player."""

    state: State
    keys: Annotated[Array, "i8", 2]
    match_key: int
    illegal_action: int
    streams: Annotated[Array, Stream, 2]  # from here on is what every move reads, in one line of the cache
    signal: int
    round_key: int
    won: Annotated[Array, "i4", 2]  # by seat: the points of the rounds that are over
    rounds: Small
    number: Small  # among the games of its setup
    side: int  # the seat of player 0


class RecordedGame(Game):
    """Four times the size, which thousands of games in a processor's cache would feel."""

    seen: State  # at a DECISION, the view of the seat to move
    result: Result
    styles: Annotated[Array, Style, 2]  # totals, which a new match adds to


setup_at, game_at, _heartbeat_at = record_at(Setup), record_at(Game), record_at(Heartbeat)
_setup_in, _game_in, _recorded_at = overlay(Setup), overlay(Game), record_at(RecordedGame)


@kernel
def _game_of(setup: Setup, index: int) -> Game:
    return game_at(setup.games + index * setup.game_stride)


@kernel
def _recorded(game: Game) -> RecordedGame:
    return _recorded_at(location(game))


@routine
def start(setup: Setup, game: Game, number: int, deal_key: int, pair: int, side: int) -> None:
    game.signal, game.number, game.side, game.match_key = MATCH_START, number, side, random_word(deal_key, pair)
    game.rounds = game.won[0] = game.won[1] = 0
    if setup.records:
        result = _recorded(game).result
        clear(result)
        result.score[0] = result.score[1] = setup.rules.start_points
    for index in range(2):
        player = setup.players[index]
        if setup.shared_random:
            seed_player(game, index, random_word(~player.key, 2 * pair + (index ^ side)))
        else:
            seed_player(game, index, random_word(player.key, 2 * pair + side))
        if player.policy:
            assign(player.rules, setup.rules)
            copy_bytes(player.settings + number * player.state_stride, player.initial_settings, player.state_size)


@kernel
def seed_player(game: Game, index: int, key: int) -> None:
    game.keys[index] = game.streams[index].key = key


@kernel
def position_key(match_key: int, month: int, steps: int) -> int:
    """A player's random word for the position that so many steps of a round lead to, whatever it drew before."""
    return random_word(random_word(match_key, month), steps)


@kernel
def play_on(setup: Setup, game: Game, action: int, nanoseconds: int) -> int:
    """`advance`, for compiled callers."""
    return call(setup.advance, location(setup), location(game), action, nanoseconds)


@kernel
def _deal_round(game: Game, rules: Options) -> None:
    state, month = game.state, game.rounds + 1
    if month == 1:
        dealer, state.score[0], state.score[1] = first_dealer(game.match_key), rules.start_points, rules.start_points
    else:
        dealer = next_dealer(state, rules)
        state.score[0], state.score[1] = score_after(state, 0, rules), score_after(state, 1, rules)
    game.round_key = round_key(game.match_key, month)
    deal(state, game.round_key, month, dealer, rules)


@kernel
def _record_round(game: RecordedGame, rules: Options) -> None:
    state, result = game.state, game.result
    for seat in range(2):
        result.points[result.rounds, seat] = state.points[seat]
        result.score[seat] = score_after(state, seat, rules)
        count_round(game.styles[seat ^ game.side & 1], state, seat, rules)
    result.rounds += 1


@kernel
def _ask(setup: Setup, game: Game, index: int, legal: int) -> int:
    player, stream, heartbeat = setup.players[index], game.streams[index], _heartbeat_at(setup.heartbeat)
    if setup.shared_random:
        stream.key = position_key(game.keys[index], game.state.month, game.state.log_length)
    timed = setup.timed or player.always_timed
    began = ticks() if timed else 0
    beat = (heartbeat.count | 3) + 1
    heartbeat.count = beat + 1 + index
    settings = pointer(player.settings + game.number * player.state_stride)
    action = call(player.policy, setup.seen, legal, player.rules, stream, settings)
    heartbeat.count = beat
    if timed:
        _add_time(_recorded(game).styles[index], int((ticks() - began) * setup.tick_nanoseconds + 0.5))
    return action


@kernel
def _add_time(style: Style, nanoseconds: int) -> None:
    style.nanoseconds += nanoseconds
    style.timed_decisions += 1


@kernel
def _record_move(game: RecordedGame, style: Style, action: int, legal: int, rules: Options) -> None:
    state, seat = game.state, game.state.player & 1
    style.decisions += 1
    style.chances_to_call += state.phase == STOP_OR_CALL
    if action == KOIKOI and not state.calls[seat]:
        style.called_forgone += stop_points(state, seat, total_of(state, seat, rules), rules)
    pack(game.result, action, legal)


@kernel
def is_among(legal: int, action: int) -> bool:
    return 0 <= action < ACTION_COUNT and legal >> action & 1 == 1


@routine
def _advance(setup: Setup, game: Game, action: int, nanoseconds: int) -> int:
    state, rules, event = game.state, setup.rules, game.signal & EVENT
    while event != MATCH_END:
        if event == ROUND_END and ends_match(state, rules):
            break
        if event == MATCH_START or event == ROUND_END:
            _deal_round(game, rules)
            if setup.pauses:
                return ROUND_START
        while state.phase != OVER:
            legal = legal_actions(state, rules) if action == NO_ACTION else game.signal >> LEGAL_SHIFT
            seat, index = state.player & 1, (state.player ^ game.side) & 1
            asked = index << PLAYER_SHIFT | seat << SEAT_SHIFT | state.phase << PHASE_SHIFT | legal << LEGAL_SHIFT
            if action == NO_ACTION:
                if not setup.players[index].policy:
                    if setup.shows:
                        observe(_recorded(game).seen, state, seat)
                    return DECISION | asked
                observe(setup.seen, state, seat)
                action = _ask(setup, game, index, legal)
            elif setup.records:
                _add_time(_recorded(game).styles[index], nanoseconds)
            if not is_among(legal, action):
                game.illegal_action = action
                return ILLEGAL | asked
            if setup.records:
                _record_move(_recorded(game), _recorded(game).styles[index], action, legal, rules)
            apply(state, action, rules)
            if state.phase == DRAW:
                apply(state, top_of_stock(state.stock, state.turn, game.round_key), rules)
            action = NO_ACTION
        game.rounds += 1
        game.won[0] += state.points[0]
        game.won[1] += state.points[1]
        if setup.records:
            _record_round(_recorded(game), rules)
        if setup.pauses:
            return ROUND_END
        event = ROUND_END
    return MATCH_END


# The entries that Python calls for each move take addresses or bytes, which numba accepts several times faster.


@entry
def advance(setup: int, game: int, action: int, nanoseconds: int) -> int:
    """Make the action that Python chose in so much time, and play on until Python is needed. Returns the signal."""
    signal = game_at(game).signal = _advance(setup_at(setup), game_at(game), action, nanoseconds)
    return signal


@entry
def start_match(setup: int, number: int, deal_key: int, pair: int, side: int) -> None:
    start(setup_at(setup), _game_of(setup_at(setup), number), number, deal_key, pair, side)


@entry
def start_packed(setup: bytes, game: bytearray, deal_key: int, pair: int) -> None:
    start(_setup_in(setup), _game_in(game), 0, deal_key, pair, 0)


@entry
def advance_packed(advance_address: int, setup: bytes, game: bytearray, action: int) -> int:
    return call(advance_address, location(_setup_in(setup)), location(_game_in(game)), action, 0)


@entry
def show_games(setup: int, rows: Array, views: Array, random: Array) -> None:
    """For each of these games, give the view of the player to move, and its random number."""
    for index in range(len(rows)):
        game = _game_of(setup_at(setup), rows[index])
        observe(views[index], game.state, game.state.player)
        key = game.keys[game.signal >> PLAYER_SHIFT & 1]
        random[index] = fraction(position_key(key, game.state.month, game.state.log_length))


@entry
def advance_games(setup_address: int, rows: Array, actions: Array, nanoseconds: int) -> int:
    """`advance` each of these games. Returns how many come before any illegal action."""
    setup = setup_at(setup_address)
    for index in range(len(rows)):
        _heartbeat_at(setup.heartbeat).game = rows[index]
        if play_on(setup, _game_of(setup, rows[index]), actions[index], nanoseconds) & EVENT == ILLEGAL:
            return index
    return len(rows)


@entry
def play_pairs(setup_address: int, deal_key: int, first_pair: int, results: Array) -> int:
    """Fill `results`, two to a pair. Returns how many were finished before any illegal action."""
    setup = setup_at(setup_address)
    game = _game_of(setup, 0)
    for index in range(len(results)):
        start(setup, game, 0, deal_key, first_pair + (index >> 1), index & 1)
        setup.timed = (index >> 1) % _TIMED_PAIRS == 0
        if play_on(setup, game, NO_ACTION, 0) != MATCH_END:
            return index
        assign(results[index], _recorded(game).result)
    return len(results)


@entry
def find_difference(
    setup_address: int, deal_key: int, first_pair: int, results: Array, first: int, script: Script
) -> int:
    """The index of the first of `results`, from `first`, that its moves do not reproduce; or their number."""
    setup = setup_at(setup_address)
    game = _game_of(setup, 0)
    for index in range(first, len(results)):
        stored, played = results[index], _recorded(game).result
        assign(script.result, stored)
        script.position = 0
        start(setup, game, 0, deal_key, first_pair + (index >> 1), index & 1)
        same = play_on(setup, game, NO_ACTION, 0) == MATCH_END
        same &= played.rounds == stored.rounds and played.bits == stored.bits
        for seat in range(2):
            same &= played.score[seat] == stored.score[seat]
            for month in range(played.rounds):
                same &= played.points[month, seat] == stored.points[month, seat]
        if not same:
            return index
    return len(results)
