"""`koikoi bench`."""

import argparse
from pathlib import Path

from koikoi.cli.output import notice, print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--compare", type=Path, metavar="FILE", help="a result saved from --json")
    parser.add_argument("--workers", type=int, metavar="N", help="the most workers to try; default: all cores")
    parser.add_argument("--rules", default="classic", metavar="PRESET_OR_FILE", help="time playouts under these too")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.bench.results import measure, ratios, read_result, result_lines
    from koikoi.bench.workloads import WrongResultError
    from koikoi.tournament.executors import ExecutorConfig
    from koikoi.tournament.hosting.resources import cpu_count

    saved = read_result(arguments.compare) if arguments.compare else None
    try:
        result = measure(ExecutorConfig(workers=arguments.workers).workers or cpu_count(), notice, arguments.rules)
    except WrongResultError as error:
        notice(f"koikoi: {error}")
        return 1
    if arguments.json:
        print_json(result | ({"ratios": ratios(result, saved)} if saved else {}))
    else:
        print("\n".join(result_lines(result, saved)))
    return 0
