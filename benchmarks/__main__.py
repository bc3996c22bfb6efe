"""Speed and memory against peers and limits: `python -m benchmarks [PART ...]`, by default all of them."""

import argparse

from benchmarks import commands, peers
from koikoi.bench.results import describe_machine

_FUNCTIONS = peers.engine, peers.runner, peers.users, peers.playouts, peers.isolation
_FUNCTIONS += commands.start, commands.scale, commands.exports, commands.training
PARTS = {part.__name__: part for part in _FUNCTIONS}

if __name__ == "__main__":
    listed = "\n".join(f"{name:<12}{part.__doc__}" for name, part in PARTS.items())
    parser = argparse.ArgumentParser(
        "python -m benchmarks", epilog=listed, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    chosen = parser.parse_args().parts or PARTS
    if unknown := set(chosen) - PARTS.keys():
        parser.error(f"unknown part {unknown.pop()!r}; the choices are: {', '.join(PARTS)}")
    print(describe_machine())
    for name in chosen:
        PARTS[name]()
