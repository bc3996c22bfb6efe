"""A failure to compile: found quickly, and told in a line or two."""

import linecache
import re
from typing import Any

import numba
from numba.core import event
from numba.core.errors import NumbaError

from koikoi.engine.errors import InputError
from koikoi.engine.machine.records import Record, dtype_of

_LIBRARIES = ("numba.", "koikoi.")
_MAX_REASON_LENGTH = 300


class CompileError(InputError):
    """numba refused a function."""


class Failures(event.Listener):  # type: ignore[misc]
    """Remembers the functions that fail within one compilation, and fails them again at once.

    numba tries a failed callee several times at every level of calls, which for nested kernels takes hours.
    """

    def __init__(self) -> None:
        self._errors: dict[tuple[Any, Any], NumbaError] = {}

    def on_start(self, compiling: Any) -> None:
        if known := self._errors.get(_call_of(compiling)):
            raise known

    def on_end(self, compiling: Any) -> None:
        # `is_failed` says the opposite in some versions of numba.
        if compiling._exc_details and isinstance(error := compiling._exc_details[1], NumbaError):
            self._errors.setdefault(_call_of(compiling), error)

    def explain(self, final: Exception) -> CompileError:
        """The innermost cause of `final` in the user's code or, if there is none, in ours."""
        # A callee may fail on types that inference later revises. The true causes are quoted in the final error.
        causes = [(call[0], error) for call, error in self._errors.items() if _gist(error) in str(final)]
        for function, error in causes:
            if not (function.__module__ or "").startswith(_LIBRARIES):
                return CompileError(_describe(function, error))
        ours = [_describe(*cause) for cause in causes if cause[0].__module__.startswith("koikoi.")]
        fix = f"koikoi does not compile with numba {numba.__version__}; try `pip install --upgrade numba koikoi`"
        return CompileError(f"{fix}. {ours[0] if ours else _gist(final)}")


def fault_at(file: str, line: int, function: str, reason: str) -> str:
    return f"{file}, line {line}, in {function}: {reason}\n    {linecache.getline(file, line).strip()}".rstrip()


def _call_of(compiling: Any) -> tuple[Any, Any]:
    return compiling.data["dispatcher"].py_func, tuple(compiling.data["args"])


def _gist(error: Exception) -> str:
    """The line of numba's message that says what is wrong."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip() and "mode pipeline" not in line]
    if not lines:
        return type(error).__name__
    return lines[1] if "No implementation of function" in lines[0] else lines[0]


def _describe(function: Any, error: NumbaError) -> str:
    reason = re.sub(r"\x1b\[[\d;]*m", "", _gist(error)).replace(">>> ", "there is no compiled ")
    # numba spells a record's type as the list of its fields.
    names = {str(numba.from_dtype(dtype_of(each))): each.__name__ for each in Record.__subclasses__()}
    for spelling in sorted(names, key=len, reverse=True):
        reason = reason.replace(spelling, names[spelling])
    code = function.__code__
    line = error.loc.line if error.loc and error.loc.filename == code.co_filename else code.co_firstlineno
    return fault_at(code.co_filename, line, function.__name__, reason[:_MAX_REASON_LENGTH])
