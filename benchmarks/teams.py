"""Indexes many owners into PostgreSQL, and times one owner's calls alone and among the rest."""

import os

import psycopg

from benchmarks import answers, mailboxes, measure
from tests.support.agent import agent
from tests.support.postgres import cluster


def call_times(owner: str) -> dict[str, float]:
    with agent(RADLAYER_OWNER="owner0") as client:
        wanted = answers.calls(client.ask, owner)
        del wanted["check_domain"]
        return {label: answers.median(client.ask, name, **given) for label, (name, given) in wanted.items()}


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--owners", type=int, default=50)
    options, count = parser.parse_args(), 10_000
    maildir, home = mailboxes.maildir(options.work, options.data, "enron", count), options.work / "home-teams"
    addresses = mailboxes.owners(options.data, "enron")
    os.environ |= {"RADLAYER_HOME": str(home), "RADLAYER_NOW": mailboxes.now("enron", count)}
    print(f"SQLite: {count / measure.index(maildir, addresses, home).seconds:,.0f}/s")
    with cluster(settings="") as server:
        os.environ["RADLAYER_DATABASE_URL"] = server.url
        seconds = measure.index(maildir, addresses, home, RADLAYER_OWNER="owner0").seconds
        alone = call_times(addresses[0])
        for number in range(1, options.owners):
            seconds += measure.index(maildir, addresses, home, RADLAYER_OWNER=f"owner{number}").seconds
        among = call_times(addresses[0])
        with psycopg.connect(server.url) as connection:
            size = connection.execute("SELECT pg_database_size(current_database())").fetchall()[0][0]
            files = connection.execute("SELECT count(*) FROM pg_class").fetchall()[0][0]
    print(f"PostgreSQL: {count * options.owners / seconds:,.0f}/s")
    print(f"For each owner: {size / options.owners / 1e6:.0f} MB, {files / options.owners:.0f} relations")
    print(*(f"{alone[name]:7.1f} ms alone {among[name]:7.1f} ms among all  {name}" for name in alone), sep="\n")


if __name__ == "__main__":
    main()
