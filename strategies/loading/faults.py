"""An exception from a bot, in one line that points at the bot's own code."""

import re
import traceback
from collections.abc import Collection

from koikoi.engine.errors import InputError
from koikoi.strategies.loading.importing import PRIVATE_PREFIX

_MAX_MESSAGE_LENGTH = 2000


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
