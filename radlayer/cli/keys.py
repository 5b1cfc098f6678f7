"""Commands for API keys and the audit log."""

import json
import sys
import time
from datetime import datetime
from typing import Annotated

import typer

from radlayer import settings
from radlayer.cli.app import Json, app, opened, stores
from radlayer.cli.plain import printable
from radlayer.errors import NotFound, Problem

keys = typer.Typer(help="Create, list and revoke read-only API keys.", rich_markup_mode=None, no_args_is_help=True)
app.add_typer(keys, name="keys")


@keys.command()
def create(
    scope: Annotated[
        list[str] | None, typer.Option(help="triage, read or draft. Repeat it for each. Default: triage.")
    ] = None,
    account: Annotated[
        list[str] | None, typer.Option(help="Limit the key to this account. Repeat it for each.")
    ] = None,
    expires: Annotated[str, typer.Option(help="An ISO time, the last day, or a span such as 90d.")] = "",
    name: Annotated[str, typer.Option(help="What the key is for.")] = "",
    subject: Annotated[str, typer.Option(help="Grant this OAuth subject instead of making a key.")] = "",
) -> None:
    """Print a new key. It is shown this once, and stored hashed."""
    from radlayer.accounts import registry
    from radlayer.inbox.inbox import SCOPES
    from radlayer.store.directory import Key

    scopes = [word for value in scope or ["triage"] for word in value.replace(",", " ").split()]
    if not scopes or not set(scopes) <= set(SCOPES):
        raise Problem(f"--scope takes {', '.join(SCOPES)}.")
    with opened(create=True) as store, stores() as everyone:
        names = [registry.named(store, one).name for one in account] if account else None
        terms = Key(
            id="",
            owner=settings.owner(),
            name=name or subject,
            scopes=" ".join(dict.fromkeys(scopes)),
            accounts=json.dumps(names),
            created=int(time.time()),
            expires=_expiry(expires),
            revoked=0,
        )
        key, secret = everyone.directory().create_key(terms, subject)
    if not subject:
        print(secret)
    print(f"Created {key.id}, with the scopes: {key.scopes}.", file=sys.stderr)


def _expiry(text: str) -> int:
    from radlayer.inbox.dates import day

    if not text:
        return 0
    try:
        end = datetime.fromisoformat(
            text if ":" in text else f"{day(text, datetime.now().date(), '--expires', ahead=True)}T23:59:59"
        )
    except ValueError:
        raise Problem("--expires takes an ISO time, a day, or a span such as 90d.") from None
    if end.timestamp() <= time.time():
        raise Problem("--expires must lie in the future.")
    return int(end.timestamp())


@keys.command("list")
def list_keys(as_json: Json = False) -> None:
    """List the keys, without their secrets."""
    with stores() as everyone:
        found = everyone.directory().keys(settings.owner())
    if as_json:
        lists = [{"scopes": key.scopes.split(), "accounts": json.loads(key.accounts)} for key in found]
        print(json.dumps([key._asdict() | listed for key, listed in zip(found, lists, strict=True)]))
        return
    for key in found:
        ends = (
            f"{'expired' if key.expires <= time.time() else 'expires'} {datetime.fromtimestamp(key.expires):%Y-%m-%d}"
        )
        state = "revoked" if key.revoked else ends if key.expires else "active"
        reach = "all accounts" if key.account_names is None else ", ".join(sorted(key.account_names))
        print(printable(f"{key.id}  {state:18}  {key.scopes:17}  {reach}  {key.name}".strip()))
    if not found:
        print("No keys yet. `radlayer keys create` makes one.")


@keys.command()
def revoke(key: Annotated[str, typer.Argument(help="Its id or name.")]) -> None:
    """Revoke a key, at once and on every server."""
    with stores() as everyone:
        if not everyone.directory().revoke(settings.owner(), key, int(time.time())):
            raise NotFound("No active key has that id or name. `radlayer keys list` gives them.")
    print("Revoked.")


@app.command()
def audit(
    limit: Annotated[int, typer.Option(min=1, help="How many calls to show.")] = 50, as_json: Json = False
) -> None:
    """Who called which tool when, and which messages they were given."""
    with stores() as everyone:
        calls = everyone.directory().calls(settings.owner(), limit)
    rows = [
        {
            "time": datetime.fromtimestamp(c.time // 10**6).astimezone().isoformat(),
            "caller": c.caller,
            "tool": c.tool,
            "outcome": c.outcome,
            "ids": c.ids.split(),
        }
        for c in calls
    ]
    lines = [
        f"{row['time']}  {row['caller']:12}  {row['tool']:16}  {row['outcome']:8} {' '.join(row['ids'])}".strip()
        for row in rows
    ]
    print(json.dumps(rows) if as_json else "\n".join(lines) or "No calls yet.")
