"""The tree of an information-set search, and the choice of an action at a node.

A node is all that the searcher would know at that point, draws included, so no choice in the tree can lean on a card
that is not yet seen. Worlds differ only in the opponent's hidden cards, so a node keeps the searcher's view, and a
simulation passes through it without making a move.
"""

import math
from typing import Annotated, Any

import numpy as np

from koikoi.engine.core.chance import pick
from koikoi.engine.core.deck import DECK
from koikoi.engine.core.moves import legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import DRAW, PLAY, State
from koikoi.engine.core.turn import HAND_SIZE, playable
from koikoi.engine.core.views import unseen_by
from koikoi.engine.machine.bits import count, first_index, larger
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Array, Record, scratch
from koikoi.engine.machine.vectors import (
    as_floats,
    float_bits,
    lane_bits,
    lane_max,
    lanes_of,
    load,
    square_root,
    store,
    where,
)

BLOCK = HAND_SIZE
"""Edges are kept in blocks of this many, to be compared as vectors. One block serves a choice among known actions."""
MOST_BLOCKS = 48 // BLOCK


class Edges(Record):
    totals: Annotated[Array, "f4", BLOCK]  # of the values for the player who chooses
    visits: Annotated[Array, "f4", BLOCK]
    available: Annotated[Array, "f4", BLOCK]  # how often each was legal when its node was reached
    children: Annotated[Array, "i4", BLOCK]  # a node's index, or 0


class Node(Record):
    actions: int  # those that have an edge, in order: the legal ones or, where they differ by world, all cards
    first_block: int
    seen: State  # the searcher's view


class _Bounds(Record):
    blocks: Annotated[Array, "f4", MOST_BLOCKS, BLOCK]


_scratch_bounds = scratch(_Bounds)


@kernel
def _is_hidden(state: State, searcher: int) -> bool:
    """Whether the legal actions differ from world to world."""
    return state.phase == DRAW or (state.phase == PLAY and state.player != searcher)


@kernel
def edge_actions(world: State, searcher: int, rules: Options) -> int:
    return DECK if _is_hidden(world, searcher) else legal_actions(world, rules)


@kernel
def breadth(world: State, searcher: int, rules: Options) -> int:
    """How many actions are legal here in some world."""
    return count(unseen_by(world, searcher) if _is_hidden(world, searcher) else legal_actions(world, rules))


@kernel
def blocks_of(node: Node) -> int:
    return MOST_BLOCKS if node.actions == DECK else 1


@kernel
def _bounds(edges: Edges, legal: int, group: int, exploration: float) -> Any:
    """UCB1, in which an action's trials are how often it was available. One that was never tried comes first."""
    visits = load(edges.visits)
    is_legal = lanes_of(legal, visits)
    available = where(is_legal, load(edges.available) + group, load(edges.available))
    store(available, edges.available)
    logarithm = as_floats(float_bits(available) - (127 << 23)) * (math.log(2) / 2**23)  # to within 0.06
    bounds = load(edges.totals) / visits + square_root(logarithm / visits) * exploration
    return where(is_legal, where(visits == 0, math.inf, bounds), -math.inf)


@kernel
def _select(blocks: Array, first: int, number: int, legal: int, group: int, exploration: float) -> int:
    """Of the `legal` edges, those with the highest bound."""
    bounds = _scratch_bounds()
    store(-math.inf, bounds.blocks, 0)
    highest = load(bounds.blocks, 0)
    for block in range(number):
        store(
            _bounds(blocks[np.uint64(first + block)], legal >> BLOCK * block, group, exploration), bounds.blocks, block
        )
        highest = larger(highest, load(bounds.blocks, block))
    best, top = 0, lane_max(highest)
    for block in range(number):
        best |= lane_bits(load(bounds.blocks, block) == top, 0) << BLOCK * block
    return best & legal or legal  # none is best if an evaluator gave no number


@kernel
def choose(node: Node, blocks: Array, hidden: int, group: int, exploration: float, word: int, rules: Options) -> int:
    """The place among a node's edges of an action in the world where the opponent's hidden cards are `hidden`.

    It counts as the choice of a `group` of simulations.
    """
    view = node.seen
    if view.phase == DRAW:
        best = view.stock & ~hidden
    elif node.actions == DECK:
        legal = playable(view.hand[view.player & 1] | hidden, view.field, rules)
        best = _select(blocks, node.first_block, MOST_BLOCKS, legal, group, exploration)
    else:
        best = _select(blocks, node.first_block, 1, (1 << count(node.actions)) - 1, group, exploration)
    return first_index(pick(best, word))
