"""The bot protocol, for bots in other programs. docs/protocol.md describes it."""
