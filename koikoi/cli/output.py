"""Results go to standard output and notices to standard error."""

import json
import sys

from koikoi.engine.text import printable


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def notice(text: str) -> None:
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)
