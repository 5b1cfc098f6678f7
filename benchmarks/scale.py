"""Indexes mailboxes of several kinds and sizes beside `mu index`, and times every way to ask about them."""

import os
import subprocess
from pathlib import Path

from benchmarks import answers, mailboxes, measure


def report(maildir: Path, owners: list[str], count: int, *, with_mu: bool, with_answers: bool) -> None:
    ours, theirs = (maildir.with_name(f"{program}-{maildir.name}") for program in ("home", "mu"))
    os.environ["RADLAYER_HOME"] = str(ours)
    print(f"\n{maildir.name}: {measure.size(maildir) * 1000 / count:.1f} KB a message")
    if with_mu:
        for file in (maildir / "cur").iterdir():  # Neither pays for a cold cache.
            file.read_bytes()
        mu = measure.index_with_mu(maildir, theirs)
        print(f"mu: {count / mu.seconds:,.0f} a second, index {measure.size(theirs):,.0f} MB")
    cost = measure.index(maildir, owners, ours)
    ratio = f", {mu.seconds / cost.seconds:.2f} times mu" if with_mu else ""
    print(f"radlayer: {count / cost.seconds:,.0f} a second{ratio}, index {measure.size(ours):,.0f} MB,", end=" ")
    print(f"peak memory {cost.megabytes:.0f} MB", flush=True)
    for label, milliseconds in answers.timings(maildir, owners[0]) if with_answers else ():
        print(f"{milliseconds:9.1f} ms  {label}", flush=True)
    for word in (answers.COMMON, answers.RARE) if with_mu and with_answers else ():
        find = ["mu", "find", f"--muhome={theirs}", "--maxnum=10", word]
        print(f"{answers.median(subprocess.run, find, capture_output=True):9.1f} ms  mu find {word}")


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000, 1_000_000])
    parser.add_argument("--kinds", nargs="+", choices=mailboxes.KINDS, default=["lists", "modern"])
    parser.add_argument("--mu-up-to", type=int, default=100_000, help="the largest size that mu is given")
    parser.add_argument("--index-only", action="store_true")
    options = parser.parse_args()
    for kind in options.kinds:
        for count in options.sizes:
            os.environ["RADLAYER_NOW"] = mailboxes.now(kind, count)
            maildir = mailboxes.maildir(options.work, options.data, kind, count)
            owners = mailboxes.owners(options.data, kind)
            report(maildir, owners, count, with_mu=count <= options.mu_up_to, with_answers=not options.index_only)


if __name__ == "__main__":
    main()
