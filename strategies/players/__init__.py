"""Players: from the text that names one to a loaded strategy, and the record of what it is made of."""

from koikoi.strategies.players.commands import command_of
from koikoi.strategies.players.copies import bundle, moved_to, original_or_copy, snapshot, unbundle
from koikoi.strategies.players.loading import HOOKS, LoadedPlayer, load_player
from koikoi.strategies.players.parsing import PlayerLike, parse_players
from koikoi.strategies.players.protocol import ProtocolError
from koikoi.strategies.players.spec import Form, PlayerSpec

__all__ = [
    "HOOKS",
    "Form",
    "LoadedPlayer",
    "PlayerLike",
    "PlayerSpec",
    "ProtocolError",
    "bundle",
    "command_of",
    "load_player",
    "moved_to",
    "original_or_copy",
    "parse_players",
    "snapshot",
    "unbundle",
]
