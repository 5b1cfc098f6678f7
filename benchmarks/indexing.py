"""Times `radlayer sync` beside `mu index` on the same Maildirs."""

from benchmarks import mailboxes, measure


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--enron", type=int, default=18_341, help="how many messages")
    parser.add_argument("--modern", type=int, default=20_000, help="how many messages")
    options = parser.parse_args()
    print("mail     messages  KB each   mu/s  radlayer/s  ratio  peak MB  index MB  mu's MB")
    for kind, count in (("enron", options.enron), ("modern", options.modern)):
        if count:
            maildir = mailboxes.maildir(options.work, options.data, kind, count)
            ours, theirs = options.work / f"home-{kind}-{count}", options.work / f"mu-{kind}-{count}"
            for file in (maildir / "cur").iterdir():  # Neither pays for a cold cache.
                file.read_bytes()
            mu = measure.index_with_mu(maildir, theirs)
            radlayer = measure.index(maildir, mailboxes.owners(options.data, kind), ours)
            print(
                f"{kind:8} {count:8,} {measure.size(maildir) * 1000 / count:8.1f} {count / mu.seconds:6,.0f}"
                f" {count / radlayer.seconds:11,.0f} {mu.seconds / radlayer.seconds:6.2f} {radlayer.megabytes:8.0f}"
                f" {measure.size(ours):9.0f} {measure.size(theirs):8.0f}"
            )


if __name__ == "__main__":
    main()
