"""An exception from a bot, told so that it points at the bot's own code."""

import os
import re
import traceback
from bdb import BdbQuit
from collections.abc import Collection

from koikoi.engine.errors import IllegalActionError, InputError
from koikoi.engine.package import SOURCE_FOLDERS
from koikoi.strategies.loading.importing import PRIVATE_PREFIX

_MAX_MESSAGE_LENGTH = 2000
_OWN_FOLDERS = tuple(f"{folder}{os.sep}" for folder in SOURCE_FOLDERS)


def describe_fault(error: BaseException, own_files: Collection[str]) -> str:
    """`FILE, line N: TypeError: ...`, for the innermost line in one of `own_files` or their neighbours."""
    places: list[tuple[str, int | None]] = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename in own_files or str(frame.f_globals.get("__name__")).startswith(PRIVATE_PREFIX)
    ]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places, message = [(error.filename, error.lineno)], error.msg
    message = re.sub(rf"{PRIVATE_PREFIX}\w+\.", "", message)[:_MAX_MESSAGE_LENGTH]
    if not isinstance(error, InputError):
        message = f"{type(error).__name__}: {message}".removesuffix(": ")
    return f"{places[-1][0]}, line {places[-1][1]}: {message}" if places else message


def report_of(error: BaseException) -> tuple[str, str]:
    """The name of an exception's kind, and its traceback from the first frame that is not koikoi's."""
    kind = next(
        (each for each in (IllegalActionError, MemoryError, SystemExit) if isinstance(error, each)), type(error)
    )
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(_OWN_FOLDERS):
        frames = frames.tb_next
    if isinstance(error, BdbQuit):
        return kind.__name__, "it reached a breakpoint, which works only with --debug"
    if isinstance(error, InputError) and not frames:
        return kind.__name__, str(error)
    return kind.__name__, "".join(traceback.format_exception(type(error), error, frames)).rstrip()
