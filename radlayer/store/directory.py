"""Who may call, and who did. This is shared by all owners, because a key must be found before its owner is known."""

import hashlib
import json
import secrets
from typing import NamedTuple

from radlayer.store.database import Database

MAX_AUDIT = 20_000
"""Calls kept for each owner."""


class Key(NamedTuple):
    id: str
    owner: str
    name: str
    scopes: str
    """Separated by spaces."""
    accounts: str
    """JSON: a list, or null for all."""
    created: int
    expires: int
    revoked: int

    @property
    def account_names(self) -> frozenset[str] | None:
        names = json.loads(self.accounts)
        return None if names is None else frozenset(names)


class Call(NamedTuple):
    owner: str
    time: int
    caller: str
    tool: str
    outcome: str
    ids: str


def _digest(credential: str) -> str:
    """A key has 256 random bits, so a plain hash is enough."""
    return hashlib.sha256(credential.encode(errors="replace")).hexdigest()


class Directory:
    def __init__(self, database: Database) -> None:
        self.db = database

    def create_key(self, key: Key, subject: str = "") -> tuple[Key, str]:
        """Returns the secret, which is not stored. With a `subject`, the grant goes to that OAuth subject instead."""
        key = key._replace(id=secrets.token_hex(4))
        credential = f"subject {subject}" if subject else f"rl_{key.id}_{secrets.token_urlsafe(32)}"
        self.db.run("DELETE FROM keys WHERE digest = ?", _digest(credential))
        self.db.run("INSERT INTO keys VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *key, _digest(credential))
        return key, credential

    def key(self, credential: str, now: float) -> Key | None:
        sql = (
            f"SELECT {', '.join(Key._fields)} FROM keys WHERE digest = ? AND revoked = 0"
            " AND (expires = 0 OR expires > ?)"
        )
        return next(map(Key._make, self.db.rows(sql, _digest(credential), int(now))), None)

    def keys(self, owner: str) -> list[Key]:
        sql = f"SELECT {', '.join(Key._fields)} FROM keys WHERE owner = ? ORDER BY created, id"
        return list(map(Key._make, self.db.rows(sql, owner)))

    def revoke(self, owner: str, id: str, now: int) -> bool:
        """By its id, its name or the key itself."""
        sql = "UPDATE keys SET revoked = ? WHERE owner = ? AND revoked = 0 AND (id = ? OR name = ? OR digest = ?)"
        return bool(id) and self.db.run(sql, now, owner, id, id, _digest(id)) > 0

    def withdraw(self, owner: str, account: str, now: int) -> None:
        """A removed account's name may be given to another mailbox, which its keys must not open."""
        for key in self.keys(owner):
            if account in (names := key.account_names or frozenset()):
                self.db.run("UPDATE keys SET accounts = ? WHERE id = ?", json.dumps(sorted(names - {account})), key.id)
                if len(names) == 1:
                    self.revoke(owner, key.id, now)

    def record(self, call: Call) -> None:
        self.db.run("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?)", *call)
        if secrets.randbelow(200) == 0:
            self.trim(call.owner)

    def trim(self, owner: str) -> None:
        oldest = self.db.value(
            "SELECT time FROM audit WHERE owner = ? ORDER BY time DESC LIMIT 1 OFFSET ?", owner, MAX_AUDIT
        )
        self.db.run("DELETE FROM audit WHERE owner = ? AND time <= ?", owner, oldest or 0)

    def calls(self, owner: str, limit: int) -> list[Call]:
        """The newest first, with refusals of unknown callers. Times are in microseconds."""
        sql = "SELECT * FROM audit WHERE owner IN (?, '') ORDER BY time DESC LIMIT ?"
        return list(map(Call._make, self.db.rows(sql, owner, limit)))

    def forget(self, owner: str) -> None:
        for table in ("keys", "audit"):
            self.db.run(f"DELETE FROM {table} WHERE owner = ?", owner)
