"""The address of a PostgreSQL database, with its password kept apart from what may be shown."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlencode

from workbench.errors import WorkbenchError

FORM = "postgresql://user@host:5432/database"

# A path has only one slash after the scheme, and a drive has only one letter.
_ANY_ADDRESS = re.compile(r"(?i)\s*[a-z][\w+:]+:[/\\]|(.*[\s;])?(password|pwd)\s*=")
_SCHEME = re.compile(r"(?i)\s*(?:jdbc:)?postgres(?:ql)?(?:\+\w+)?://")
# People paste passwords as they are, so a ? starts the settings only before a setting's name.
_SETTINGS = re.compile(r"\?(?=(\w+=[^&@]*&)*(user|password|host|dbname|options|ssl\w+|\w+_name)=)")
_PLACE = re.compile(r"(\[[\da-fA-F:.]+\]|[\w.%-]*)(?::(\d{1,5}))?(?:/([^?]*))?(?:\?(.*))?")
_SECRET = re.compile(r"(?i)password|pwd|secret|_key$")


def is_address(text: object) -> bool:
    """Whether this may hold a password, and so must never be taken for a file's name."""
    return bool(_ANY_ADDRESS.match(str(text)))


def require_no_address(path: object) -> None:
    """Refuse an address where only a file will do, before any message can quote it."""
    if is_address(path):
        raise WorkbenchError("A file is needed there. A database's address can only be the source.")


def not_an_address() -> WorkbenchError:
    return WorkbenchError(
        f"Cannot open that address. Give a file, or a database in the form {FORM}."
    )


@dataclass(frozen=True)
class Address:
    """As text, it has no password. What is empty is left to libpq's defaults."""

    host: str = ""
    port: str = ""
    database: str = ""
    user: str = ""
    settings: dict[str, str] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def parse(cls, text: str) -> Address:
        """libpq would take the rest of a password with @ or / for the host, and quote it."""
        if not (scheme := _SCHEME.match(text)):
            raise not_an_address()
        rest = text[scheme.end() :].strip()
        end = found.start() if (found := _SETTINGS.search(rest)) else len(rest)
        login, _, place = rest[:end].rpartition("@")
        user, _, password = login.partition(":")
        if not (parts := _PLACE.fullmatch(place + rest[end:])) or re.search("[/?]", user):
            raise not_an_address()
        host, port, database, query = (part or "" for part in parts.groups())
        pairs = [pair.partition("=") for pair in query.split("&") if pair]
        if not all(re.fullmatch(r"[a-z_]+", name) and sign for name, sign, _ in pairs):
            raise not_an_address()
        given = {"password": unquote(password)} | {name: unquote(v) for name, _, v in pairs}
        secrets = {name: v for name, v in given.items() if _SECRET.search(name) and v}
        settings = {name: v for name, v in given.items() if not _SECRET.search(name)}
        return cls(
            settings.pop("host", unquote(host.strip("[]"))),
            settings.pop("port", port),
            settings.pop("dbname", unquote(database)),
            settings.pop("user", unquote(user)),
            settings,
            secrets,
        )

    def __str__(self) -> str:
        return self._written(self.settings)

    def with_secrets(self) -> str:
        """The address to connect with, which must not be kept or shown."""
        return self._written(self.settings | self.secrets)

    @property
    def name(self) -> str:
        return self.database or self.user or "PostgreSQL"

    def _written(self, settings: dict[str, str]) -> str:
        user = f"{quote(self.user, safe='')}@" * bool(self.user)
        host = f"[{self.host}]" if ":" in self.host else quote(self.host, safe="")
        port = f":{self.port}" * bool(self.port)
        query = f"?{urlencode(settings, quote_via=quote)}" * bool(settings)
        return f"postgresql://{user}{host}{port}/{quote(self.database, safe='')}{query}"
