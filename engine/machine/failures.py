"""A failure to compile: found quickly, and told in a line or two."""

import dis
import linecache
import re
from typing import Any

import numba
from numba import TypingError

from koikoi.engine.errors import InputError, unknown
from koikoi.engine.machine.internals import REFUSALS, Call, Loc
from koikoi.engine.machine.records import Record, dtype_of

_LIBRARIES = ("numba.", "koikoi.")
_MAX_REASON_LENGTH = 300


class CompileError(InputError):
    """numba refused a function."""


class Failures:
    """Remembers the functions that fail within one compilation, and fails them again at once.

    numba tries a failed callee several times at every level of calls, which for nested kernels takes hours.
    """

    def __init__(self) -> None:
        self._errors: dict[Call, Exception] = {}

    def on_start(self, call: Call) -> None:
        if known := self._errors.get(call):
            raise known

    def on_end(self, call: Call, error: object) -> None:
        if isinstance(error, REFUSALS):
            self._errors.setdefault(call, error)
        elif isinstance(error, KeyError) and (misspelt := _unknown_field(*call, error.args[0])):
            self._errors[call] = misspelt
            raise misspelt

    def explain(self, final: Exception) -> CompileError:
        """The innermost cause of `final` in the user's code or, if there is none, in ours."""
        # Asked again, numba raises the same error and compiles nothing.
        return CompileError(vars(final).setdefault("explanation", self._explanation(final)))

    def _explanation(self, final: Exception) -> str:
        # A callee may fail on types that inference later revises. The true causes are quoted in the final error.
        causes = [(call[0], error) for call, error in self._errors.items() if _gist(error) in str(final)]
        for function, error in causes:
            if not (function.__module__ or "").startswith(_LIBRARIES):
                return _describe(function, error)
        ours = [_describe(*cause) for cause in causes if cause[0].__module__.startswith("koikoi.")]
        fix = f"koikoi does not compile with numba {numba.__version__}; try `pip install --upgrade numba koikoi`"
        return f"{fix}. {ours[0] if ours else _gist(final)}"


def fault_at(file: str, line: int, function: str, reason: str) -> str:
    return f"{file}, line {line}, in {function}: {reason}\n    {linecache.getline(file, line).strip()}".rstrip()


def _unknown_field(function: Any, argument_types: Any, name: object) -> Exception | None:
    """Of a field that a record lacks, numba says no more than `KeyError(name)`."""
    fields = [field for each in argument_types if isinstance(each, numba.types.Record) for field in each.fields]
    for step in dis.get_instructions(function):
        if step.argval == name and ("ATTR" in step.opname or "METHOD" in step.opname) and step.positions:
            place = Loc(function.__code__.co_filename, step.positions.lineno)
            error: Exception = TypingError(str(unknown("field", name, fields)), place)
            return error
    return None


def _gist(error: Exception) -> str:
    """The line of numba's message that says what is wrong."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip() and "mode pipeline" not in line]
    if not lines:
        return type(error).__name__
    return lines[1] if "No implementation of function" in lines[0] else lines[0]


def _describe(function: Any, error: Exception) -> str:
    reason = re.sub(r"\x1b\[[\d;]*m", "", _gist(error)).replace(">>> ", "there is no compiled ")
    # numba spells a record's type as the list of its fields.
    names = {str(numba.from_dtype(dtype_of(each))): each.__name__ for each in Record.__subclasses__()}
    for spelling in sorted(names, key=len, reverse=True):
        reason = reason.replace(spelling, names[spelling])
    if reason.endswith("<class 'function'>"):
        reason = f"{reason.partition(':')[0]}: decorate that function with @numba.njit"
    elif reason.startswith("there is no compiled") and "float" in reason:
        reason += ". If a float stands for cards, an action or a seat, make it a whole number, with // or int()"
    code = function.__code__
    place, mention = getattr(error, "loc", None), re.search(rf"{re.escape(code.co_filename)} \((\d+)\)", str(error))
    line = int(mention[1]) if mention else code.co_firstlineno
    line = place.line if place and place.filename == code.co_filename else line
    return fault_at(code.co_filename, line, function.__name__, reason[:_MAX_REASON_LENGTH])
