"""How often strategies make the recorded move: `python -m benchmarks.human_agreement RECORDS`."""

import argparse
from collections import Counter

import numpy as np

from koikoi import Action, Kind
from koikoi.strategies.builtin import builtin_class
from koikoi.tournament.store.records import iter_matches


def meaning(action: Action) -> object:
    """The plain cards of a month are alike, so choosing another of them is no disagreement."""
    card = action.card
    return (action.kind, card.month) if card and card.kind == Kind.PLAIN else action


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", metavar="RECORDS", help="a record file, or a folder of them")
    records = iter_matches(parser.parse_args().source)
    decisions = [each for record in records if record.finished for each in record.decisions()]
    choices = [each for each in decisions if len(set(map(meaning, each.observation.legal_actions))) > 1]
    kinds = [each.observation.legal_actions[0].kind for each in choices]
    counts = Counter(kinds) + Counter(all=len(choices))
    print(f"{'':<10}", *(f"{f'{kind} ({count:,})':>14}" for kind, count in counts.items()))
    for name in ("champion", "heuristic", "random"):
        strategy = builtin_class(name)()
        strategy.rng = np.random.default_rng(1)
        agreed: Counter[str] = Counter()
        for kind, choice in zip(kinds, choices, strict=True):
            if meaning(strategy.act(choice.observation)) == meaning(choice.action):
                agreed.update([kind, "all"])
        print(f"{name:<10}", *(f"{agreed[kind] / count:>14.1%}" for kind, count in counts.items()))


if __name__ == "__main__":
    main()
