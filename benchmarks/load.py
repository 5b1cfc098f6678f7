"""Fifty clients call `/mcp` on a mailbox of 20,000 messages, alone and then while another account is synced."""

import asyncio
import json
import os
import random
import re
import subprocess
import time
from itertools import cycle

import psutil

from benchmarks import mailboxes, measure
from tests.support.home import run
from tests.support.processes import running

CLIENTS, SECONDS = 50, 8


async def client(port: int, requests: list[bytes], waits: list[float]) -> None:
    """On a bare socket, so that the clients leave the processors to the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    end = time.monotonic() + SECONDS
    for request in cycle(random.sample(requests, len(requests))):
        if (started := time.monotonic()) > end:
            break
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.lower().partition(b"content-length:")[2].split()[0]))
        if b" 200 " not in head[:15] or b"engineMode" not in body:
            raise SystemExit(f"A call failed: {body[:200]!r}")
        waits.append(time.monotonic() - started)
    writer.close()


async def load(port: int, key: str, calls: list[tuple[str, dict]]) -> list[float]:
    head = f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\nContent-Length: %d\r\n\r\n%s"
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    bodies = [json.dumps(call | {"params": {"name": name, "arguments": given}}) for name, given in calls]
    waits: list[float] = []
    await asyncio.gather(
        *(client(port, [(head % (len(b), b)).encode() for b in bodies], waits) for _ in range(CLIENTS))
    )
    return sorted(waits)


def main() -> None:
    options = measure.options(__doc__).parse_args()
    home = options.work / "home-load"
    os.environ |= {"RADLAYER_HOME": str(home), "RADLAYER_NOW": mailboxes.now("modern", 20_000)}
    measure.index(mailboxes.maildir(options.work, options.data, "modern", 20_000), [mailboxes.OWNER], home)
    key = run("keys", "create", "--scope=triage,read").stdout.strip()
    rows = json.loads(run("search", "kind:person", "--json", "--limit=35").stdout)["results"]
    calls = []
    for row in (row for row in rows if row["excerpt"]):
        calls += [(name, {}) for name in ("triage_inbox", "list_right_now", "list_commitments")]
        calls += [(name, {"id": row["id"]}) for name in ("read_email", "read_thread", "why_surfaced")]
        calls.append(("search", {"query": max(re.findall("[a-z]+", row["excerpt"]["value"]), key=len)}))
    with running([*measure.RADLAYER, "serve", "--port=0"], stdout=subprocess.PIPE) as server:
        port = int(server.stdout.readline().rpartition(":")[2])
        for label in ("warming up", "alone", "while a sync runs", "while it goes on"):
            if label == "while a sync runs":
                run(
                    "add",
                    mailboxes.maildir(options.work, options.data, "enron", mailboxes.ENRON),
                    f"--me={mailboxes.OWNER}",
                )
            waits = asyncio.run(load(port, key, calls))
            print(
                f"{len(waits) / SECONDS:5.0f} calls/s, median {waits[len(waits) // 2] * 1000:.0f} ms,"
                f" server {psutil.Process(server.pid).memory_info().rss / 1e6:.0f} MB: {label}"
            )


if __name__ == "__main__":
    main()
