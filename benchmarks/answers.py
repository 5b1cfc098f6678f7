"""Times every tool, route, page and reading command, and a small sync, on mailboxes of several sizes."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import httpx2

from benchmarks import mailboxes, measure
from radlayer.inbox.tools import TOOLS
from tests.support.agent import agent
from tests.support.home import deliver, run
from tests.support.processes import serving

COMMON, RARE = "please", "zebra"
Timings = Iterator[tuple[str, float]]


def median(work: Callable[..., object], *arguments: object, runs: int = 9, **named: object) -> float:
    """In milliseconds."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work(*arguments, **named)
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


def calls(ask: Callable[..., dict], owner: str) -> dict[str, tuple[str, dict[str, str]]]:
    """Each tool with likely arguments, by a label."""
    row = ask("search", query="kind:person -from:me subject:re")["results"][0]
    contact = row["from"]["value"].rpartition("<")[2].rstrip(">")
    values = {"id": row["id"], "contact": contact, "from": owner, "body": "Please send the plan by Friday."}
    found = {
        name: (name, {key: values[key] for key in tool.definition["inputSchema"].get("required", [])})
        for name, tool in TOOLS.items()
        if name not in ("search", "check_domain", "read_attachment")
    }
    for row in ask("search", query="has:attachment", limit=1)["results"]:
        found["read_attachment"] = "read_attachment", {"id": row["id"]}
    found["list_changes"] = "list_changes", {"since": "3d"}
    return found | {f"search {word}": ("search", {"query": word}) for word in (COMMON, RARE)}


def timings(owner: str) -> Timings:
    started = time.perf_counter()
    with agent() as client:
        client.ask("triage_inbox")
        yield "stdio: start and first call", (time.perf_counter() - started) * 1000
        wanted = calls(client.ask, owner)
        yield from ((f"stdio: {label}", median(client.ask, name, **given)) for label, (name, given) in wanted.items())
    key, id = run("keys", "create", "--scope=triage,read,draft").stdout.strip(), wanted["read_email"][1]["id"]
    with serving("serve", "--no-sync") as url, httpx2.Client(headers={"Authorization": f"Bearer {key}"}) as http:
        for label, (name, given) in wanted.items():
            if name != "triage":
                yield f"REST: {label}", median(_get, http, f"{url}/api/v1/{name}", given)
    contact = wanted["brief_contact"][1]
    with serving("ui", "--no-browser") as link, httpx2.Client(base_url=link.partition("/sign-in")[0]) as http:
        http.get(link)
        for page in ("", "held", "commitments", f"thread/{id}", "search", "contact", "accounts"):
            yield f"page: /{page.partition('/')[0]}", median(_get, http, f"/{page}", contact | {"query": COMMON})
    for command in (["today"], ["commitments"], ["search", COMMON], ["show", id], ["why", id], ["status"], ["sync"]):
        yield f"command: {command[0]}", median(run, *command, runs=3)


def _get(http: httpx2.Client, url: str, parameters: dict[str, str]) -> None:
    http.get(url, params=parameters, timeout=60).raise_for_status()


def ten_new(maildir: Path) -> float:
    mail = [b"From: new@firm.example\nSubject: %d\n\nPlease send the plan." % n for n in range(10)]
    paths = deliver(maildir, mail)
    try:
        return median(run, "sync", runs=1)
    finally:
        for path in paths:
            path.unlink()


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 100_000, 1_000_000])
    parser.add_argument("--kinds", nargs="+", default=["enron", "modern"])
    parser.add_argument("--mu", action="store_true", help="also time mu index and mu find")
    options = parser.parse_args()
    for kind, count in ((kind, count) for kind in options.kinds for count in options.sizes):
        maildir, owners = (
            mailboxes.maildir(options.work, options.data, kind, count),
            mailboxes.owners(options.data, kind),
        )
        home, theirs = options.work / f"home-{kind}-{count}", options.work / f"mu-{kind}-{count}"
        os.environ |= {"RADLAYER_HOME": str(home), "RADLAYER_NOW": mailboxes.now(kind, count)}
        cost = measure.index(maildir, owners, home)
        print(
            f"\n{kind}, {count:,}: {count / cost.seconds:,.0f}/s, {cost.megabytes:.0f} MB, {measure.size(home):.0f} MB"
        )
        results = dict(timings(owners[0])) | {"command: sync of ten new": ten_new(maildir)}
        if options.mu:
            print(f"mu: {count / measure.index_with_mu(maildir, theirs).seconds:,.0f}/s, {measure.size(theirs):.0f} MB")
            for word in (COMMON, RARE):
                find = ["mu", "find", f"--muhome={theirs}", "--maxnum=10", word]
                results[f"mu find {word}"] = median(subprocess.run, find, capture_output=True)
        print(*(f"{value:8.1f} ms  {label}" for label, value in results.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main()
