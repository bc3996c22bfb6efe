"""The store's tables, their checksums, and the upgrade of an older store."""

import sqlite3
import zlib

VERSION = 2  # version 1 has no `checksums`, and its `styles` are lists

# The leads come before the play, so that a report reads the start of each row and no more.
_FIRST_TABLES = {
    "run": "(description TEXT NOT NULL, withdrawals TEXT NOT NULL)",
    "batches": """(
        pairing INTEGER, first_pair INTEGER, pairs INTEGER, leads_crc INTEGER, play_crc INTEGER, leads BLOB, play BLOB,
        PRIMARY KEY (pairing, first_pair))""",
    "styles": "(pairing INTEGER PRIMARY KEY, totals BLOB)",
    "failures": "(id INTEGER PRIMARY KEY, reason TEXT, detail TEXT)",
    "forfeits": """(
        pairing INTEGER, pair INTEGER, side INTEGER, player INTEGER, failure INTEGER, command TEXT,
        PRIMARY KEY (pairing, pair, side)) WITHOUT ROWID""",
}
# A store that lacks one of these reads as if it were empty, so a further table needs no new version.
# Keep floats in JSON or blobs: SQLite's versions spell a REAL differently, which would change its checksum.
_OPTIONAL_TABLES = {
    "trials": "(number INTEGER PRIMARY KEY, lead INTEGER, forfeits INTEGER)",
    "luck": "(pairing INTEGER, first_pair INTEGER, terms BLOB, PRIMARY KEY (pairing, first_pair))",
    "luck_choice": "(is_on INTEGER)",  # only release 0.1 wrote to it
}
_TABLES = _FIRST_TABLES | _OPTIONAL_TABLES
_CHECKED_WHEN_READ = {("batches", "leads"), ("batches", "play")}  # they are large, and have a CRC each


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def prepare(connection: sqlite3.Connection) -> None:
    """Ready a connection, and change nothing in its file."""
    # A function in C: one in Python would turn a Ctrl-C into an error of SQLite's.
    connection.create_function("crc32", 1, zlib.crc32, deterministic=True)
    connection.execute("PRAGMA temp_store = MEMORY")
    for name, columns in _OPTIONAL_TABLES.items():
        if not _columns(connection, name):
            connection.execute(f"CREATE TEMP TABLE {name} {columns}")


def check(connection: sqlite3.Connection) -> None:
    """Raise ValueError if a page, an index or a row is damaged. A damaged index would hide rows from any query."""
    if (finding := connection.execute("PRAGMA main.integrity_check(1)").fetchone()[0]) != "ok":
        raise ValueError(finding.splitlines()[-1])
    if version_of(connection) > 1:
        stored = dict(connection.execute("SELECT name, total FROM checksums"))
        for name in _TABLES:
            if _checksum(connection, name) != stored.get(name, 0):
                raise ValueError(f"its table {name!r} fails its checksum")


def upgrade(connection: sqlite3.Connection) -> None:
    """Bring an empty or a checked store to this version. From then on, this connection's writes keep the checksums."""
    connection.execute("PRAGMA recursive_triggers = ON")  # so that REPLACE counts as a deletion too
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if version_of(connection) < VERSION:
            connection.execute("CREATE TABLE checksums (name TEXT PRIMARY KEY, total INTEGER) WITHOUT ROWID")
            connection.execute(f"PRAGMA user_version = {VERSION}")
        summed = {name for (name,) in connection.execute("SELECT name FROM checksums")}
        for name, columns in _TABLES.items():
            if name not in summed:
                connection.execute(f"DROP TABLE IF EXISTS temp.{name}")
                connection.execute(f"CREATE TABLE IF NOT EXISTS {name} {columns}")
                connection.execute("INSERT INTO checksums VALUES (?, ?)", [name, _checksum(connection, name)])
            new, old = (_row_crc(connection, name, row) for row in ("NEW", "OLD"))
            for event, change in {"INSERT": f"+ {new}", "DELETE": f"- {old}", "UPDATE": f"+ {new} - {old}"}.items():
                connection.execute(
                    f"""CREATE TEMP TRIGGER {event}_{name} AFTER {event} ON main.{name}
                    BEGIN UPDATE checksums SET total = total {change} WHERE name = '{name}'; END"""
                )


def _checksum(connection: sqlite3.Connection, table: str) -> int:
    """The sum of its rows' CRCs, which a write can keep up without reading the other rows."""
    query = f"SELECT ifnull(sum({_row_crc(connection, table, table)}), 0) FROM {table}"
    return int(connection.execute(query).fetchone()[0])


def _row_crc(connection: sqlite3.Connection, table: str, row: str) -> str:
    values = [f'{row}."{name}"' for name in _columns(connection, table) if (table, name) not in _CHECKED_WHEN_READ]
    text = " || ".join(f"typeof({value}) || hex({value})" for value in values)
    return f"crc32(CAST({text} AS BLOB))"


def _columns(connection: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", [table])]
