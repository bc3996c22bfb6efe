"""Many matches, each played on to its caller's next decision: the loops behind `VectorEnv`."""

from typing import Annotated

from koikoi.engine.core.chance import Stream, random_word
from koikoi.engine.core.dealing import deal, top_of_stock
from koikoi.engine.core.encoding import encode_row
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import ACTION_COUNT, DRAW, OVER, State, scratch_state
from koikoi.engine.core.succession import ends_match, first_dealer, next_dealer, round_key, score_after
from koikoi.engine.core.views import observe
from koikoi.engine.machine.calls import call, copy_bytes, pointer
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, assign

RESTART = -1
"""In place of an action: leave the match, and begin the next."""

_DECISION, _MATCH_END, _ILLEGAL = range(3)


class Setup(Record):
    """What all the games share."""

    rules: Options
    opponent_rules: Options  # a copy, so that a policy cannot change the game's
    deal_key: int
    opponent: int  # the address of seat 1's policy; 0 if the caller has both seats
    initial_settings: int
    state_size: int  # so many bytes of the settings are copied to a game's own for each match
    opponent_key: int
    pair_stride: int


class Game(Record):
    state: State
    legal: int
    next_pair: int
    match_key: int
    round_key: int
    points: Annotated[Array, "i4", 2]  # won since the last step
    stream: Stream
    settings: int  # the opponent's


@kernel
def _is_legal(game: Game, action: int) -> bool:
    return 0 <= action < ACTION_COUNT and game.legal >> action & 1 == 1


@kernel
def _deal(game: Game, month: int, dealer: int, score: tuple[int, int], rules: Options) -> None:
    game.state.score[0], game.state.score[1] = score
    game.round_key = round_key(game.match_key, month)
    deal(game.state, game.round_key, month, dealer, rules)


@kernel
def _move(game: Game, action: int, rules: Options) -> None:
    state = game.state
    apply(state, action, rules)
    if state.phase == DRAW:
        apply(state, top_of_stock(state.stock, state.turn, game.round_key), rules)


@routine
def _play_on(game: Game, setup: Setup) -> int:
    """Deal rounds and make the opponent's moves, and say why that has to stop."""
    state, rules, view = game.state, setup.rules, scratch_state()
    while True:
        if state.phase == OVER:
            for seat in range(2):
                game.points[seat] += state.points[seat]
            if ends_match(state, rules):
                return _MATCH_END
            score = score_after(state, 0, rules), score_after(state, 1, rules)
            _deal(game, state.month + 1, next_dealer(state, rules), score, rules)
            continue
        game.legal = legal_actions(state, rules)
        if not (setup.opponent and state.player):
            return _DECISION
        observe(view, state, 1)
        action = call(setup.opponent, view, game.legal, setup.opponent_rules, game.stream, pointer(game.settings))
        if not _is_legal(game, action):
            return _ILLEGAL
        _move(game, action, rules)


@routine
def _begin_match(game: Game, setup: Setup) -> int:
    """Go on to the next match in which the caller has a decision."""
    status, start = _MATCH_END, setup.rules.start_points
    while status == _MATCH_END:
        game.match_key = random_word(setup.deal_key, game.next_pair)
        game.stream.key = random_word(setup.opponent_key, game.next_pair)
        copy_bytes(game.settings, setup.initial_settings, setup.state_size)
        game.next_pair += setup.pair_stride
        _deal(game, 1, first_dealer(game.match_key), (start, start), setup.rules)
        status = _play_on(game, setup)
    return status


@entry
def first_illegal(games: Array, actions: Array) -> int:
    """The first game whose action is illegal; -1 if there is none."""
    for index in range(len(games)):
        if not _is_legal(games[index], actions[index]):
            return index
    return -1


@entry
def step_games(setups: Array, games: Array, endings: Array, actions: Array, results: tuple[Array, ...]) -> int:
    """Make legal `actions`, and fill `results`, the arrays of a `Step`. `endings` gets the last state of each match.

    Returns -1, or the game in which the opponent chose an illegal action.
    """
    observations, masks, players, rewards, terminated, points = results
    setup, rules = setups[0], setups[0].rules
    for index in range(len(games)):
        game, state, status = games[index], games[index].state, _MATCH_END
        if actions[index] != RESTART:
            game.points[0] = game.points[1] = 0
            _move(game, actions[index], rules)
            status = _play_on(game, setup)
            points[index, 0], points[index, 1] = game.points[0], game.points[1]
            if status == _MATCH_END:
                lead = score_after(state, 0, rules) - score_after(state, 1, rules)
                won = int(lead > 0) - int(lead < 0)
                rewards[index, 0], rewards[index, 1], terminated[index] = won, -won, True
                assign(endings[index], state)
        if status == _MATCH_END:
            status = _begin_match(game, setup)
        if status == _ILLEGAL:
            return index
        players[index] = state.player
        encode_row(state, state.player, game.legal, rules, observations, masks, index)
    return -1
