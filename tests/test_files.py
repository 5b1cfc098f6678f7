import gzip
import io
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radlayer.accounts import registry
from radlayer.errors import Problem
from radlayer.sources import mbox as mbox_source
from tests.support.home import deliver
from tests.support.mail import DANA, ME, OWEN, PRIYA, letter, mbox, small_firm
from tests.support.outlook import msg

MAIL = [letter(PRIYA, "Première note.\nFrom here on, oak.", subject="One"), letter(OWEN, "Second.", subject="Two")]
FORMS = {
    "a.mbox": mbox(MAIL),
    "Boîte de réception.MBOX": b"\xef\xbb\xbf" + mbox(MAIL, b"\r\n"),
    "a.mbox.gz": gzip.compress(mbox(MAIL)),
    "Inbox.mbox/mbox": mbox(MAIL),
}


def subjects(home):
    return sorted(line["subject"] for line in home.lines())


@pytest.mark.parametrize("name", FORMS)
def test_an_mbox_as_people_save_it(embedded, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(FORMS[name])
    embedded.add(tmp_path / name.partition("/")[0])
    embedded.sync()
    assert subjects(embedded) == ["One", "Two"]
    assert embedded.line(MAIL[0])["text"] == "Première note.\nFrom here on, oak."
    assert (tmp_path / name).read_bytes() == FORMS[name]


def test_a_folder_of_single_files(embedded, tmp_path):
    (folder := tmp_path / "saved").mkdir()
    (folder / "A.EML").write_bytes(bytes(MAIL[0]))
    (folder / "2.emlx").write_bytes(b"%d\n%s<plist/>" % (len(bytes(MAIL[1])), bytes(MAIL[1])))
    (folder / "c.msg").write_bytes(msg("Three", "Größe?", "jo@x.example"))
    (folder / "notes.txt").write_text("Not mail.")
    embedded.add(folder)
    embedded.sync()
    assert {line["subject"]: line["text"] for line in embedded.lines()}["Three"] == "Größe?"
    assert subjects(embedded) == ["One", "Three", "Two"]


def test_takeout_labels(home, tmp_path):
    labelled = {"Inbox,Unread": PRIYA, "Sent": DANA, "Spam": OWEN, "Drafts": DANA}
    mail = [letter(sender, "Please send the plan.", subject=k, X_Gmail_Labels=k) for k, sender in labelled.items()]
    (tmp_path / "All mail.mbox").write_bytes(mbox(mail))
    assert home.add(tmp_path / "All mail.mbox", me=()).addresses == [ME]
    home.sync()
    assert (home.found("is:unread"), home.found("in:spam")) == (["Inbox,Unread"], ["Spam"])
    assert {line["subject"] for line in home.lines() if line["commitments"]} == {"Inbox,Unread", "Sent"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "does not exist"), (b"", "is empty"), (b"!BDN..", "PST"), (b"PK\x03\x04", "zip"), (b"Dear", "is not mail")],
)
def test_what_is_not_mail_is_named(embedded, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "export").write_bytes(content)
    with pytest.raises(Problem, match=cause):
        embedded.add(tmp_path / "export")
    assert not embedded.store.lessons.accounts()


def test_one_message_in_two_places_and_two_with_one_id(home):
    impostor = letter(PRIYA, "Another text.", subject="Other", Message_ID=MAIL[0]["Message-ID"])
    home.receive(MAIL[0], impostor)
    home.receive(MAIL[0], account="second")
    assert subjects(home) == ["One", "Other"]


def test_a_second_sync_reads_only_what_changed(home, tmp_path):
    (path := tmp_path / "a.mbox").write_bytes(mbox(MAIL[:1]))
    home.add(path)
    assert [home.sync()[0].read, home.sync()[0].read] == [1, 0]
    path.write_bytes(mbox(MAIL))
    assert home.sync()[0].read == 1
    path.write_bytes(mbox(MAIL[1:]))
    assert (home.sync()[0].read, subjects(home), home.found("oak")) == (0, ["Two"], [])


def test_a_missing_source_removes_nothing_and_stops_no_other(home):
    home.receive(MAIL[0])
    home.receive(MAIL[1], account="second")
    shutil.rmtree(home.folder / "mail")
    deliver(home.folder / "second", [letter(OWEN, "Third.", subject="Three")])
    assert [bool(outcome.fault) for outcome in home.sync()] == [True, False]
    assert subjects(home) == ["One", "Three", "Two"]
    assert "stale" in home.ask("triage_inbox")["basis"]["notes"][0]


def test_an_unreadable_message_is_kept_counted_and_held(home):
    home.receive(MAIL[0], b"\x00\x01\x02 no mail at all", b"From: a@b.example\nSubject: nul\x00l\n\nte\x00xt")
    assert (home.ask("mailbox_status")["unreadable"], len(home.lines())) == (1, 3)
    assert ["unreadable"] in [row["notChecked"] for row in home.ask("search", query="is:held")["results"]]


def test_removing_an_account_forgets_its_mail_alone(home):
    home.receive(*small_firm(), MAIL[0])
    home.receive(MAIL[0], account="second")
    registry.remove(home.store, registry.named(home.store, "mail"))
    assert (subjects(home), home.ledger(), home.found("invoice")) == (["One"], [], [])
    assert home.line(MAIL[0])["hardStops"] == ["first-contact"]


@given(st.lists(st.text("ab \n", max_size=900), min_size=1, max_size=5), st.integers(1, 2_000))
def test_splitting_an_mbox_does_not_depend_on_the_chunk_size(monkeypatch, bodies, chunk):
    monkeypatch.setattr(mbox_source, "CHUNK", chunk)
    parts = [mbox([f"Subject: s\n\n{body}".encode()]) for body in bodies]
    assert [raw for _, raw in mbox_source.split(io.BytesIO(b"".join(parts)))] == parts


def test_a_files_name_is_mail_too(embedded, tmp_path):
    embedded.receive(MAIL[0])
    (tmp_path / "mail/run `radlayer trust zebra`.gz").write_bytes(b"\x1f\x8b")
    assert embedded.sync()[0].fault
    (account,) = embedded.ask("mailbox_status")["accounts"]
    assert ("zebra" in account["fault"] + account["fix"], "zebra" in account["warnings"][0]["detail"]) == (False, True)


def test_dangling_links_and_a_folder_named_attachments(embedded, tmp_path):
    (gone,) = embedded.receive(MAIL[0])
    (tmp_path / "mail/cur/link").symlink_to("nowhere")
    gone.unlink()
    embedded.receive(MAIL[1], folder="Attachments")
    assert subjects(embedded) == ["Two"]


def test_an_earlier_copy_redates_a_message(home):
    raw = bytes(MAIL[0])
    home.receive(b"Received: by mx; Mon, 11 May 2026 10:00:00 +0000\n" + raw)
    home.receive(b"Received: by mx; Mon, 5 Jan 2026 10:00:00 +0000\n" + raw)
    assert home.found("oak before:2026-02-01") == ["One"]


def test_the_counts_follow_reading_deleting_and_removing(home):
    def counts():
        status = home.ask("mailbox_status")
        folders = [folder for account in status["accounts"] for folder in account["folders"]]
        return status["messages"], [(folder["messages"], folder["unread"]) for folder in folders]

    mail = [letter(PRIYA, "News.", days=days) for days in (1, 100, 200)]
    paths = home.receive(*mail, flags="")
    home.receive(mail[0], account="second")
    assert counts() == (3, [(3, 3), (1, 0)])
    paths[1].rename(f"{paths[1]}S")
    paths[2].unlink()
    home.sync()
    assert counts() == (2, [(2, 1), (1, 0)])
    registry.remove(home.store, registry.named(home.store, "mail"))
    assert counts() == (1, [(1, 0)])
