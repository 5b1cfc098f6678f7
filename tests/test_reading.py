import io
import zipfile

import docx
import openpyxl
import pptx

from tests.support.mail import DANA, OVERRIDE, OWEN, PRIYA, hello, letter, pdf


def saved(document):
    document.save(out := io.BytesIO())
    return out.getvalue()


def office_files(text):
    word, book, deck = docx.Document(), openpyxl.Workbook(), pptx.Presentation()
    word.add_paragraph(text)
    book.active["B2"] = text
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = text
    return {"a.DOCX": saved(word), "a.xlsx": saved(book), "a.pptx": saved(deck)}


def attachments(home, files):
    home.receive(
        letter(PRIYA, "See these.", subject="Files", files=[(n, "application/x", c) for n, c in files.items()])
    )
    return [home.ask("read_attachment", id=home.id("Files"), index=index) for index in range(len(files))]


def test_each_kind_of_attachment(embedded):
    files = office_files("Ninety days") | {
        "a.pdf": pdf("Ninety days"),
        "a.csv": b"term,Ninety days",
        "a.html": b"<p>Ninety days</p>",
        "a.eml": bytes(letter(OWEN, "Ninety days")),
    }
    assert ["Ninety days" in answer["text"] for answer in attachments(embedded, files)] == [True] * len(files)


def test_attachments_that_cannot_be_read_say_why(embedded):
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(101_000_000))
    files = {"scan.pdf": pdf(""), "b.pdf": b"%PDF-1.4", "c.docx": b"\xd0\xcf\x11\xe0", "d.docx": bomb.getvalue()}
    assert [answer["state"] for answer in attachments(embedded, files)] == ["scan", "damaged", "encrypted", "too-large"]


def test_an_attachment_is_checked_for_injection(embedded):
    answers = attachments(embedded, office_files(OVERRIDE))
    assert {(answer["text"], "injection" in answer["hardStops"]) for answer in answers} == {(None, True)}


def test_a_long_body_continues_by_offset(embedded):
    text = " ".join(f"word{n}" for n in range(8_000))
    embedded.receive(letter(PRIYA, text, subject="Long"))
    read = ""
    while len(read) < len(text):
        read += embedded.ask("read_email", id=embedded.id("Long"), offset=len(read))["email"]["textBody"]
    assert read == text


def test_an_invitation(embedded):
    event = b"BEGIN:VCALENDAR\nBEGIN:VEVENT\nLOCATION:Yard\nDTSTART:20260514T150000Z\nEND:VEVENT\nEND:VCALENDAR"
    embedded.receive(letter(PRIYA, "", subject="Visit", files=[("i.ics", "text/calendar", event)]))
    invitation = embedded.ask("read_email", id=embedded.id("Visit"))["email"]["invitation"]
    assert (invitation["starts"], invitation["place"]) == ("2026-05-14T11:00:00-04:00", "Yard")


def test_a_thread_comes_newest_first_without_its_quotes(home):
    first = letter(DANA, "The kitchen is ready.", subject="Kitchen", days=3)
    second = letter(PRIYA, "Could you send photos?\n\n> The kitchen is ready.", subject="RE: Kitchen", days=2)
    home.receive(first, second, letter(OWEN, "Another kitchen.", subject="Re: Kitchen"))
    answer = home.ask("read_thread", id=home.line(first)["threadId"])
    assert [turn["text"] for turn in answer["messages"]] == ["Could you send photos?", "The kitchen is ready."]
    assert (answer["turn"], len(answer["commitments"])) == ("ours", 1)


def test_a_brief_and_an_ambiguous_name(firm):
    brief = firm.ask("brief_contact", contact="northfieldtimber.example")
    assert (brief["lastReceived"]["subject"], len(brief["openCommitments"])) == ("Oak prices", 1)
    assert [row["subject"] for row in brief["warnings"]] == ["Invoice 18"]
    firm.receive(letter("Priya Shah <ps@other.example>", "Hello."))
    assert len(firm.ask("brief_contact", contact="Priya")["candidates"]) == 2


def test_polling_misses_nothing_repeats_nothing_and_ignores_a_backfill(home):
    home.receive(hello(PRIYA), letter(PRIYA, "Morning.", days=0.5))
    cursor, seen = home.ask("list_changes")["cursor"], []
    asked = letter(PRIYA, "Could you send me the floor plan?", days=0.2)
    for mail in (asked, letter(PRIYA, "Old news.", days=300), letter(DANA, "Here it is.", answers=asked, days=0.1)):
        home.receive(mail)
        while (answer := home.ask("list_changes", cursor=cursor, limit=1))["changes"]:
            cursor = answer["cursor"]
            seen += [change["change"] for change in answer["changes"]]
    assert seen == ["new-mail", "commitment-opened", "new-mail", "commitment-closed"]
