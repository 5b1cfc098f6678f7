"""Asks for demo messages in other words, among a real mailbox, without and with search by meaning."""

import os
import tempfile
from pathlib import Path

from benchmarks import measure
from radlayer.inbox import demo
from tests.support.home import another, deliver, run
from tests.support.mail import NOW

PARAPHRASES = {
    "hardwood timber bill": "Invoice 2208",
    "rental agreement for premises": "Workshop lease",
    "bookcases for reading room": "Library shelving",
    "proof of liability cover": "Insurance certificate",
    "metal door fittings": "Brass hinges",
    "how lumber swells and shrinks": "wood movement",
    "used sanding machine": "belt sander",
    "package has arrived": "parcel was delivered",
    "discount on power tools": "off routers",
    "accountant's fee": "Invoice 114",
    "vehicle broke down": "Van won't start",
    "salaries not paid": "Payroll could not",
    "staircase installed": "stair is in",
    "paint cabin extraction": "Spray booth",
    "pastries for staff": "Doughnuts",
    "entrance hall renovation": "Lobby refit",
}


def main() -> None:
    data = measure.options(__doc__).parse_args().data
    with tempfile.TemporaryDirectory() as name, another(folder := Path(name)) as home:
        os.environ["RADLAYER_HOME"] = str(folder / "home")
        deliver(folder / "demo", [demo.demo_mail(n, spec, NOW) for n, spec in enumerate(demo.script()["message"])])
        home.add(folder / "demo")
        home.add(data / "enron/giron-d.mbox.gz")
        home.sync()
        for label in ("words alone", "with meaning"):
            found = [any(want in (s or "") for s in home.found(query, limit=5)) for query, want in PARAPHRASES.items()]
            print(f"{label}: {sum(found)} of {len(found)} in the first five, among {len(home.lines()):,} messages")
            run("semantic", "--wait")


if __name__ == "__main__":
    main()
