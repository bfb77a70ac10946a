"""Personal sign-in links. Redis holds one nonce a name, and a link works while its nonce stands."""

import secrets
from dataclasses import dataclass

from persona.database import Database, Record, parse
from persona.person import digest
from server.web.signing import Signer

_KEY = "tactful:web:links"


class Link(Record, frozen=True):
    name: str
    nonce: str


class _Issued(Record, frozen=True):
    nonce: str


@dataclass(frozen=True)
class Links:
    database: Database

    async def issue(self, name: str, base_url: str) -> str:
        """The same link each time, until it is revoked.

        Its token is in the fragment, which browsers keep out of requests and referrers.
        """
        while not (nonce := await self._nonce(name)):
            new = _Issued(nonce=secrets.token_urlsafe(9))
            await self.database.run("HSETNX", _KEY, digest(name), new.model_dump_json())
        token = (await Signer.load(self.database)).sign(Link(name=name, nonce=nonce))
        return f"{base_url.rstrip('/')}/#link={token}"

    async def revoke(self, name: str) -> bool:
        """Every device that used it is signed out. False if there was no link."""
        return bool(await self.database.run("HDEL", _KEY, digest(name)))

    async def stands(self, link: Link) -> bool:
        return link.nonce == await self._nonce(link.name)

    async def _nonce(self, name: str) -> str | None:
        stored = await self.database.run("HGET", _KEY, digest(name))
        return parse(_Issued, stored).nonce if stored else None
