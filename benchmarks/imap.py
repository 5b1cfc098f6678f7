"""Times a sync from Dovecot beside one from the same Maildir."""

import shutil

from benchmarks import mailboxes, measure
from tests.support.dovecot import PASSWORD, dovecot


def main() -> None:
    options = measure.options(__doc__).parse_args()
    maildir, home = mailboxes.maildir(options.work, options.data, "modern", 20_000), options.work / "home-imap"
    with dovecot() as server:
        shutil.copytree(maildir, server.maildir, dirs_exist_ok=True)
        server.own()
        costs = {"Maildir": measure.index(server.maildir, [mailboxes.OWNER], home)}
        sign_in = ("--password-env=PASSWORD", f"--ca-file={server.ca}")
        for label in ("IMAP, while Dovecot builds its index", "IMAP"):
            costs[label] = measure.index(server.url, [mailboxes.OWNER], home, *sign_in, PASSWORD=PASSWORD)
        costs["nothing new"] = measure.run([*measure.RADLAYER, "sync"], RADLAYER_HOME=str(home), PASSWORD=PASSWORD)
    for label, cost in costs.items():
        print(f"{cost.seconds:6.1f} s {cost.megabytes:5.0f} MB  {label}")


if __name__ == "__main__":
    main()
