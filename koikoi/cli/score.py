"""`koikoi score`."""

import argparse
import dataclasses

from koikoi.cli.output import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cards", nargs="+", metavar="CARD", help="a month and a letter, as in 8a")
    parser.add_argument("--rules", default="classic", metavar="PRESET_OR_FILE", help="default: classic")
    parser.add_argument("--month", type=int, metavar="N", help="the round's month; without it, no tsukifuda")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.engine.yaku import score_pile

    score = score_pile(" ".join(arguments.cards), arguments.rules, month=arguments.month)
    if arguments.json:
        print_json(dataclasses.asdict(score))
    elif not score.yaku:
        print("No yaku.")
    else:
        for name, points in [*score.yaku.items(), ("total", score.total), ("points", score.points)]:
            print(f"{name:<14}{points:>4}")
    return 0
