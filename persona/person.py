"""Who is talking."""

import hashlib
import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Person:
    """The same name under another tenant or on another platform is someone else."""

    tenant: str
    platform: str
    name: str

    @property
    def prefix(self) -> str:
        """The start of all this person's Redis keys.

        The digest keeps `*`, `:` and `{` in a name from meaning anything to Redis, and the braces
        put all the keys in one Cluster slot, so that one transaction can write them.
        """
        return f"tactful:{{{digest(self.tenant, self.platform, self.name)}}}"


def digest(*parts: str) -> str:
    """A short name for a sequence of texts, from which they cannot be read back."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
