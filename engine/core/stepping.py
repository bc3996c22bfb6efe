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
    is_among,
    play_on,
    seed_player,
    setup_at,
    start,
)
from koikoi.engine.core.state import State
from koikoi.engine.machine.jit import entry, kernel
from koikoi.engine.machine.records import Array, Record, assign

RESTART = NO_ACTION + 1
"""In place of an action: leave the match, and begin the next."""


class Episode(Record):
    """What the environment keeps beside each `Game`."""

    next_pair: int
    opponent: int  # its place in the list of opponents
    rounds_reported: int
    has_begun: bool  # whether the caller has seen this match
    is_waiting: bool  # for an opponent in Python


@entry
def first_illegal(games: Array, actions: Array, rows: Array) -> int:
    """The first of these games whose action is illegal; the number of games if there is none."""
    for row in rows:
        if not is_among(games[row].signal >> LEGAL_SHIFT, actions[row]):
            return int(row)
    return len(games)


@kernel
def _report(game: Game, episode: Episode, ending: State, results: tuple[Array, ...], row: int) -> None:
    _, _, _, rewards, terminated, points = results
    for month in range(episode.rounds_reported, game.result.rounds):
        for seat in range(2):
            points[row, seat] += game.result.points[month, seat]
    if game.signal == MATCH_END:
        lead = game.result.score[0] - game.result.score[1]
        won = int(lead > 0) - int(lead < 0)
        rewards[row, 0], rewards[row, 1], terminated[row] = won, -won, True
        assign(ending, game.state)


@entry
def step_games(
    setups: Array,
    games: Array,
    episodes: Array,
    endings: Array,
    keys: tuple[int, int],
    own_seats: int,
    rows: Array,
    actions: Array,
    results: tuple[Array, ...],
) -> int:
    """Make the `actions` of these `rows`, and fill `results`, the arrays of a `Step`, where the caller is to move.

    `setups` has an address for each opponent, `keys` seed the deals and the opponents, and `endings` gets the last
    state of each match. Returns the game in which an opponent chose an illegal action, or else the number of games.
    """
    (deal_key, opponent_key), (observations, masks, players, _, _, _) = keys, results
    for row in rows:
        game, episode, signal = games[row], episodes[row], MATCH_END
        setup = setup_at(setups[episode.opponent])
        if actions[row] != RESTART:
            signal = play_on(setup, game, actions[row], 0)
            if episode.has_begun:
                _report(game, episode, endings[row], results, row)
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
        seat, episode.rounds_reported = game.state.player, game.result.rounds
        episode.is_waiting = signal & EVENT != DECISION or seat >= own_seats
        if not episode.is_waiting:
            players[row], episode.has_begun = seat, True
            encode_row(game.state, seat, signal >> LEGAL_SHIFT, setup.rules, observations, masks, row)
    return len(games)
