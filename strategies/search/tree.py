"""Information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012), for a single observer.

A node is all that the searcher would know at that point, draws included, so no choice in the tree can lean on
a card that is not yet seen. `LANES` simulations go down the tree, are valued at once, and are then backed up.
"""

import math
from typing import Annotated

import numpy as np

from koikoi.engine.core.chance import LANES, Stream, lane_keys, lane_words, next_word, pick
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import DRAW, OVER, PLAY, State
from koikoi.engine.core.turn import HAND_SIZE
from koikoi.engine.core.views import determinize, sample_hidden, unseen_by
from koikoi.engine.errors import InputError
from koikoi.engine.machine.bits import count, first_index, lowest, nth
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, Small, assign, clear, dtype_of, new, scratch
from koikoi.engine.machine.vectors import store, where
from koikoi.engine.rules import check_range
from koikoi.strategies.search.playouts import Evaluator, Worlds, evaluate
from koikoi.strategies.search.stakes import Stakes, match_value, set_stakes

MAX_SIMULATIONS = 10_000_000  # an edge's total is a 32-bit float
EXPLORATION = 13.0
_MAX_EDGES = 1 << 22  # 64 MB; a full tree stops growing, and the search goes on
_MAX_DEPTH = 48
_WIDEST_NODE = 48
_VISITS_TO_EXPAND = 4


class Edge(Record):
    """A node is a run of these, one for each action that any world might allow there."""

    total: Annotated[float, "f4"]  # of the values for the player who chooses
    visits: Small
    available: Small  # how often it was legal when its node was reached
    child: Small


class TreeSettings(Record):
    evaluator: Evaluator
    simulations: int
    exploration: float  # in the evaluator's units
    for_match: bool  # turn leads in the round into values for the match
    in_full: bool  # use the whole budget, even once the choice is settled
    root: Annotated[Array, Edge, HAND_SIZE]  # the result, in the order of the legal actions


class Search(Record):
    worlds: Worlds
    paths: Annotated[Array, "i4", LANES, _MAX_DEPTH]  # an edge's index; negated for seat 1's
    depths: Annotated[Array, "i4", LANES]
    used: int  # edges
    exploration: float
    patience: int
    stakes: Stakes


_EDGE = dtype_of(Edge)
_scratch_search = scratch(Search)


@kernel
def _edges_needed(simulations: int) -> int:
    return min((simulations // _VISITS_TO_EXPAND + 2 * LANES) * _WIDEST_NODE, _MAX_EDGES)


@kernel
def _possible(world: State, legal: int, searcher: int) -> int:
    """The actions that are legal here in some world."""
    if world.phase == DRAW or (world.phase == PLAY and world.player != searcher):
        return int(unseen_by(world, searcher) | world.shown[1 - searcher])
    return legal


@kernel
def _add_node(search: Search, edges: Array, width: int) -> int:
    node = search.used
    search.used += width
    for index in range(node, node + width):
        clear(edges[index])
    return node


@kernel
def _rough_log(number: int) -> float:
    """The natural logarithm to within 0.06, read from the bits of a float."""
    return float(np.float32(number).view(np.int32) - (127 << 23)) * (math.log(2) / 2**23)


@kernel
def _select(edges: Array, node: int, legal: int, possible: int, exploration: float, stream: Stream) -> int:
    """UCB1 among the legal actions, as a bit. An action's count of trials is how often it was available."""
    best, best_bound, untried = 0, -math.inf, 0
    while legal:
        action = lowest(legal)
        edge = edges[np.uint64(node + count(possible & (action - 1)))]
        edge.available += 1
        untried |= where(edge.visits == 0, action, 0)
        share = 1 / max(edge.visits, 1)
        bound = edge.total * share + exploration * math.sqrt(_rough_log(edge.available) * share)
        best, best_bound = where(bound > best_bound, action, best), max(bound, best_bound)
        legal ^= action
    return pick(untried, next_word(stream)) if untried else best


@kernel
def _descend(search: Search, edges: Array, lane: int, stream: Stream, rules: Options) -> None:
    world, searcher = search.worlds.states[lane], search.worlds.seat
    parent, depth = 0, 0  # edge 0 leads to the root
    while world.phase != OVER and depth < _MAX_DEPTH:
        legal = legal_actions(world, rules)
        possible = _possible(world, legal, searcher)
        if not edges[parent].child:
            is_young = edges[parent].visits < _VISITS_TO_EXPAND + search.patience * count(possible)
            if (depth and is_young) or search.used + _WIDEST_NODE > len(edges):
                break
            edges[parent].child = _add_node(search, edges, count(possible))
        node = edges[parent].child
        if world.phase == DRAW:
            action = pick(legal, next_word(stream))
        else:
            action = _select(edges, node, legal, possible, search.exploration, stream)
        parent = node + count(possible & (action - 1))
        edges[parent].visits += 1  # counted now, so that the other lanes spread out
        search.paths[lane, depth] = where(world.player == 0, parent, -parent)
        depth += 1
        apply(world, first_index(action), rules)
    search.depths[lane] = depth


@kernel
def _choose_leaves(search: Search, edges: Array, view: State, stream: Stream, rules: Options) -> None:
    """Sample a world for each lane, and take it down the tree to a leaf."""
    hidden, opponent = lane_words(), 1 - view.player
    store(sample_hidden(view, opponent, lane_keys(next_word(stream)), rules), hidden.words)
    for lane in range(LANES):
        determinize(search.worlds.states[lane], view, opponent, hidden.words[lane])
        _descend(search, edges, lane, stream, rules)


@kernel
def _back_up(search: Search, edges: Array, settings: TreeSettings) -> None:
    for lane in range(LANES):
        value = search.worlds.values[lane]
        value = match_value(search.stakes, value) if settings.for_match else value
        for depth in range(search.depths[lane]):
            step = search.paths[lane, depth]
            edges[np.uint64(abs(step))].total += where(step > 0, value, -value)


@kernel
def _lead_in_visits(edges: Array, choices: int) -> int:
    """How far the root's most visited action is ahead of the next."""
    most = next_most = 0
    for rank in range(choices):
        visits = edges[1 + rank].visits
        most, next_most = max(most, visits), max(next_most, min(most, visits))
    return most - next_most


@routine
def _simulate(edges: Array, view: State, choices: int, settings: TreeSettings, stream: Stream, rules: Options) -> None:
    search = _scratch_search()
    search.used, search.exploration, search.worlds.seat = 0, settings.exploration, view.player
    search.patience = settings.evaluator.patience
    set_stakes(search.stakes, view, rules)
    _add_node(search, edges, 1)
    for left in range(settings.simulations, 0, -LANES):
        if left < settings.simulations and not settings.in_full and _lead_in_visits(edges, choices) > left + LANES:
            break
        _choose_leaves(search, edges, view, stream, rules)
        evaluate(search.worlds, next_word(stream), rules, settings.evaluator)
        _back_up(search, edges, settings)


@entry
def search_tree(view: State, legal: int, rules: Options, stream: Stream, settings: TreeSettings) -> int:
    """Search, leave the root's edges in `settings.root`, and return the action that was visited most."""
    if count(legal) == 1 and not settings.in_full:
        return first_index(legal)
    edges = np.empty(_edges_needed(settings.simulations), _EDGE)
    _simulate(edges, view, count(legal), settings, stream, rules)
    best = 0
    for rank in range(count(legal)):
        edge, rival = edges[1 + rank], edges[1 + best]
        assign(settings.root[rank], edge)
        if (edge.visits, edge.total) > (rival.visits, rival.total):
            best = rank
    return first_index(nth(legal, best))


def tree_settings(simulations: int, exploration: float, evaluator: Evaluator) -> TreeSettings:
    settings = new(TreeSettings)
    settings.simulations, settings.exploration, settings.evaluator = simulations, exploration, evaluator
    return settings


def check_budget(simulations: int, exploration: float = 0.0) -> None:
    check_range("sims", simulations, 1, MAX_SIMULATIONS)
    if isinstance(exploration, bool) or not isinstance(exploration, int | float) or not 0 <= exploration <= 1e6:
        raise InputError(f"exploration must be a number from 0 to 1,000,000, not {exploration!r}")
