"""`koikoi serve`."""

import argparse
import os
import sys
from contextlib import closing

from koikoi.cli.run_flags import PLAYER_HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("player", metavar="PLAYER", help=PLAYER_HELP)


def run(arguments: argparse.Namespace) -> int:
    from koikoi.strategies.loading.loader import load_player
    from koikoi.strategies.loading.serving import answers, messages_in
    from koikoi.strategies.players.parsing import parse_players

    # The protocol gets streams of its own, so that nothing that the bot prints or reads can get into it.
    with os.fdopen(os.dup(0), "rb") as messages, os.fdopen(os.dup(1), "wb", buffering=0) as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        (spec,) = parse_players([arguments.player], confined=True)
        with closing(load_player(spec, alone=True)) as player:
            for answer in answers(player, messages_in(messages)):
                replies.write(answer)
    return 0
