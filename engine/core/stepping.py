"""The loop behind `VectorEnv`: each game is played on to its caller's next decision, match after match."""

from koikoi.engine.core.chance import below, random_word
from koikoi.engine.core.encoding import encode_row
from koikoi.engine.core.refereeing import (
    DECISION,
    EVENT,
    ILLEGAL,
    LEGAL_SHIFT,
    MATCH_END,
    NO_ACTION,
    Game,
    game_at,
    is_among,
    play_on,
    seed_player,
    setup_at,
    start,
)
from koikoi.engine.core.state import PLAY
from koikoi.engine.core.succession import score_after
from koikoi.engine.machine.calls import location
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import Array, assign

RESTART = NO_ACTION + 1
"""In place of an action: leave the match, and begin the next."""


class Episode(Game):
    """A game of a `VectorEnv`. Its `won` holds only what the caller has yet to be told."""

    next_pair: int
    opponent: int  # its place in the list of opponents
    has_begun: bool  # whether the caller has seen this match
    is_waiting: bool  # for an opponent in Python


@entry
def first_illegal(games: Array, actions: Array, rows: Array) -> int:
    """The first of these games whose action is illegal; the number of games if there is none."""
    for row in rows:
        if not is_among(games[row].signal >> LEGAL_SHIFT, actions[row]):
            return int(row)
    return len(games)


@entry
def step_games(
    setups: Array,
    games: Array,
    endings: Array,
    deal_key: int,
    opponent_key: int,
    own_seats: int,
    rows: Array,
    actions: Array,
    results: tuple[Array, ...],
) -> int:
    """Make the `actions` of these `rows`, and fill `results`, the arrays of a `Step`, where the caller is to move.

    `setups` has an address for each opponent, and `endings` gets the last state of each match. Returns the game in
    which an opponent chose an illegal action, or else the number of games.
    """
    observations, masks, players, rewards, terminated, points = results
    for row in rows:
        episode, signal = games[row], MATCH_END
        setup, game, state = setup_at(setups[episode.opponent]), game_at(location(episode)), episode.state
        if actions[row] != RESTART:
            signal = play_on(setup, game, actions[row], 0)
            if episode.has_begun:
                points[row, 0], points[row, 1] = game.won[0], game.won[1]
            if episode.has_begun and signal == MATCH_END:
                lead = score_after(state, 0, setup.rules) - score_after(state, 1, setup.rules)
                won = int(lead > 0) - int(lead < 0)
                rewards[row, 0], rewards[row, 1], terminated[row] = won, -won, True
                assign(endings[row], state)
        while signal == MATCH_END:
            pair = episode.next_pair
            episode.next_pair, episode.has_begun = pair + len(games), False
            episode.opponent = below(len(setups), random_word(~opponent_key, pair))
            setup = setup_at(setups[episode.opponent])
            start(setup, game, row, deal_key, pair, 0)
            seed_player(game, 1, random_word(opponent_key, pair))
            signal = play_on(setup, game, NO_ACTION, 0)
        if signal & EVENT == ILLEGAL:
            return int(row)
        episode.is_waiting = signal & EVENT != DECISION or state.player >= own_seats
        if not episode.is_waiting:
            players[row], episode.has_begun, game.won[0], game.won[1] = state.player, True, 0, 0
            may_have_yaku = state.phase != PLAY or state.calls[state.player] > 0  # with one, it stopped or called
            encode_row(state, state.player, signal >> LEGAL_SHIFT, setup.rules, observations, masks, row, may_have_yaku)
    return len(games)
