"""Each entrant's folder. Whatever names a rival in it comes from the public store."""

import hashlib
import json
import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from koikoi.engine.files import replacing, write_text
from koikoi.engine.text import printable_lines
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.reports.pages.replay import write_replay
from koikoi.tournament.reports.summary.summary import Summary
from koikoi.tournament.running.folders import homes_in
from koikoi.tournament.store import PublicStore, Store
from koikoi.tournament.store.records.stored import StoredRecords
from koikoi.tournament.store.records.tables import write_csv

MAX_PRINTED_BYTES = 256 << 10

_LOSSES = 3
_FORFEITS_OF_A_KIND = 3


def kept_file(folder: Path, spec: PlayerSpec, kind: str) -> Path:
    """Where a season keeps the check or the output of one version of an entry."""
    version = json.dumps([spec.name, sorted(file[1:3] for file in spec.files)])
    return folder / f"{hashlib.sha256(version.encode()).hexdigest()[:16]}.{kind}.txt"


def keep_printed(file: Path, text: str) -> None:
    """Append lines that a bot has printed, while there is room."""
    with suppress(OSError), file.open("ab") as kept:
        kept.write(f"{printable_lines(text)}\n".encode()[: max(MAX_PRINTED_BYTES - kept.tell(), 0)])


def write_results(store: Store, public: PublicStore, standings: Summary, player: int, kept: Path, folder: Path) -> None:
    """The forfeits, output, matches and worst losses of one version, in place of those of any other."""
    name, printed = public.config.names[player], kept_file(kept, store.config.players[player], "printed")
    write_text(folder / "forfeits.txt", _forfeits(store, public, player) or "No forfeits.\n")
    write_text(folder / "printed.txt", printed.read_bytes().decode(errors="ignore") if printed.exists() else "")
    records = StoredRecords(public, name)
    with replacing(folder / "matches.csv") as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(records, "matches", file)
    for stale in folder.glob("loss-*.html"):
        stale.unlink()
    for place, loss in enumerate(standings.worst_losses(name)[:_LOSSES], 1):
        write_replay(records.match(loss.match), folder / f"loss-{place}.html")


def _forfeits(store: Store, public: PublicStore, player: int) -> str:
    config, kinds = store.config, defaultdict(list)
    for pairing in config.pairings_by_player[player]:
        for forfeit in store.forfeits(pairing):
            if config.pairings[pairing][forfeit.player] == player:
                number = config.number_of(pairing, forfeit.pair, forfeit.side)
                rival = public.config.names_of(pairing)[1 - forfeit.player]
                kinds[forfeit.reason].append(f"Match {number}, against {rival}:\n{forfeit.detail}")
    withdrawal = store.withdrawals.get(player) if player not in config.retired else None
    parts = [f"Withdrawn: {withdrawal.reason}. A new version will play again."] if withdrawal else []
    for reason, told in kinds.items():
        parts += [f"--- {reason}: {len(told):,} in all ---", *told[:_FORFEITS_OF_A_KIND]]
    home = homes_in(store.folder, config)[player]
    return "".join(f"{printable_lines(part)}\n\n" for part in parts).replace(f"{home}{os.sep}", "")
