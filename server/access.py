"""Who may call the API, and whose users they see."""

import hashlib
import hmac
import re
from dataclasses import dataclass, field
from typing import Self

from persona import Person

KEYLESS = "local"
"""The tenant of calls to a server that has no keys."""

_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)
_KEY = re.compile(r"[!-~]+")
_PADDED_BASE64 = re.compile(r"[\w+/-]{22,}={1,2}", re.ASCII)


@dataclass(frozen=True)
class Access:
    """Without keys, only this machine is served."""

    keys: tuple[tuple[bytes, str], ...] = field(default=(), repr=False)
    """Each key's digest, and its tenant."""
    hosts: frozenset[str] = frozenset()
    """The names that a server with keys answers to, beside loopback. If empty, any."""

    @classmethod
    def parse(cls, keys: str, hosts: str = "") -> Self:
        """Both are comma-separated. An error never repeats a key."""
        entries = [entry.strip() for entry in keys.split(",") if entry.strip()]
        if keys and not entries:
            raise ValueError("must hold at least one key")
        tenants: dict[bytes, str] = {}
        for place, entry in enumerate(entries, 1):
            digest, tenant = _entry(entry, place)
            if tenants.setdefault(digest, tenant) != tenant:
                raise ValueError(f"entry {place} gives an earlier key to a second tenant")
        names = (host.strip().strip("[]").lower() for host in hosts.split(","))
        return cls(tuple(tenants.items()), frozenset(filter(None, names)))

    def tenant(self, key: str) -> str | None:
        """Every key is compared, each in constant time."""
        digest = _digest(key)
        found = [tenant for known, tenant in self.keys if hmac.compare_digest(known, digest)]
        return found[0] if found else None


def person(tenant: str, name: str) -> Person:
    """The platform keeps every API caller away from web, terminal and bot users."""
    return Person(tenant, "api", name)


def _entry(entry: str, place: int) -> tuple[bytes, str]:
    if not _KEY.fullmatch(entry):
        raise ValueError(f"entry {place} must be ASCII without spaces; separate keys by commas")
    if "=" not in entry or _PADDED_BASE64.fullmatch(entry):
        # No name has a colon, so no named tenant can be this one.
        return _digest(entry), f"key:{_digest(entry).hex()[:16]}"
    name, _, key = entry.partition("=")
    if not _NAME.fullmatch(name) or not key.strip("="):
        raise ValueError(
            f"entry {place} must be KEY or NAME=KEY, with a NAME of letters, digits, '.', '_', '-'"
        )
    if name.lower() == KEYLESS:
        raise ValueError(f"entry {place} is named {KEYLESS!r}, which is kept for keyless calls")
    return _digest(key), name


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
