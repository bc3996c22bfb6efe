"""Evaluators: compiled functions that value a batch of worlds, as seat 0's lead in points."""

from collections.abc import Callable
from typing import Annotated

from koikoi.engine.core.chance import Stream, pick, random_word
from koikoi.engine.core.moves import apply, lead, legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import ACTION_COUNT, DRAW, OVER, State, scratch_state
from koikoi.engine.core.views import determinize, observe
from koikoi.engine.errors import IllegalActionError
from koikoi.engine.lanes.cards import seed_lanes
from koikoi.engine.lanes.loading import load_states, sample_hands, spread_view
from koikoi.engine.lanes.piles import YakuTables
from koikoi.engine.lanes.rounds import Lanes, play_out, play_out_randomly, scratch_lanes
from koikoi.engine.machine.bits import count, first_index
from koikoi.engine.machine.byte_vectors import WIDTH
from koikoi.engine.machine.calls import call, pointer
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, assign, clone, scratch
from koikoi.engine.machine.vectors import store
from koikoi.strategies.search.greedy_lanes import greedy_card, greedy_takes_first

MIN_BATCH, MAX_BATCH = 16, 64
"""A batch is a multiple of the first, up to the second. They shape results, so all processors have the same."""


class Evaluator(Record):
    """Addresses: of `function(worlds, key, rules, evaluator)`, and of the policy that it plays by, if any."""

    function: int
    policy: int
    settings: int
    # A young node chooses almost at random: worse than a good policy, and slower than a random one. So a node is
    # added to a tree only after this many visits for each of its actions.
    patience: int
    in_lanes: bool
    tables: YakuTables  # for playouts in lanes


class Worlds(Record):
    """A batch of `count` rounds in any phase, and their values. An evaluator may overwrite the rounds."""

    states: Annotated[Array, State, MAX_BATCH]
    values: Annotated[Array, "f8", MAX_BATCH]
    hidden: Annotated[Array, "i8", MAX_BATCH]  # the opponent's cards that were sampled for each
    count: int
    seat: int  # the searching player
    of_one_view: bool  # for playouts in lanes: `states` has only that view, to which they add `hidden` themselves


scratch_worlds = scratch(Worlds)
_scratch_stream = scratch(Stream)


@kernel
def whole_batches(number: int) -> int:
    return max(number + MIN_BATCH - 1 & -MIN_BATCH, MIN_BATCH)


@kernel
def evaluate(worlds: Worlds, key: int, rules: Options, evaluator: Evaluator) -> None:
    call(evaluator.function, worlds, key, rules, evaluator)


@kernel
def mean_lead(playouts: Evaluator, state: State, seat: int, number: int, key: int, rules: Options) -> float:
    """A seat's mean lead over at least `number` playouts from a world, or from its view in sampled worlds.

    The same key gives the same worlds and draws.
    """
    worlds, number, total = scratch_worlds(), whole_batches(number), 0.0
    opponent = 1 - seat
    is_world = count(state.hand[opponent]) == state.hand_size[opponent]
    worlds.seat, worlds.of_one_view = seat, playouts.in_lanes
    assign(worlds.states[0], state)
    store(0, worlds.hidden)
    for done in range(0, number, MAX_BATCH):
        worlds.count = min(number - done, MAX_BATCH)
        if not is_world:
            sample_hands(worlds.hidden, worlds.count, state, opponent, random_word(key, done), rules)
        if not worlds.of_one_view:
            for lane in range(worlds.count):
                determinize(worlds.states[lane], state, opponent, worlds.hidden[lane])
        evaluate(worlds, random_word(key, done + 1), rules, playouts)
        for lane in range(worlds.count):
            total += worlds.values[lane]
    return (1 - 2 * seat) * total / number


@kernel
def _play_in_lanes(
    worlds: Worlds, key: int, rules: Options, tables: YakuTables, play: Callable[[Lanes, YakuTables, Options], None]
) -> int:
    lanes = scratch_lanes()
    for first in range(0, worlds.count, WIDTH):
        used = min(worlds.count - first, WIDTH)
        load_states(lanes, worlds.states, 0 if worlds.of_one_view else first, 1 if worlds.of_one_view else used, rules)
        if worlds.of_one_view:
            spread_view(lanes, worlds.hidden, first, 1 - worlds.seat)
        seed_lanes(lanes.stream, key, first)
        play(lanes, tables, rules)
        for lane in range(used):
            worlds.values[first + lane] = lanes.lead[lane]
    return 0


@routine
def _play_out_greedily(lanes: Lanes, tables: YakuTables, rules: Options) -> None:
    play_out(lanes, tables, rules, greedy_card, greedy_takes_first, False)


@entry
def random_playouts(worlds: Worlds, key: int, rules: Options, evaluator: Evaluator) -> int:
    return _play_in_lanes(worlds, key, rules, evaluator.tables, play_out_randomly)


@entry
def greedy_playouts(worlds: Worlds, key: int, rules: Options, evaluator: Evaluator) -> int:
    return _play_in_lanes(worlds, key, rules, evaluator.tables, _play_out_greedily)


@entry
def policy_playouts(worlds: Worlds, key: int, rules: Options, evaluator: Evaluator) -> int:
    """Playouts by any compiled policy, one world after another. Each side sees only its own view."""
    view, stream = scratch_state(), _scratch_stream()
    for lane in range(worlds.count):
        world, draws = worlds.states[lane], random_word(key, lane)
        stream.key = random_word(key, MAX_BATCH + lane)
        while world.phase != OVER:
            legal = legal_actions(world, rules)
            if world.phase == DRAW:
                action = first_index(pick(legal, random_word(draws, world.turn)))
            else:
                observe(view, world, world.player)
                action = call(evaluator.policy, view, legal, clone(rules), stream, pointer(evaluator.settings))
                if not (0 <= action < ACTION_COUNT and legal >> action & 1):
                    raise IllegalActionError("the playout policy chose an illegal action")
            apply(world, action, rules)
        worlds.values[lane] = lead(world, 0)
    return 0
