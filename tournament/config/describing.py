"""From a user's options to the configuration of a new run or of an extended one, and back."""

import dataclasses
import math
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any

from koikoi.engine.errors import InputError, quoted
from koikoi.engine.rules_file import load_rules
from koikoi.engine.seeds import choose_secret, choose_seed
from koikoi.strategies.builtin import DEFAULT_FIELD
from koikoi.strategies.players.parsing import PlayerLike, parse_players
from koikoi.tournament.config.declaring import declared, spelt, values_of
from koikoi.tournament.config.lineup import MAX_PLAYERS, check_player_count, pairs_for
from koikoi.tournament.config.options import DuelOptions, Settings, TournamentOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.config.seasons import newcomers, with_changes
from koikoi.tournament.ratings import Sprt

_DEFAULT_FIELD_MATCHES = 6000  # in all, at least: under a minute on two cores

Notify = Callable[[str], object]


def new_run(options: TournamentOptions | DuelOptions, notify: Notify = lambda _: None) -> RunConfig:
    asked, matches = _listed(options.players), options.value("matches")
    sprt, gauntlet = None, False
    if isinstance(options, DuelOptions):
        if len(asked) != 2:
            raise InputError(f"a duel takes 2 players, not {len(asked)}: koikoi duel A B")
        sprt = Sprt(*(float(options.value(each.name)) for each in dataclasses.fields(Sprt)))
    elif options.replace or options.retire:
        raise InputError("--replace and --retire change a stored run: name it with --extend")
    else:
        gauntlet = options.gauntlet
    if not asked and options.matches is None:
        pairings = len(DEFAULT_FIELD) - 1 if gauntlet else math.comb(len(DEFAULT_FIELD), 2)
        matches = 100 * math.ceil(_DEFAULT_FIELD_MATCHES / pairings / 100)
    if options.isolate and options.seed is not None:
        notify("Warning: whoever guesses the seed knows every deal. Leave out --seed, and a secret is drawn.")
    return RunConfig(
        players=parse_players(asked or DEFAULT_FIELD, confined=options.isolate),
        rules=load_rules("classic" if options.rules is None else options.rules, months=options.months),
        seed=choose_seed(options.seed),
        secret=choose_secret(options.seed) if options.isolate else "",
        pairs=_pairs(matches, notify),
        gauntlet=gauntlet,
        sprt=sprt,
        shared_random=bool(sprt) and not options.isolate,
        **{name: options.value(name) for name in declared(Settings)},
    )


def extended_run(
    run: RunConfig, options: TournamentOptions | DuelOptions, notify: Notify, withdrawn: Container[int] = ()
) -> RunConfig:
    """`options.matches` is the number that each pairing is to have in all."""
    _check_agrees(run, options)
    if isinstance(options, TournamentOptions):
        run = with_changes(run, options.replace, options.retire, withdrawn, notify)
    added = parse_players(newcomers(run, _listed(options.players), notify), taken=run.names)
    return run.extended(added, None if options.matches is None else _pairs(options.matches, notify))


def fixed_options(run: RunConfig) -> dict[str, Any]:
    """The options that a run was begun with, and that no extension can change. The rules hold the months."""
    kind = dataclasses.asdict(run.sprt) if run.sprt else {"gauntlet": run.gauntlet}
    return {"seed": run.known_seed, "isolate": run.isolate, **kind, **values_of(run, Settings)}


def _check_agrees(run: RunConfig, options: TournamentOptions | DuelOptions) -> None:
    if isinstance(options, DuelOptions) != bool(run.sprt):
        kind = "duel" if run.sprt else "tournament"
        raise InputError(f"the run is a {kind}: extend it with `koikoi {kind} --extend`")
    months = run.rules.months if options.months is None else options.months
    if load_rules(run.rules if options.rules is None else options.rules, months=months) != run.rules:
        raise InputError(f"an extension keeps the run's rules ({run.rules}): leave them out, or start a new run")
    for name, stored in fixed_options(run).items():
        option, asked = declared(type(options))[name], getattr(options, name)
        if asked is not option.unset and asked != stored:
            has = f"has no {option.flag}" if stored is option.unset else f"has {option.flag} {spelt(stored)}"
            raise InputError(f"the run {has}, and an extension cannot change that: leave it out, or start a new run")


def _listed(players: Iterable[PlayerLike]) -> Sequence[PlayerLike]:
    if isinstance(players, str) or not isinstance(players, Iterable):
        raise InputError(f"expected a list of players, not {quoted(players)}")
    if len(listed := list(players)) > MAX_PLAYERS:  # before any time is spent on parsing them
        check_player_count(len(listed))
    return listed


def _pairs(matches: int, notify: Notify) -> int:
    pairs = pairs_for(matches)
    if matches % 2:
        notify(f"Matches are played in seat-swapped pairs, so {matches:,} is rounded up to {2 * pairs:,}.")
    return pairs
