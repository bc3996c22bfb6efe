"""A user's function, compiled into a policy or an evaluator, and cached."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import FunctionType, SimpleNamespace
from typing import Any

import numba

from koikoi.engine.core.chance import Stream
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.errors import InputError
from koikoi.engine.machine.failures import CompileError, fault_at
from koikoi.engine.machine.jit import address_of, entry
from koikoi.engine.machine.records import clone, new
from koikoi.engine.policy import Policy
from koikoi.strategies.numba_bots.attributes import Attributes
from koikoi.strategies.numba_bots.fingerprint import fingerprint
from koikoi.strategies.search.evaluators import CompiledEvaluator
from koikoi.strategies.search.playouts import Evaluator, Worlds

_POLICY_FORM = "(view, legal, rules, stream), or the same after self"

# The templates. Each user's function gets a copy of one, in whose globals it is `_user`.
_user: Any = None


def _as_policy(view: State, legal: int, rules: Options, stream: Stream, bot: Attributes) -> Any:
    return numba.int64(_user(view, legal, rules, stream))


def _as_method(view: State, legal: int, rules: Options, stream: Stream, bot: Attributes) -> Any:
    return numba.int64(_user(bot, view, legal, rules, stream))


def _as_evaluator(worlds: Worlds, key: int, rules: Options, evaluator: Evaluator) -> int:
    own_rules = clone(rules)
    for lane in range(worlds.count):
        worlds.values[lane] = (1 - 2 * worlds.seat) * _user(worlds.states[lane], worlds.seat, own_rules)
    return 0


class _UserFunction:
    def __init__(self, function: Any, templates: dict[int, Any], form: str) -> None:
        """`templates` has one for each number of parameters that the function may take."""
        plain = getattr(function, "py_func", function)
        if not isinstance(plain, FunctionType):
            raise InputError(f"only a plain function can be compiled, not {function!r}")
        is_jitted = numba.extending.is_jitted(function)
        self.dispatcher = function if is_jitted else numba.njit(plain, error_model="python", forceinline=True)
        declared = inspect.signature(plain).parameters.values()
        # A parameter with a default is left to it, unless the function then has too few.
        self.parameters = max(sum(each.default is each.empty for each in declared), min(*templates, len(declared)))
        if self.parameters not in templates:
            raise self.fault(f"it must take {form}")
        self._template = templates[self.parameters]

    def __getstate__(self) -> dict[str, Any]:
        """numba pickles a dispatcher by its code, without what was compiled."""
        return {name: value for name, value in vars(self).items() if name != "_entry"}

    @cached_property
    def _entry(self) -> Any:
        """Made on first use, by when the globals that the function names exist."""
        digest = fingerprint(self.dispatcher)
        copy = FunctionType(self._template.__code__, globals() | {"_user": self.dispatcher})
        copy.__name__ = copy.__qualname__ = f"{self._template.__name__}_{digest}"
        return entry(copy, cached=digest is not None)

    def address(self, *example_arguments: object) -> int:
        try:
            return address_of(self._entry, *example_arguments)
        except CompileError:
            for signature in self.dispatcher.nopython_signatures:
                if not isinstance(signature.return_type, numba.types.Number | numba.types.Boolean):
                    raise self.fault(f"every path must return one number, not {signature.return_type}") from None
            raise

    def fault(self, reason: str) -> CompileError:
        code = self.dispatcher.py_func.__code__
        return CompileError(fault_at(code.co_filename, code.co_firstlineno, code.co_name, reason))


@dataclass(frozen=True)
class NumbaPolicy(Policy):
    """What `policy` makes of a function. One that takes `self` plays only once it is given a bot's `attributes`."""

    attributes: Attributes | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return super().__reduce__() if self.attributes else (NumbaPolicy, (self.function,))

    @property
    def takes_self(self) -> bool:
        return bool(self.function.parameters == 5)

    def _compile(self) -> int:
        if self.takes_self and self.attributes is None:
            raise self.function.fault("it takes self, so pass an instance of its NumbaStrategy in its place")
        bot = SimpleNamespace(_numba_type_=self.attributes or Attributes({}))
        return int(self.function.address(new(State), 0, new(Options), new(Stream), bot))

    @property
    def py_func(self) -> Any:
        return self.function.dispatcher.py_func

    @property
    def _numba_type_(self) -> Any:
        """Lets other compiled code call it."""
        return numba.typeof(self.function.dispatcher)


def policy(function: Callable[..., int]) -> Policy:
    """Compile `function(view, legal, rules, stream) -> action`. In a `NumbaStrategy` it may take `self` first."""
    return NumbaPolicy(_UserFunction(function, {4: _as_policy, 5: _as_method}, _POLICY_FORM))


def evaluator(function: Callable[[State, int, Options], float]) -> CompiledEvaluator:
    """Compile `function(world, seat, rules) -> value for that seat` for `tree_search`."""
    return CompiledEvaluator(_UserFunction(function, {3: _as_evaluator}, "(world, seat, rules)").address)
