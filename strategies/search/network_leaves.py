"""The network as the evaluator of a tree's leaves."""

from koikoi.engine.core.options import Options
from koikoi.engine.machine.calls import record_at
from koikoi.engine.machine.jit import entry
from koikoi.strategies.network.equity import point_worth
from koikoi.strategies.network.nnue import OUTCOMES
from koikoi.strategies.network.queries import NetworkHandle, winning_chance
from koikoi.strategies.search.playouts import Evaluator, Worlds

_MOST_POINTS = 50.0  # where few points matter, a small chance would otherwise count as very many
_handle_at = record_at(NetworkHandle)


@entry
def network_values(worlds: Worlds, key: int, rules: Options, evaluator: Evaluator) -> int:
    """Each world is judged by its mover. Chances become points, so that one exploration constant serves all leaves."""
    network = _handle_at(evaluator.settings)
    for lane in range(worlds.count):
        world = worlds.states[lane]
        mover = world.player & 1
        chance = winning_chance(network, world, mover, rules)
        worths = network.evaluators[mover].worths
        level = (worths[0] + worths[OUTCOMES // 2]) / 2  # a round that nobody wins
        points = min(max((chance - level) / point_worth(worths), -_MOST_POINTS), _MOST_POINTS)
        worlds.values[lane] = (1 - 2 * mover) * points
    return 0
