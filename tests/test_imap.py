import imaplib
import json
import stat
from contextlib import closing

import pytest

from radlayer.accounts import connections, registry
from radlayer.errors import Problem
from radlayer.sources import imap, imap_connection
from tests.support.dovecot import PASSWORD, dovecot
from tests.support.home import deliver, run
from tests.support.mail import DANA, ME, OWEN, PRIYA, letter


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    with dovecot() as server:
        deliver(server.maildir, [letter(PRIYA, "Oak?", subject="inbox"), letter(OWEN, "Ash?", subject="2")], flags="")
        deliver(server.maildir, [letter(DANA, "Yes.", subject="sent")], folder=".Postausgang")
        deliver(server.maildir, [letter(DANA, "Maybe.", subject="draft")], folder=".Entw&APw-rfe")
        server.own()
        yield server


@pytest.fixture
def mail_program(server):
    """The owner's own mail program, which does change the mailbox."""
    with imaplib.IMAP4("127.0.0.1", server.port) as client:
        client.authenticate("PLAIN", lambda _: f"\0{ME}\0{PASSWORD}".encode())
        client.select("INBOX")
        yield client


def add(home, server, url=None):
    return home.add(url or server.url, me=(), **{"password-env": "MAIL_PASSWORD", "ca-file": str(server.ca)})


def connect(server):
    address = imap_connection.Login(ME, "127.0.0.1", server.tls_port, False, str(server.ca))
    return imap_connection.connect(address, PASSWORD, "")


def snapshot(server, mail_program):
    files = {path: path.read_bytes() for path in server.maildir.rglob("*:2,*")}
    return files, mail_program.uid("FETCH", "1:*", "(FLAGS)")


@pytest.mark.parametrize("scheme", ["url", "starttls_url"])
def test_a_sync_reads_every_folder_and_changes_nothing(home, server, mail_program, scheme):
    before = snapshot(server, mail_program)
    assert add(home, server, getattr(server, scheme)).addresses == [ME]
    assert [home.sync()[0].read, home.sync()[0].read] == [4, 0]
    assert snapshot(server, mail_program) == before
    assert (home.found("in:Entwürfe"), sorted(home.found("from:me"))) == (["draft"], ["draft", "sent"])
    assert len(home.found("is:unread")) == 2


def test_it_follows_flags_moves_and_removals(embedded, server, mail_program):
    add(embedded, server)
    embedded.sync()
    id, (oak,) = embedded.id("inbox"), mail_program.uid("SEARCH", "BODY", "Oak")[1]
    mail_program.uid("STORE", oak, "+FLAGS", r"(\Flagged \Seen)")
    embedded.sync()
    assert (embedded.found("is:starred"), embedded.found("is:unread")) == (["inbox"], ["2"])
    mail_program.create("Trash")
    mail_program.uid("MOVE", oak, "Trash")
    mail_program.uid("STORE", "1:*", "+FLAGS", r"(\Deleted)")
    mail_program.expunge()
    embedded.sync()
    assert (embedded.found("in:trash"), embedded.found("ash"), embedded.id("inbox")) == (["inbox"], [], id)


def test_a_new_uidvalidity_keeps_the_ids(embedded, server):
    add(embedded, server)
    embedded.sync()
    before = embedded.lines()
    for path in server.maildir.glob("dovecot*"):
        path.unlink()
    (server.maildir / "dovecot-uidlist").write_text("3 V77 N50\n")
    server.own()
    assert embedded.sync()[0].read == 2
    assert embedded.lines() == before


def test_only_reading_commands_reach_the_server(server):
    client = connect(server)
    with closing(client._imap.sock), closing(client._imap.file):
        client.select_folder(b"INBOX", readonly=True)
        for command in (
            lambda: client.select_folder(b"INBOX"),
            lambda: client.fetch([1], ["BODY[]"]),
            lambda: client.add_flags([1], [r"\Seen"]),
            lambda: client.append(b"INBOX", b"x"),
            lambda: client.delete_folder(b"Postausgang"),
        ):
            with pytest.raises(imap_connection.Forbidden):
                command()


def test_a_dropped_connection_and_a_message_that_will_not_come(embedded, server, monkeypatch):
    add(embedded, server)
    fetch, faults = imap.IMAPClient.fetch, [ConnectionResetError()]

    def unreliable(client, uids, items):
        if faults:
            raise faults.pop()
        if 2 in uids and "BODY.PEEK[]" in items:
            raise imap.IMAPClient.Error
        return fetch(client, uids, items)

    with monkeypatch.context() as patch:
        patch.setattr(imap.IMAPClient, "fetch", unreliable)
        assert embedded.sync()[0].read == 3
        assert "would not hand over" in embedded.ask("mailbox_status")["basis"]["notes"][0]
    assert embedded.sync()[0].read == 1


def test_an_unknown_certificate_and_plain_text_are_refused(embedded, server):
    with pytest.raises(Problem, match="--ca-file"):
        embedded.add(server.url)
    with dovecot(ssl="no") as plain, pytest.raises(Problem, match="never signs in without encryption"):
        embedded.add(plain.starttls_url)


def test_a_refused_password_leaves_answers_stale_with_the_fix(embedded, server, monkeypatch):
    add(embedded, server)
    embedded.sync()
    monkeypatch.setenv("MAIL_PASSWORD", "hunter-two")
    done = run("sync", check=False)
    (account,) = json.loads(run("status", "--json").stdout)["accounts"]
    assert (done.returncode, account["stale"], account["messages"]) == (1, True, 4)
    assert account["fix"].startswith("radlayer add imaps://")
    assert "hunter-two" not in done.stderr


def test_a_typed_password_is_kept_apart_and_removed_with_the_account(embedded, server):
    options = {"ca-file": str(server.ca)}
    added = registry.add(embedded.store, server.url, [], "", options, lambda _: PASSWORD)
    assert embedded.sync()[0].read == 4
    secrets = embedded.folder / "home/secrets.json"
    assert "no keyring" in added.secret_kept_in
    assert stat.S_IMODE(secrets.stat().st_mode) == 0o600
    assert not any(b"ss word" in path.read_bytes() for path in secrets.parent.glob("*.db*"))
    registry.remove(embedded.store, added.account)
    assert "ss word" not in secrets.read_text()


def test_what_people_type_for_a_server():
    assert connections.canonical("jo@icloud.com") == "imaps://jo@icloud.com@imap.mail.me.com:993"
    with pytest.raises(Problem, match="Leave the password out"):
        connections.canonical("imaps://jo:secret@mail.example")
