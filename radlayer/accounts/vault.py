"""Where passwords and tokens are kept: the system keyring, a private file, or for teams the database, encrypted."""

import base64
import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from radlayer.errors import Problem
from radlayer.store.store import Store

KEY_VARIABLE = "RADLAYER_SECRET_KEY"


class Locked(Problem):
    """This process was not given the key to the database's secrets, so the account is another worker's to sync."""


class Vault:
    def __init__(self, store: Store) -> None:
        self.store = store

    def put(self, account: str, secret: str) -> str:
        """Returns where it went, in words."""
        if self.store.home is None:
            self.store.lessons.set(f"sealed {account}", _cipher().encrypt(secret.encode()).decode())
            return f"the database, encrypted under {KEY_VARIABLE}"
        import keyring

        try:
            keyring.set_password("radlayer", self._entry(account), secret)
        except keyring.errors.KeyringError:
            self._write(self._filed() | {account: secret})
            return f"{self._file}, which only you can read, because this machine has no keyring"
        self._unfile(account)
        return "the system keyring"

    def get(self, account: str) -> str:
        """Empty if there is none."""
        if self.store.home is None:
            from cryptography.fernet import InvalidToken

            sealed = self.store.lessons.setting(f"sealed {account}")
            try:
                return str(_cipher().decrypt(sealed).decode()) if sealed else ""
            except InvalidToken:
                raise Locked(f"{KEY_VARIABLE} is not the key that this account's secret was stored under.") from None
        if secret := self._filed().get(account):
            return secret
        import keyring

        with suppress(keyring.errors.KeyringError):
            return keyring.get_password("radlayer", self._entry(account)) or ""
        return ""

    def forget(self, account: str) -> None:
        if self.store.home is None:
            return self.store.lessons.set(f"sealed {account}", "")
        import keyring

        with suppress(keyring.errors.KeyringError):
            keyring.delete_password("radlayer", self._entry(account))
        return self._unfile(account)

    @property
    def _file(self) -> Path:
        assert self.store.home
        return self.store.home / "secrets.json"

    def _entry(self, account: str) -> str:
        return f"{account} in {self._file.parent.resolve()}"

    def _filed(self) -> dict[str, str]:
        return json.loads(self._file.read_text()) if self._file.exists() else {}

    def _unfile(self, account: str) -> None:
        if account in (filed := self._filed()):
            self._write({name: secret for name, secret in filed.items() if name != account})

    def _write(self, secrets: dict[str, str]) -> None:
        draft = self._file.with_suffix(f".{os.getpid()}")
        draft.touch(0o600)
        draft.write_text(json.dumps(secrets))
        draft.replace(self._file)


def _cipher() -> Any:
    from cryptography.fernet import Fernet

    key = os.environ.get(KEY_VARIABLE, "")
    if len(key) < 32:
        raise Locked(
            f"Set {KEY_VARIABLE} to a random string of 32 characters or more, such as `openssl rand -hex 32` prints."
        )
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))
