"""Finds the class that a spec names. This runs the bot's code."""

import inspect
import pickle
import sys
from collections.abc import Iterable, Mapping
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType

from koikoi.engine.errors import InputError
from koikoi.strategies.base import Strategy
from koikoi.strategies.builtin import builtin_class
from koikoi.strategies.loading.importing import import_privately
from koikoi.strategies.players.modules import installed_package
from koikoi.strategies.players.spec import Form, PlayerSpec, held_classes


def pickle_held(specs: Iterable[PlayerSpec]) -> dict[str, bytes]:
    """By handle, the classes that only this process has: those of a script, a notebook or a function."""
    import cloudpickle

    pickled = {}
    for spec in specs:
        if spec.handle in held_classes and _is_only_here(strategy := class_of(spec)):
            try:
                pickled[spec.handle] = cloudpickle.dumps(strategy)
            except Exception as error:
                raise InputError(
                    f"cannot send {spec.name} to the workers, since it uses something that cannot be copied ({error}). "
                    "Make that in the class's `load` method, or pass debug=True"
                ) from None
    return pickled


def hold_pickled(pickled: Mapping[str, bytes]) -> None:
    """Keep another process's classes. Unpickling runs a bot's imports, so it waits until the bot is loaded."""
    held_classes.update(pickled)


def _is_only_here(strategy: type[Strategy]) -> bool:
    module = strategy.__module__
    return module == "__main__" or getattr(sys.modules.get(module), strategy.__qualname__, None) is not strategy


def class_of(spec: PlayerSpec) -> type[Strategy]:
    if spec.form == Form.BUILTIN:
        return builtin_class(spec.target)
    if spec.handle in held_classes:
        held = held_classes[spec.handle]
        strategy: type[Strategy] = pickle.loads(held) if isinstance(held, bytes) else held
    elif "<locals>" in spec.class_name or spec.target == "__main__":
        raise InputError("another process cannot find this class: define it at the top level of a .py file")
    else:
        module = _module_of(spec)
        strategy = _named_class(module, spec.class_name) if spec.class_name else _only_class(module, spec)
    if inspect.isabstract(strategy):
        missing = ", ".join(sorted(strategy.__abstractmethods__))
        raise InputError(f"{strategy.__name__} must define the method {missing}")
    return strategy


def _module_of(spec: PlayerSpec) -> ModuleType:
    """A library is imported as usual. So is a module that this process has, unless a journal must see it run."""
    if spec.form != Form.FILE:
        known = getattr(sys.modules.get(spec.target), "__file__", None)
        if not spec.files or installed_package(spec) or (known == spec.files[0].path and not spec.journal):
            return import_module(spec.target)
    return import_privately(spec)


def _strategies_in(module: ModuleType) -> dict[str, type[Strategy]]:
    """Those that it defines or, if there are none, those that it imports from anywhere but koikoi."""
    classes = {
        name: each
        for name, each in vars(module).items()
        if isinstance(each, type) and issubclass(each, Strategy) and not each.__module__.startswith("koikoi.")
    }
    return {name: each for name, each in classes.items() if each.__module__ == module.__name__} or classes


def _named_class(module: ModuleType, name: str) -> type[Strategy]:
    try:
        found: object = reduce(getattr, name.split("."), module)
    except AttributeError:
        known = ", ".join(_strategies_in(module)) or "none"
        raise InputError(f"there is no class {name!r}; the strategies in {module.__file__} are: {known}") from None
    if not (isinstance(found, type) and issubclass(found, Strategy)):
        raise InputError(f"{name} is not a subclass of koikoi.Strategy")
    return found


def _only_class(module: ModuleType, spec: PlayerSpec) -> type[Strategy]:
    found = _strategies_in(module)
    if not found:
        raise InputError(f"{module.__file__} has no subclass of koikoi.Strategy; `koikoi new PATH` writes an example")
    complete = {name: each for name, each in found.items() if not inspect.isabstract(each)} or found
    public = {name: each for name, each in complete.items() if not name.startswith("_")} or complete
    if len(set(public.values())) > 1:
        example = f"{Path(spec.target).name}:{next(iter(public))}"
        raise InputError(f"the file has several strategies ({', '.join(public)}): choose one, as in {example}")
    return next(iter(public.values()))
