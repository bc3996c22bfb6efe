"""Changes to a stored run's field: newcomers, new versions of its players, and retirements."""

import dataclasses
from collections.abc import Callable, Container, Iterable, Mapping, Sequence

from koikoi.engine.errors import InputError, quoted, unknown
from koikoi.strategies.loading.copies import is_same
from koikoi.strategies.players.parsing import PlayerLike, parse_players
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.config.lineup import Retirement
from koikoi.tournament.config.options import Replacements
from koikoi.tournament.config.run_config import RunConfig


def newcomers(run: RunConfig, players: Sequence[PlayerLike], notify: Callable[[str], object]) -> list[PlayerSpec]:
    """Those of `players` that the run lacks, so that repeating an extension adds nobody."""
    specs = []
    for spec in parse_players(players, confined=run.isolate):
        # One that came in as NAME#2 is known as NAME too.
        namesakes = [each for each in run.players if spec.name in (each.name, each.name.rsplit("#", 1)[0])]
        if any(is_same(spec, each) for each in namesakes):
            notify(f"{spec.name} is in the run already.")
        elif namesakes and (spec.is_folder or any(each.text == spec.text and each.version for each in namesakes)):
            raise InputError(
                f"the run has another {spec.name}: enter a new version with --replace {spec.name}={spec.text}, "
                f"or give this one a name of its own with NAME={spec.text}"
            )
        else:
            specs.append(spec)
    return specs


def with_changes(
    run: RunConfig,
    replace: Replacements,
    retire: Iterable[str],
    withdrawn: Container[int],
    notify: Callable[[str], object],
) -> RunConfig:
    """A withdrawn player may be replaced by itself, for a second chance."""
    for name, player in by_name(run, replace):
        old = _place(run, name)
        (spec,) = parse_players([player], confined=run.isolate)
        if old not in run.retired and old not in withdrawn and is_same(spec, run.players[old]):
            notify(f"{name} is this version already.")
            continue
        retirements = (*(each for each in run.retirements if each.player != old), Retirement(old, len(run.players)))
        run = run.extended(
            [dataclasses.replace(spec, name=run.players[old].name, name_is_typed=run.players[old].name_is_typed)],
            retirements=retirements,
        )
    for name in [retire] if isinstance(retire, str) else retire:
        if (old := _place(run, name)) in run.retired:
            notify(f"{name} is retired already.")
        else:
            run = dataclasses.replace(run, retirements=(*run.retirements, Retirement(old, None)))
    return run


def by_name(run: RunConfig, replace: Replacements) -> Iterable[tuple[str, PlayerLike]]:
    """Each name that is to be replaced, with its new player."""
    if isinstance(replace, Mapping):
        yield from replace.items()
        return
    for text in [replace] if isinstance(replace, str) else replace:
        if not isinstance(text, str) or "=" not in text:
            raise InputError(f"--replace takes NAME=PLAYER, as in ann=entries/ann, not {quoted(text)}")
        # A name may have an = of its own, as ismcts:sims=1000 has.
        name = max((each for each in run.names if text.startswith(f"{each}=")), key=len, default=text.split("=")[0])
        yield name, text[len(name) + 1 :]


def _place(run: RunConfig, name: str) -> int:
    if name not in run.names:
        raise unknown("player", name, run.names)
    if (player := run.names.index(name)) in run.successors:
        raise InputError(f"{name} has been replaced already: name its latest version, {run.players[player].name}")
    return player
