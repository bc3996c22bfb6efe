"""Evaluators: compiled functions that value `LANES` worlds at a time, as seat 0's lead in points."""

from typing import Annotated

from koikoi.engine.core.chance import LANES, Stream, lane_keys, lane_words, noise, pick
from koikoi.engine.core.lanes import Lanes, play_out, play_out_randomly, put, scratch_lanes
from koikoi.engine.core.moves import apply, lead, legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import ACTION_COUNT, DRAW, OVER, State, scratch_state
from koikoi.engine.core.views import determinize, observe, sample_hidden
from koikoi.engine.errors import IllegalActionError
from koikoi.engine.machine.bits import count, first_index
from koikoi.engine.machine.calls import call, pointer
from koikoi.engine.machine.jit import entry, kernel
from koikoi.engine.machine.records import Array, Record, clone, scratch
from koikoi.engine.machine.vectors import store
from koikoi.strategies.policies.greedy import greedy_card, greedy_match


class Evaluator(Record):
    """Addresses: of `function(worlds, key, rules, evaluator)`, and of the policy that it plays by, if any."""

    function: int
    policy: int
    settings: int
    # A young node chooses almost at random, which is worse than a good policy. So a node is added to a tree only
    # after this many visits for each of its actions.
    patience: int


class Worlds(Record):
    """Rounds in any phase, and their values. An evaluator may overwrite the rounds."""

    states: Annotated[Array, State, LANES]
    values: Annotated[Array, "f8", LANES]
    seat: int  # the searching player


scratch_worlds = scratch(Worlds)
_scratch_stream = scratch(Stream)


@kernel
def evaluate(worlds: Worlds, key: int, rules: Options, evaluator: Evaluator) -> None:
    call(evaluator.function, worlds, key, rules, evaluator)


@kernel
def mean_lead(playouts: Evaluator, state: State, seat: int, number: int, key: int, rules: Options) -> float:
    """A seat's mean lead over at least `number` playouts from a world, or from its view in sampled worlds.

    The same key gives the same worlds and draws.
    """
    worlds, hidden, opponent = scratch_worlds(), lane_words(), 1 - seat
    worlds.seat, batches, total = seat, max(-(-number // LANES), 1), 0.0
    store(0, hidden.words)
    for batch in range(batches):
        if count(state.hand[opponent]) < state.hand_size[opponent]:
            store(sample_hidden(state, opponent, lane_keys(noise(key, 2 * batch)), rules), hidden.words)
        for lane in range(LANES):
            determinize(worlds.states[lane], state, opponent, hidden.words[lane])
        evaluate(worlds, noise(key, 2 * batch + 1), rules, playouts)
        for lane in range(LANES):
            total += worlds.values[lane]
    return (1 - 2 * seat) * total / (batches * LANES)


@kernel
def _load_lanes(lanes: Lanes, worlds: Worlds) -> None:
    for lane in range(LANES):
        put(lanes, lane, worlds.states[lane])


@kernel
def _read_lanes(lanes: Lanes, worlds: Worlds) -> int:
    for lane in range(LANES):
        worlds.values[lane] = lanes.lead[lane]
    return 0


@entry
def random_playouts(worlds: Worlds, key: int, rules: Options, evaluator: Evaluator) -> int:
    lanes = scratch_lanes()
    _load_lanes(lanes, worlds)
    play_out_randomly(lanes, key, rules)
    return _read_lanes(lanes, worlds)


@entry
def greedy_playouts(worlds: Worlds, key: int, rules: Options, evaluator: Evaluator) -> int:
    lanes = scratch_lanes()
    _load_lanes(lanes, worlds)
    play_out(lanes, key, rules, greedy_card, greedy_match, False)
    return _read_lanes(lanes, worlds)


@entry
def policy_playouts(worlds: Worlds, key: int, rules: Options, evaluator: Evaluator) -> int:
    """Playouts by any compiled policy, one world after another. Each side sees only its own view."""
    view, stream = scratch_state(), _scratch_stream()
    for lane in range(LANES):
        world, draws = worlds.states[lane], noise(key, lane)
        stream.key = noise(key, LANES + lane)
        while world.phase != OVER:
            legal = legal_actions(world, rules)
            if world.phase == DRAW:
                action = first_index(pick(legal, noise(draws, world.turn)))
            else:
                observe(view, world, world.player)
                action = call(evaluator.policy, view, legal, clone(rules), stream, pointer(evaluator.settings))
                if not (0 <= action < ACTION_COUNT and legal >> action & 1):
                    raise IllegalActionError("the playout policy chose an illegal action")
            apply(world, action, rules)
        worlds.values[lane] = lead(world, 0)
    return 0
