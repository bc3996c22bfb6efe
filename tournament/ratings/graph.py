"""Questions about a directed graph of players, given as a square matrix of edges."""

import numpy as np

from koikoi.tournament.ratings.scale import Bools, Ints


def components(edges: Bools) -> Ints:
    """For each node, the lowest node that it both reaches and is reached by."""
    reach = edges | np.eye(len(edges), dtype=bool)
    for _ in range(len(edges).bit_length()):
        steps = reach.astype(np.float32)
        reach = steps @ steps > 0
    return np.asarray((reach & reach.T).argmax(axis=1))


def shortest_cycle(edges: Bools, start: int) -> tuple[int, ...]:
    """A shortest way from `start` back to itself, without its last step; empty if there is none."""
    paths: list[tuple[int, ...]] = [(start,)]
    unseen = np.arange(len(edges)) != start
    for path in paths:  # grows as it is read: a breadth-first search
        if edges[path[-1], start]:
            return path
        onward = np.flatnonzero(edges[path[-1]] & unseen)
        unseen[onward] = False
        paths.extend((*path, node) for node in onward.tolist())
    return ()
