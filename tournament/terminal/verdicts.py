"""An analysis as plain lines that fit 80 columns."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from koikoi.engine.text import printable
from koikoi.tournament.analysis import Verdict, costliest
from koikoi.tournament.records import MatchRecord

_NAME_WIDTH, _LINE_WIDTH = 12, 80


def verdict_lines(record: MatchRecord, verdicts: Sequence[Verdict]) -> Iterator[str]:
    names = [printable(name)[:_NAME_WIDTH] for name in record.names]
    if names[0] == names[1]:
        names = ["seat 0", "seat 1"]
    yield str(record)
    yield "The chance in % to win the match after each action, best first. * marks the one taken."
    for index, of_round in groupby(verdicts, lambda verdict: verdict.round):
        yield f"\nRound {index + 1}"
        for verdict in of_round:
            yield _decision(verdict, names[verdict.seat])
    yield "\nCostliest mistakes" if (mistakes := costliest(verdicts)) else "\nNo mistake was found."
    for each in mistakes:
        place = f"round {each.round + 1:>2}, turn {each.turn:>2}"
        yield f"  {-100 * each.loss:5.1f} %  {place}  {names[each.seat]:<{_NAME_WIDTH}}  {each.action}, not {each.best}"


def _decision(verdict: Verdict, name: str) -> str:
    lead = f"  {verdict.turn:>2} {name:<{_NAME_WIDTH}} {verdict.action.kind if verdict.action.card else '':<4} "
    choices = [
        f"{'*' * (action == verdict.action)}{action.card or action}_{100 * chance:.1f}".rjust(9, "_")
        for action, chance in sorted(verdict.chances.items(), key=lambda item: -item[1])
    ]
    lines = textwrap.wrap(" ".join(choices), _LINE_WIDTH - len(lead))  # the underscores keep a choice on one line
    return lead + ("\n" + " " * len(lead)).join(lines).replace("_", " ")
