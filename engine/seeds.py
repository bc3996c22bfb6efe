"""Seeds, and the unrelated keys that are made from one."""

import hashlib
import json
import secrets

from koikoi.engine.rules import check_range

MAX_SEED = 2**63 - 1


def choose_seed(seed: int | None) -> int:
    """`seed` if it is valid, or a fresh one for None."""
    # A fresh seed stays below 2**53, which any JSON reader holds exactly.
    return secrets.randbits(52) if seed is None else check_range("the seed", seed, 0, MAX_SEED)


def derive_key(seed: int, *purpose: str | int) -> int:
    """A non-negative 63-bit key. The hash is one-way, so a player's key does not give the deals away."""
    digest = hashlib.blake2b(json.dumps([seed, *purpose]).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1


def deal_key(seed: int) -> int:
    return derive_key(seed, "deals")
