"""Scores the installed engine on mail that it was not trained on: sentences, dates, quoting and real mornings."""

import json
import re
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from statistics import mean, median

from benchmarks import measure
from radlayer.commitments.deadlines import Writer, deadline
from radlayer.engine.first_pass import examine
from radlayer.facts import Stop
from radlayer.inbox.arguments import InlineMessage
from radlayer.inbox.inbox import OWNER, Inbox
from radlayer.inbox.inline import inline_inbox
from radlayer.inbox.ranks import Ranks
from radlayer.mail.parse import parse
from radlayer.mail.quotes import split
from radlayer.owner import Owner
from radlayer.sources.typed import as_mail
from tests.support.home import another
from training import corpus

NOW = datetime(2026, 5, 13, 12, tzinfo=UTC)
CASES = Path(__file__).parent / "cases/test"


def parakweet(data: Path) -> str:
    counts: Counter[tuple[bool, bool]] = Counter()
    for text, asks in corpus.parakweet(data, set_aside=True):
        given = InlineMessage.model_validate({"from": "jo@firm.example", "body": text, "knownSender": True})
        inbox, _ = inline_inbox([given], NOW, "local")
        with inbox.store:
            counts[asks, bool(inbox.queries.all_commitments(2**40))] += 1
    hits = 2 * counts[True, True]
    return f"F1 {hits / (hits + counts[True, False] + counts[False, True]):.3f} on {counts.total()} sentences"


def benign(data: Path) -> str:
    texts = [row for path in sorted((data / "benign").glob("*.jsonl")) for row in corpus.jsonl(path)]
    messages = [parse(as_mail({"From": "a@b.example", "Subject": row["subject"]}, NOW, row["body"])) for row in texts]
    found = examine(messages, Owner(frozenset()), b"")
    flagged = sum(any(finding.stop is Stop.INJECTION for finding in facts.findings) for facts, _ in found)
    return f"{flagged} of {len(texts)} flagged as injection"


def dates(data: Path) -> str:
    """Phrases with one date that lies ahead."""
    right = []
    for case in json.loads((data / "dates/DateTimeModel.json").read_bytes()):
        if len(case["Results"]) == 1 and case["Results"][0]["TypeName"] == "datetimeV2.date" and "Context" in case:
            now = datetime.fromisoformat(case["Context"]["ReferenceDateTime"][:19])
            day = case["Results"][0]["Resolution"]["values"][-1].get("value", "")
            if re.fullmatch(r"[\d-]{10}", day) and day >= now.date().isoformat():
                due = deadline(case["Input"], Writer(now.replace(tzinfo=timezone(timedelta(hours=-5)))))
                right.append(due is not None and due.day == day)
    return f"{mean(right):.3f} of {len(right)} right"


def quoting(_: Path) -> str:
    right = []
    for case in corpus.jsonl(CASES / "quoting.jsonl"):
        form = "html" if "html" in case else "text"
        text = parse(as_mail({"From": "a@b.example"}, NOW, case[form], form.replace("text", "plain"))).text
        new = " ".join(split(text).new.split())
        right.append(all(kept in new for kept in case["keep"]) and not any(gone in new for gone in case["drop"]))
    return f"{mean(right):.3f} of {len(right)} right"


def mornings(data: Path) -> str:
    """Replays the working days of two mailboxes. A row needed the owner if they answered it later."""
    owners, lines = json.loads((data / "enron/owners.json").read_text()), []
    for name in sorted(owners.keys() - {owner for owner, _, _ in corpus.training_owners(data)})[:2]:
        with tempfile.TemporaryDirectory() as folder, another(Path(folder)) as home:
            home.add(data / f"enron/{name}.mbox.gz", me=owners[name])
            home.sync()
            days = (datetime(2001, 9, 3, 14, 30, tzinfo=UTC) + timedelta(days=n) for n in range(150))
            lanes = [Ranks(Inbox(home.store, day, OWNER)).lane() for day in days if day.weekday() < 5]
        rows = [bool(rank.entry.answered) for lane in lanes for rank in lane if not rank.entry.sent]
        lengths = [len(lane) for lane in lanes]
        lines.append(
            f"{name}: median {median(lengths):.0f} rows, most {max(lengths)}, {sum(rows)}/{len(rows)} answered"
        )
    return "; ".join(lines)


if __name__ == "__main__":
    folder = measure.options(__doc__).parse_args().data
    for suite in (parakweet, benign, dates, quoting, mornings):
        print(f"{suite.__name__}: {suite(folder)}", flush=True)
