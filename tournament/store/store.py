"""Opening a run, to write to it or to show it."""

import dataclasses
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path, PureWindowsPath
from typing import Self

from koikoi.engine.errors import InputError
from koikoi.engine.files import lock
from koikoi.engine.table import Replayer
from koikoi.engine.text import clipped, printable
from koikoi.tournament.config.lineup import RETIRED, Span
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.ratings import SprtState
from koikoi.tournament.store import database, schema
from koikoi.tournament.store.batch import Forfeit, MatchBatch
from koikoi.tournament.store.database import STORE_FILE
from koikoi.tournament.store.reader import Reader, Withdrawal
from koikoi.tournament.store.styles import encode_styles
from koikoi.tournament.tuning import Trial

MAX_REASON = 200
MAX_DETAIL = 8000
_LOCK_FILE = "run.lock"
_LOCK_SECONDS = 2.0  # a killed runner's forked workers share its lock until they notice and exit
_PAIRS_REPLAYED = 1000


class Store(Reader):
    """A run's store; use it in a `with`. Opened to read, it shows the run as it was at that moment.

    Each write is a transaction: after a crash or a full disk, all of it is there or none.
    """

    def __init__(self, path: Path, resources: ExitStack, *, write: bool) -> None:
        connection = database.open_to_write(path) if write else database.open_to_read(path)
        super().__init__(path, resources.enter_context(closing(connection)))
        if write and schema.version_of(connection) == 1:
            self._check_deals()
        self._is_upgraded = False  # until the first write, so that a run that is refused still opens in its own release
        self._resources = resources.pop_all()

    @classmethod
    def create(cls, folder: str | os.PathLike[str], config: RunConfig) -> Self:
        """A new run, open for writing. A folder that has one already is refused."""
        path = Path(folder) / STORE_FILE
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
        database.refuse_existing(path.parent)
        with _lock(path.parent) as resources:
            database.refuse_existing(path.parent)
            database.create(path, json.dumps(config.to_dict()))
            return cls(path, resources, write=True)

    @classmethod
    def open(cls, folder: str | os.PathLike[str], *, write: bool = False) -> Self:
        """A stored run. Any number may read it, and one at a time may write."""
        path = database.find(Path(folder))
        with _lock(path.parent) if write else ExitStack() as resources:
            return cls(path, resources, write=write)

    @property
    def shown_seed(self) -> int | None:
        """The seed for a report to print."""
        return self.config.known_seed

    def add(self, *batches: MatchBatch) -> None:
        """Store batches, in any order. Pairs that are stored already are an error."""
        with self._transaction():
            for batch in batches:
                self._insert(batch)

    def add_trial(self, trial: Trial) -> None:
        with self._transaction():
            self._connection.execute("INSERT INTO trials VALUES (?, ?, ?)", trial)

    def withdraw(self, withdrawal: Withdrawal) -> None:
        self._update(self.config, self.withdrawals | {withdrawal.player: withdrawal})

    def extend(self, config: RunConfig) -> None:
        """Replace the configuration by one that `RunConfig.extended` made of it.

        A player that it retires is withdrawn, and keeps the pairs that each of its pairings has without a gap.
        """
        if not self.config.spans.items() <= config.spans.items():
            raise ValueError("an extension must keep the number of every match")
        retiring = {}
        if players := config.retired - self.withdrawals.keys():
            gaps = {span.pairing: span.first_pair for span in reversed(self.missing())}
            for player in players:
                own = self.config.pairings_by_player[player] if player < len(self.config.players) else []
                kept = {each: gaps.get(each, self.counted_pairs(each)) for each in own}
                retiring[player] = Withdrawal(player, RETIRED, kept)
        self._update(config, self.withdrawals | retiring)

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _update(self, config: RunConfig, withdrawals: dict[int, Withdrawal]) -> None:
        withdrawn = [(player, each.reason, sorted(each.kept.items())) for player, each in sorted(withdrawals.items())]
        row = json.dumps(config.to_dict()), json.dumps(withdrawn)
        with self._transaction():
            self._connection.execute("UPDATE run SET description = ?, withdrawals = ?", row)
        self.config, self.withdrawals = config, withdrawals
        self._duel = SprtState()  # a withdrawal may end the duel before where it stood

    def _check_deals(self) -> None:
        """Version 1 has no checksum on its seed and rules. Before they get one, its matches must bear them out."""
        replayer = Replayer(self.config.rules, self.config.seed)
        for pairing in range(len(self.config.pairings)):
            for each in self.matches(Span(pairing, 0, _PAIRS_REPLAYED)):
                if set(replayer.differences(each.span.first_pair, each.results)) - each.forfeits.keys():
                    raise database.damaged(self.path, "its matches were not played with its seed and rules")

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with database.writing(self.path):
            if not self._is_upgraded:
                schema.upgrade(self._connection)
                self._is_upgraded = True
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield

    def _insert(self, batch: MatchBatch) -> None:
        span, execute = batch.span, self._connection.execute
        if not (0 <= span.pairing < len(self.config.pairings) and span.stop <= self.config.pairs):
            raise ValueError(f"{span} is not part of the run")
        if list(self._batches("first_pair", span)):
            raise ValueError(f"{span} is stored already, or part of it")
        execute("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?)", [*span, *batch.checksums, batch.leads, batch.play])
        if batch.luck:
            execute("INSERT INTO luck VALUES (?, ?, ?)", [span.pairing, span.first_pair, batch.luck])
        totals = encode_styles(self._stored_styles(span.pairing) + batch.styles, self.config.rules)
        execute("INSERT OR REPLACE INTO styles VALUES (?, ?)", [span.pairing, totals])
        for each in batch.forfeits:
            row = [span.pairing, each.pair, each.side, each.player, self._failure_id(each), _storable(each.command)]
            execute("INSERT INTO forfeits VALUES (?, ?, ?, ?, ?, ?)", row)

    def _failure_id(self, forfeit: Forfeit) -> int:
        """A bot tends to fail the same way each time, so each text is stored once, under its hash."""
        texts = [clipped(printable(forfeit.reason), MAX_REASON), clipped(_storable(forfeit.detail), MAX_DETAIL)]
        key = int.from_bytes(hashlib.blake2b(json.dumps(texts).encode(), digest_size=8).digest(), "big", signed=True)
        self._connection.execute("INSERT OR IGNORE INTO failures VALUES (?, ?, ?)", [key, *texts])
        return key


def _lock(folder: Path) -> ExitStack:
    return lock(folder / _LOCK_FILE, f"the run {folder}", _LOCK_SECONDS)


def _storable(text: str) -> str:
    """SQLite refuses lone surrogates, which a file's name or a bot's error may hold."""
    return text.encode(errors="backslashreplace").decode()


class PublicStore(Store):
    """A run as entrants may see it, to read only. Every view reads the store, so what is withheld here reaches none."""

    def __init__(self, path: Path, resources: ExitStack, *, write: bool) -> None:
        super().__init__(path, resources, write=write)
        self.folder, self.config = Path("RUN"), _without_paths(self.config)
        self.withdrawals = {  # a reason ends with the name of an exception, which a bot chooses
            player: dataclasses.replace(each, reason=each.reason.partition(" (")[0])
            for player, each in self.withdrawals.items()
        }

    @property
    def shown_seed(self) -> None:
        return None

    def _forfeits(self, span: Span) -> Iterator[Forfeit]:
        for each in super()._forfeits(span):
            yield dataclasses.replace(each, reason=each.reason.partition(":")[0], detail="", command="")


def _without_paths(config: RunConfig) -> RunConfig:
    """A player that is named as it was typed, with a path, is known by its first word and its number."""
    entered = [spec.name for spec in config.players]
    names = [
        f"{PureWindowsPath(spec.name.split(':')[0]).name} #{entered.index(spec.name) + 1}"
        if spec.name_is_typed and {"/", "\\"} & set(spec.name)
        else spec.name
        for spec in config.players
    ]
    players = tuple(dataclasses.replace(spec, name=name) for spec, name in zip(config.players, names, strict=True))
    return dataclasses.replace(config, players=players, command="", tuning=None)
