"""Text as people save it, and as it is safe to show."""

import codecs
import errno
from pathlib import Path

from koikoi.engine.errors import InputError, quoted


def read_text(path: Path, what: str, max_bytes: int) -> str:
    """A file's text, in UTF-8 or UTF-16, with or without a byte-order mark, and with any line ends."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        name = quoted(str(path)) if error.errno == errno.ENAMETOOLONG else path
        raise InputError(f"cannot read the {what} {name}: {error.strerror}") from None
    except ValueError:
        raise InputError(f"cannot read the {what} {quoted(str(path))}: no file can have that name") from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is too large: a {what} may have at most {max_bytes:,} bytes")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        text = data.decode("utf-8-sig", "replace")  # a comment in a legacy encoding does no harm
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that it cannot steer a terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
