"""An exception from a bot, in one line that points at the bot's own code."""

import re
import traceback
from collections.abc import Collection

from koikoi.engine.errors import InputError
from koikoi.strategies.loading.importing import PRIVATE_PREFIX

_MAX_MESSAGE_LENGTH = 2000


def describe_fault(error: BaseException, own_files: Collection[str]) -> str:
    """`FILE, line N: TypeError: ...`, for the innermost line that lies in one of `own_files`."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    places = [place for place in places if place[0] in own_files]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places, message = [(error.filename, error.lineno)], error.msg
    message = re.sub(rf"{PRIVATE_PREFIX}\w+\.", "", message)[:_MAX_MESSAGE_LENGTH]
    if not isinstance(error, InputError):
        message = f"{type(error).__name__}: {message}".removesuffix(": ")
    return f"{places[-1][0]}, line {places[-1][1]}: {message}" if places else message
