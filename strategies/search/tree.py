"""Information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012), for a single observer.

A batch of simulations goes down the tree, is valued at once, and is then backed up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.core.chance import Stream, next_word
from koikoi.engine.core.moves import apply
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import OVER, State
from koikoi.engine.core.views import determinize, observe
from koikoi.engine.errors import InputError, check_range
from koikoi.engine.lanes.loading import sample_hands
from koikoi.engine.machine.bits import count, first_index, lowest, nth, shift_down
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, assign, clear, dtype_of, new, scratch
from koikoi.strategies.search.nodes import BLOCK, MOST_BLOCKS, Edges, Node, blocks_of, breadth, choose, edge_actions
from koikoi.strategies.search.playouts import MAX_BATCH, MIN_BATCH, Evaluator, Worlds, evaluate, whole_batches
from koikoi.strategies.search.stakes import Stakes, match_value, set_stakes

MAX_SIMULATIONS = 10_000_000  # an edge's total and visits are 32-bit floats
EXPLORATION = 13.0
_MAX_NODES, _MAX_BLOCKS = 1 << 17, 1 << 19  # about 60 MB each; a full tree stops growing, and the search goes on
_MAX_DEPTH = 48
_VISITS_TO_EXPAND = 4
_DONE_PER_PENDING = 4  # a batch chooses without its own results, so it stays small beside what is known


class TreeSettings(Record):
    evaluator: Evaluator
    simulations: int
    exploration: float  # in the evaluator's units
    for_match: bool  # turn leads in the round into values for the match
    in_full: bool  # use the whole budget, even once the choice is settled
    root: Edges  # the result, in the order of the legal actions


@dataclass(frozen=True)
class SearchResult:
    best: Action
    """The action that was visited most."""
    visits: dict[Action, int]
    values: dict[Action, float]
    """The mean value of each action."""


class _Path(Record):
    """One simulation's way down the tree."""

    node: int
    action: int  # the one chosen there, as a bit
    length: int
    seats: int  # a bit for each edge: who chose it
    edges: Annotated[Array, "u4", _MAX_DEPTH]  # numbered through all blocks


class Search(Record):
    worlds: Worlds
    paths: Annotated[Array, _Path, MAX_BATCH]
    nodes_used: int
    blocks_used: int
    exploration: float
    patience: int
    stakes: Stakes


_NODE, _EDGES = dtype_of(Node), dtype_of(Edges)
_scratch_search = scratch(Search)


@routine
def _add_node(search: Search, nodes: Array, blocks: Array, world: State, actions: int) -> int:
    node = nodes[search.nodes_used]
    node.actions, node.first_block = actions, search.blocks_used
    observe(node.seen, world, search.worlds.seat)
    search.nodes_used += 1
    search.blocks_used += blocks_of(node)
    for block in range(node.first_block, search.blocks_used):
        clear(blocks[np.uint64(block)])
    return search.nodes_used - 1


@kernel
def _step(search: Search, nodes: Array, blocks: Array, first: int, group: int, word: int, rules: Options) -> None:
    """Choose the next edge for a group of simulations that stand at one node."""
    node = nodes[np.uint64(search.paths[first].node)]
    place = choose(node, blocks, search.worlds.hidden[first], group, search.exploration, word, rules)
    edge = BLOCK * node.first_block + place
    blocks[np.uint64(edge // BLOCK)].visits[edge % BLOCK] += np.float32(group)  # now, so that the batch spreads out
    for lane in range(first, first + group):
        path = search.paths[np.uint64(lane)]
        path.edges[np.uint64(path.length)], path.action = edge, nth(node.actions, place)
        path.seats |= node.seen.player << path.length
        path.length += 1


@kernel
def _follow(search: Search, nodes: Array, blocks: Array, lane: int, rules: Options) -> bool:
    """Move a simulation to the node behind its last edge. At a leaf, make its world instead and return False."""
    path, worlds = search.paths[lane], search.worlds
    edge = path.edges[path.length - 1]
    edges, slot = blocks[edge // BLOCK], edge % BLOCK
    if not edges.children[slot]:
        world = worlds.states[lane]
        determinize(world, nodes[np.uint64(path.node)].seen, 1 - worlds.seat, worlds.hidden[lane])
        apply(world, first_index(path.action), rules)
        is_young = edges.visits[slot] < _VISITS_TO_EXPAND + search.patience * breadth(world, worlds.seat, rules)
        is_full = search.nodes_used == len(nodes) or search.blocks_used + MOST_BLOCKS > len(blocks)
        if is_young or is_full or world.phase == OVER or path.length == _MAX_DEPTH:
            return False
        edges.children[slot] = _add_node(search, nodes, blocks, world, edge_actions(world, worlds.seat, rules))
    path.node = edges.children[slot]
    worlds.hidden[lane] &= ~path.action
    return True


@kernel
def _descend(search: Search, nodes: Array, blocks: Array, stream: Stream, rules: Options) -> None:
    """Take a batch from the root to its leaves, a level at a time, so that the processor can overlap their choices."""
    for lane in range(search.worlds.count):
        path = search.paths[lane]
        path.node = path.length = path.seats = 0
    # Choices at the root wait on one another, so a batch of any size makes only `MIN_BATCH` of them.
    going, group = shift_down(-1, 64 - search.worlds.count), search.worlds.count // MIN_BATCH
    while going:
        waiting = going
        while waiting:
            _step(search, nodes, blocks, first_index(waiting), group, next_word(stream), rules)
            waiting &= -1 << first_index(waiting) << group
        waiting, group = going, 1
        while waiting:
            if not _follow(search, nodes, blocks, first_index(waiting), rules):
                going ^= lowest(waiting)
            waiting ^= lowest(waiting)


@kernel
def _back_up(search: Search, blocks: Array, settings: TreeSettings) -> None:
    worlds = search.worlds
    if settings.for_match:
        for lane in range(worlds.count):
            worlds.values[lane] = match_value(search.stakes, worlds.values[lane])
    for lane in range(worlds.count):
        value = np.float32(worlds.values[lane])
        path = search.paths[lane]
        for depth in range(path.length):
            edge = path.edges[depth]
            blocks[edge // BLOCK].totals[edge % BLOCK] += value * np.float32(1 - 2 * (path.seats >> depth & 1))


@kernel
def _lead_in_visits(root: Edges) -> int:
    """How far the most visited action is ahead of the next."""
    most = next_most = 0
    for slot in range(BLOCK):
        visits = int(root.visits[slot])
        most, next_most = max(most, visits), max(next_most, min(most, visits))
    return most - next_most


@routine
def _simulate(
    nodes: Array, blocks: Array, view: State, legal: int, settings: TreeSettings, stream: Stream, rules: Options
) -> None:
    search = _scratch_search()
    search.nodes_used = search.blocks_used = 0
    search.exploration, search.patience = settings.exploration, settings.evaluator.patience
    worlds, done, budget = search.worlds, 0, whole_batches(settings.simulations)
    worlds.seat, worlds.of_one_view = view.player, False
    set_stakes(search.stakes, view, rules)
    _add_node(search, nodes, blocks, view, legal)
    while done < budget and (settings.in_full or _lead_in_visits(blocks[0]) <= budget - done):
        worlds.count = min(max(done // _DONE_PER_PENDING & -MIN_BATCH, MIN_BATCH), MAX_BATCH, budget - done)
        sample_hands(worlds.hidden, worlds.count, view, 1 - view.player, next_word(stream), rules)
        _descend(search, nodes, blocks, stream, rules)
        evaluate(worlds, next_word(stream), rules, settings.evaluator)
        _back_up(search, blocks, settings)
        done += worlds.count


@entry
def search_tree(view: State, legal: int, rules: Options, stream: Stream, settings: TreeSettings) -> int:
    """Search, leave the root's edges in `settings.root`, and return the action that was visited most."""
    if count(legal) == 1 and not settings.in_full:
        return first_index(legal)
    size = min(settings.simulations // _VISITS_TO_EXPAND + MAX_BATCH, _MAX_NODES)
    nodes, blocks = np.empty(size, _NODE), np.empty(min(size * MOST_BLOCKS, _MAX_BLOCKS), _EDGES)
    _simulate(nodes, blocks, view, legal, settings, stream, rules)
    assign(settings.root, blocks[0])
    best, visits, totals = 0, settings.root.visits, settings.root.totals
    for rank in range(count(legal)):
        if visits[rank] > visits[best] or (visits[rank] == visits[best] and totals[rank] > totals[best]):
            best = rank
    return first_index(nth(legal, best))


def tree_settings(simulations: int, exploration: float, evaluator: Evaluator) -> TreeSettings:
    settings = new(TreeSettings)
    settings.simulations, settings.exploration, settings.evaluator = simulations, exploration, evaluator
    return settings


def tree_result(settings: TreeSettings, actions: Sequence[Action]) -> SearchResult:
    """The result of the last search, whose legal actions these were."""
    visits = {action: int(settings.root.visits[rank]) for rank, action in enumerate(actions)}
    values = {action: float(settings.root.totals[rank]) / visits[action] for rank, action in enumerate(actions)}
    return SearchResult(max(actions, key=lambda action: (visits[action], values[action])), visits, values)


def check_budget(simulations: int, exploration: float = 0.0) -> None:
    check_range("sims", simulations, 1, MAX_SIMULATIONS)
    if isinstance(exploration, bool) or not isinstance(exploration, int | float) or not 0 <= exploration <= 1e6:
        raise InputError(f"exploration must be a number from 0 to 1,000,000, not {exploration!r}")
