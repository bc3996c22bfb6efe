"""`koikoi score`."""

import argparse
import dataclasses

from koikoi.cli.output import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cards", nargs="+", metavar="CARD", help="a month and a letter, as in 8a")
    parser.add_argument("--rules", default="classic", metavar="PRESET_OR_FILE", help="default: classic")
    parser.add_argument("--month", type=int, metavar="N", help="the round's month; without it, no tsukifuda")
    parser.add_argument("--calls", type=int, default=0, metavar="N", help="the owner's koi-koi calls; default: 0")
    parser.add_argument("--opponent-calls", type=int, default=0, metavar="N", help="the opponent's; default: 0")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(arguments: argparse.Namespace) -> int:
    from rich.cells import cell_len, set_cell_size

    from koikoi.engine.yaku import score_pile

    score = score_pile(
        " ".join(arguments.cards),
        arguments.rules,
        month=arguments.month,
        calls=arguments.calls,
        opponent_calls=arguments.opponent_calls,
    )
    if arguments.json:
        print_json(dataclasses.asdict(score))
    elif not score.yaku:
        print("No yaku.")
    else:
        width = max(14, *(cell_len(name) + 1 for name in score.yaku))
        for name, points in [*score.yaku.items(), ("total", score.total), ("points", score.points)]:
            print(f"{set_cell_size(name, width)}{points:>4}")
    return 0
