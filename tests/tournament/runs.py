"""Stored runs between compiled players, made without the runner so that a test chooses the batches."""

from unittest import mock

from koikoi.engine.rules_file import load_rules
from koikoi.engine.seeds import derive_key
from koikoi.engine.table import Table
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.players.parsing import parse_players
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.store import MatchBatch, Store


def describe(*players, pairs=10, rules="classic", months=None, seed=7, **settings):
    specs = parse_players(players or ("greedy", "random"))
    return RunConfig(rules=load_rules(rules, months=months), players=specs, seed=seed, pairs=pairs, **settings)


def play(config, span):
    """The results and the styles of a span."""
    specs = [config.players[player] for player in config.pairings[span.pairing]]
    policies = [load_player(spec).policy(config.rules) for spec in specs]
    table = Table(config.rules, config.seed_of(span.pairing), policies, [derive_key(1, spec.name) for spec in specs])
    return table.play_pairs(span.first_pair, span.pairs), table.take_styles()


def batch_of(config, span, forfeits=()):
    """`forfeits` are those of the first pairing."""
    own = [each for each in forfeits if span.pairing == 0 and span.first_pair <= each.pair < span.stop]
    return MatchBatch.pack(
        config.rules, config.seed_of(span.pairing), span.pairing, span.first_pair, *play(config, span), own
    )


def cut(spans, size):
    starts = [(span, start) for span in spans for start in range(span.first_pair, span.stop, size)]
    return [Span(span.pairing, start, min(size, span.stop - start)) for span, start in starts]


def finish(store, size=1000, forfeits=()):
    store.add(*(batch_of(store.config, span, forfeits) for span in cut(store.missing(), size)))


def stored_run(folder, config, size=1000, forfeits=()):
    with Store.create(folder, config) as store:
        finish(store, size, forfeits)
    return folder


def untimed(standings):
    """The JSON, less what differs between two runs of one configuration."""
    document = standings.to_json() | {"run": None}
    return document | {"players": [player | {"ms_per_decision": None} for player in document["players"]]}


def impatient():
    """Within it, a run that another process holds is refused without a wait."""
    return mock.patch("koikoi.tournament.store.store._LOCK_SECONDS", 0)
