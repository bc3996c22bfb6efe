"""Seeds, and the unrelated keys that are made from one."""

import hashlib
import json
import secrets
from dataclasses import dataclass, field

from koikoi.engine.errors import check_range

MAX_SEED = 2**63 - 1


def choose_seed(seed: int | None) -> int:
    """`seed` if it is valid, or a fresh one for None."""
    # A fresh seed stays below 2**53, which any JSON reader holds exactly.
    return secrets.randbits(52) if seed is None else check_range("the seed", seed, 0, MAX_SEED)


def derive_key(seed: int | str, *purpose: str | int) -> int:
    """A non-negative 63-bit key. The hash is one-way, so a player's key does not give the deals away."""
    digest = hashlib.blake2b(json.dumps([seed, *purpose]).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1


def deal_key(seed: int) -> int:
    return derive_key(seed, "deals")


def choose_secret(seed: int | None) -> str:
    """256 bits in hexadecimal: fresh ones for None, or else no harder to guess than `seed`."""
    return secrets.token_hex(32) if seed is None else hashlib.sha256(f"secret {seed}".encode()).hexdigest()


@dataclass(frozen=True)
class SecretDeals:
    """A seed for each match of one pairing. No number of them tells anything of another, without the secret."""

    secret: str = field(repr=False)
    pairing: int


Seed = int | SecretDeals


def match_seed(seed: Seed, pair: int, side: int) -> int:
    """The seed that, with `pair`, gives a match its deals."""
    if not isinstance(seed, SecretDeals):
        return seed
    message, key = f"{seed.pairing} {pair} {side}".encode(), bytes.fromhex(seed.secret)
    return int.from_bytes(hashlib.blake2b(message, key=key, digest_size=8).digest(), "little") >> 1
