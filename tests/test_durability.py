import random
import resource
import shutil
import sqlite3
import subprocess
import tarfile
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radlayer.engine import second_pass
from radlayer.engine import sync as engine
from radlayer.inbox import demo
from radlayer.sources import mbox as mbox_source
from radlayer.sources.changes import Checkpoint, NothingKnown
from radlayer.verdict import Place
from tests.support.home import COMMAND, another, deliver, run
from tests.support.mail import DANA, NOW, OWEN, PRIYA, letter, mbox
from tests.support.processes import eventually, running

STORES = Path(__file__).parents[1] / "fixtures/stores"
SPECS = demo.script()["message"]
DEMO = [(demo.demo_mail(number, spec, NOW), spec["from"] == "owner") for number, spec in enumerate(SPECS)]


def judgements(home):
    return sorted(home.lines(), key=lambda line: line["id"])


def read_in_batches(folder, mail, cuts):
    with another(folder) as home:
        (folder / "mail/.Sent/cur").mkdir(parents=True)
        home.add(folder / "mail", me=[demo.script()["people"]["owner"]])
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            for raw, sent in mail[start:end]:
                deliver(folder / "mail", [raw], folder=".Sent" * sent)
            home.sync()
        return judgements(home)


@settings(max_examples=12)
@given(st.permutations(DEMO), st.lists(st.integers(1, len(DEMO)), max_size=5).map(sorted), st.integers(1, 50))
def test_order_and_batching_change_no_judgement(tmp_path_factory, monkeypatch, mail, cuts, batch):
    expected = read_in_batches(tmp_path_factory.mktemp("clean"), DEMO, [])
    with monkeypatch.context() as patch:
        patch.setattr(second_pass, "BATCH", batch)
        assert read_in_batches(tmp_path_factory.mktemp("shuffled"), mail, cuts) == expected


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A Maildir that takes some commits to read."""
    folder, chance, mail = tmp_path_factory.mktemp("busy"), random.Random(1), []
    for number in range(1_250):
        person = chance.choice([PRIYA, OWEN])
        mail.append(letter(person, f"Could you send drawing {number} by Friday?", days=chance.uniform(1, 200)))
        mail.append(letter(DANA, chance.choice(["Here it is.", "Soon."]), to=person, answers=mail[-1], days=0.5))
    deliver(folder / "mail", mail)
    return folder / "mail"


def clean_run(maildir, folder):
    with another(folder) as home:
        home.add(maildir)
        home.sync()
        return judgements(home)


def test_a_sync_killed_at_any_moment_loses_nothing(embedded, busy, tmp_path):
    embedded.add(busy)
    for pause in random.Random(2).sample(range(15), 5):
        with running([*COMMAND, "sync"], stdout=subprocess.DEVNULL) as process:
            time.sleep(0.3 + pause / 10)
            workers = psutil.Process(process.pid).children()
            process.kill()
        eventually(lambda workers=workers: not any(map(is_working, workers)))
    run("sync")
    assert judgements(embedded) == clean_run(busy, tmp_path / "clean")


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_full_disk_loses_nothing(embedded, busy, tmp_path):
    embedded.add(busy)
    full = subprocess.run(
        [*COMMAND, "sync"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_500_000, 2_500_000)),
        capture_output=True,
        text=True,
    )
    assert (full.returncode, "Check the disk" in full.stderr) == (1, True)
    run("sync")
    assert judgements(embedded) == clean_run(busy, tmp_path / "clean")


def test_an_mbox_that_changes_while_it_is_read_removes_nothing_and_is_read_again(tmp_path):
    mail = [letter(PRIYA, "One."), letter(PRIYA, "Two.")]
    (path := tmp_path / "a.mbox").write_bytes(mbox(mail))
    changes = mbox_source.mbox_changes(path, ".", Place.MAIL, NothingKnown(), "")
    next(changes)
    path.write_bytes(mbox(mail[1:]))
    assert list(changes)[-1] == Checkpoint(".", Place.MAIL, "", ())


def test_a_new_engine_judges_again_without_the_source(firm, monkeypatch):
    firm.teach("done", firm.ledger("open")[0]["commitmentId"])
    before = firm.lines()
    shutil.rmtree(firm.folder / "mail")
    monkeypatch.setattr(engine, "engine_version", lambda: "newer")
    doing = set()
    engine.sync(firm.store, [], lambda what, *_: doing.add(what))
    assert ("Reading stored mail again" in doing, firm.lines(), firm.found("fabric")) == (True, before, ["Samples"])


def test_a_damaged_index_is_reported_and_rebuilt_with_marks_and_keys(laptop):
    laptop.teach("done", laptop.ledger("open")[0]["commitmentId"])
    run("keys", "create", "--name=bot")
    before = run("export").stdout
    laptop.stores.__exit__()
    (laptop.folder / "home/index.db").write_bytes(b"damage" * 9_000)
    assert "radlayer rebuild" in run("today", check=False).stderr
    run("rebuild")
    assert (run("export").stdout, "bot" in run("keys", "list").stdout) == (before, True)


def test_a_rebuild_spares_the_index_when_the_marks_are_what_is_damaged(laptop):
    laptop.stores.__exit__()
    (laptop.folder / "home/owner.db").write_bytes(b"damage" * 9_000)
    assert "owner.db is damaged" in run("rebuild", check=False).stderr
    assert (laptop.folder / "home/index.db").exists()


@pytest.mark.parametrize("change", ["appended to", "compacted"])
def test_an_mbox_that_changes_during_a_sync_ends_as_a_clean_run_would(embedded, tmp_path, monkeypatch, change):
    mail = [letter(PRIYA, f"Could you send drawing {number}?", days=30 - number) for number in range(20)]
    (path := tmp_path / "a.mbox").write_bytes(mbox(mail[:15]))
    embedded.add(path)
    split = mbox_source.split

    def interrupted(stream):
        for number, message in enumerate(split(stream)):
            if number == 5:
                path.write_bytes(mbox(mail if change == "appended to" else mail[2:15:2]))
            yield message

    with monkeypatch.context() as patch:
        patch.setattr(mbox_source, "CHUNK", 100)
        patch.setattr(mbox_source, "split", interrupted)
        embedded.sync()
    embedded.sync()
    assert judgements(embedded) == clean_run(path, tmp_path / "clean")


def test_marks_move_to_another_home(laptop, tmp_path, monkeypatch):
    laptop.teach("confirm", laptop.id("Invoice 18"))
    laptop.teach("mute", "woodweekly.example")
    run("export-marks", file := tmp_path / "marks.json")
    assert file.stat().st_mode & 0o077 == 0
    file.write_text(file.read_text(), encoding="utf-8-sig")
    before = run("export").stdout
    monkeypatch.setenv("RADLAYER_HOME", str(tmp_path / "second"))
    run("import-marks", file)
    run("add", tmp_path / "mail")
    run("sync")
    assert run("export").stdout == before


def test_a_store_from_a_newer_version_is_refused_untouched(laptop):
    laptop.stores.__exit__()
    with closing(sqlite3.connect(index := laptop.folder / "home/index.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = index.read_bytes()
    for command in ("today", "sync", "rebuild"):
        assert "newer radlayer" in run(command, check=False).stderr
    assert index.read_bytes() == before


@pytest.mark.parametrize("archive", sorted(STORES.glob("*.tar.gz")), ids=lambda path: path.name)
def test_every_released_format_opens_whole(tmp_path, archive):
    with tarfile.open(archive) as stored:
        stored.extractall(tmp_path / "home", filter="data")
    with another(tmp_path) as home:
        for _ in ("as stored", "judged again"):
            assert (len(home.lines()), home.found("fabric"), home.lane()) == (9, ["Samples"], ["Floor plan"])
            assert [item["party"] for item in home.ledger("done")] == ["Owen Pike"]
            assert "priya@loomworks.example" in run("marks").stdout
            assert [key.name for key in home.stores.directory().keys("default")] == ["bot"]
            engine.sync(home.store, [])
