"""The built-in strategies by name."""

from importlib import import_module

from koikoi.strategies.base import CompiledStrategy

_CLASSES = {
    "random": "random_play.Random",
    "greedy": "greedy.Greedy",
    "heuristic": "heuristic.Heuristic",
    "montecarlo": "montecarlo.MonteCarlo",
    "ismcts": "ismcts.Ismcts",
    "learned": "learned.Learned",
    "champion": "champion.Champion",
}
BUILTIN_NAMES = tuple(_CLASSES)

DEFAULT_FIELD = (
    "random",
    "greedy",
    "heuristic",
    "montecarlo:sims=1000",
    "ismcts:sims=1000",
    "learned",
    "champion:sims=300",
)
"""The players of a tournament that names none. The searches get light budgets, which show in their names."""


def builtin_class(name: str) -> type[CompiledStrategy]:
    """A built-in's class. Only its own module is imported, which keeps start-up short."""
    module, _, attribute = _CLASSES[name].rpartition(".")
    found: type[CompiledStrategy] = getattr(import_module(f"koikoi.strategies.{module}"), attribute)
    return found
