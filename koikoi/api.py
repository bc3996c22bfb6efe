"""The public names. Import them from `koikoi`."""

from koikoi.engine.actions import Action, Phase
from koikoi.engine.cards import Card, Cards, Kind
from koikoi.engine.decisions import Batch, decode, encode
from koikoi.engine.drawing import Drawable
from koikoi.engine.errors import IllegalActionError, InputError
from koikoi.engine.many_games import Deals, RandomRounds, deal_many, playable_cards, random_rounds, yaku_totals
from koikoi.engine.match import Match
from koikoi.engine.observation import Observation
from koikoi.engine.public_facts import Event, Outcome
from koikoi.engine.round import Round
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import load_rules
from koikoi.engine.yaku import Progress, Score, score_pile
from koikoi.strategies.base import BatchStrategy, Strategy
from koikoi.strategies.loading.holding import load_strategy
from koikoi.strategies.network.network import Network
from koikoi.strategies.search.toolkit import playout_values, sample_worlds, tree_search
from koikoi.strategies.search.tree import SearchResult
from koikoi.tournament.analysis.hints import Hint, hint
from koikoi.tournament.analysis.leaks import find_leaks
from koikoi.tournament.analysis.rematch import Rematch, rematch
from koikoi.tournament.reports.leaks import Leaks
from koikoi.tournament.reports.standings import Standings
from koikoi.tournament.running.runs import resume, run_duel, run_tournament, tune
from koikoi.tournament.season.updating import run_season
from koikoi.tournament.store.records import MatchRecord, iter_matches, load_match
from koikoi.tournament.store.records.exporting import export
from koikoi.tournament.training.options import TrainingResult
from koikoi.tournament.training.train import train
from koikoi.vector_env import Step, VectorEnv

__all__ = [
    "Action",
    "Batch",
    "BatchStrategy",
    "Card",
    "Cards",
    "Deals",
    "Event",
    "Hint",
    "IllegalActionError",
    "InputError",
    "Kind",
    "Leaks",
    "Match",
    "MatchRecord",
    "Network",
    "Observation",
    "Outcome",
    "Phase",
    "Progress",
    "RandomRounds",
    "Rematch",
    "Round",
    "Rules",
    "Score",
    "SearchResult",
    "Standings",
    "Step",
    "Strategy",
    "TrainingResult",
    "VectorEnv",
    "deal_many",
    "decode",
    "encode",
    "export",
    "find_leaks",
    "hint",
    "iter_matches",
    "load_match",
    "load_rules",
    "load_strategy",
    "playable_cards",
    "playout_values",
    "random_rounds",
    "rematch",
    "resume",
    "run_duel",
    "run_season",
    "run_tournament",
    "sample_worlds",
    "score_pile",
    "train",
    "tree_search",
    "tune",
    "yaku_totals",
]


def _draw(value: object) -> str | None:
    from koikoi.tournament.reports.pages.notebook import html_of  # the pages are slow to import

    return html_of(value)


Drawable.draw = _draw
