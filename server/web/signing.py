"""Signatures that every worker accepts, because their secret is in Redis."""

import hmac
import secrets
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Self, TypeVar

from itsdangerous import BadData, URLSafeSerializer
from pydantic import ValidationError

from persona.database import Database, Record, parse

_KEY = "tactful:web:secret"

R = TypeVar("R", bound=Record)


class _Secret(Record, frozen=True):
    value: str


@dataclass(frozen=True)
class Signer:
    """What it signs can be read by anyone, but not changed or passed off as another kind."""

    secret: str = field(repr=False)

    @classmethod
    async def load(cls, database: Database) -> Self:
        while not (stored := await database.run("GET", _KEY)):
            new = _Secret(value=secrets.token_urlsafe(32))
            await database.run("SET", _KEY, new.model_dump_json(), "NX")
        return cls(parse(_Secret, stored).value)

    def sign(self, record: Record) -> str:
        return self._serializer(type(record)).dumps(record.model_dump(mode="json"))

    def verify(self, kind: type[R], token: str) -> R | None:
        try:
            return kind.model_validate(self._serializer(kind).loads(token))
        except (BadData, ValidationError):
            return None

    def tag(self, purpose: str, text: str = "") -> str:
        """Stands for the text, and gives no way to guess at it."""
        return hmac.new(self.secret.encode(), f"{purpose}:{text}".encode(), sha256).hexdigest()[:32]

    def _serializer(self, kind: type[Record]) -> URLSafeSerializer:
        return URLSafeSerializer(
            self.secret, salt=kind.__name__, signer_kwargs={"digest_method": sha256}
        )
