from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radlayer.commitments.calendar import Writer
from radlayer.commitments.deadlines import deadline
from tests.support.mail import NOW


@pytest.mark.parametrize(
    ("language", "text", "day"),
    [
        ("en", "I'll send it by Friday.", "2026-05-15"),
        ("en", "Need it EOD.", "2026-05-13"),
        ("en", "It will be ready by the end of next week.", "2026-05-22"),
        ("en", "You will have it in three working days.", "2026-05-18"),
        ("en", "Please reply by the 15th.", "2026-05-15"),
        ("en", "Please reply by 6 Jan.", "2027-01-06"),
        ("en", "Can we say Tue 26th?", "2026-05-26"),
        ("en", "It ships on the 20th of next month.", "2026-06-20"),
        ("en", "Expect it two weeks from today.", "2026-05-27"),
        ("en", "I'm out today, but will send it tomorrow.", "2026-05-14"),
        ("en", "It is due 2026-06-01.", "2026-06-01"),
        ("de", "Bitte bis übermorgen schicken.", "2026-05-15"),
        ("fr", "Je vous l'envoie d'ici vendredi.", "2026-05-15"),
        ("es", "Te lo mando antes del 20 de mayo.", "2026-05-20"),
    ],
)
def test_deadlines_count_from_the_message(language, text, day):
    assert deadline(text, Writer(NOW, language)).day == day


@pytest.mark.parametrize(
    "text",
    [
        "We are open 24/7.",
        "Add 1/2 cup.",
        "Happy Friday!",
        "It was on May 4.",
        "ASAP",
        "Resend what you faxed on Tuesday.",
    ],
)
def test_what_is_no_deadline(text):
    assert deadline(text, Writer(NOW)) is None


@pytest.mark.parametrize(("offset", "day"), [("-05:00", "2026-03-04"), ("+01:00", "2026-04-03")])
def test_day_or_month_first_goes_by_the_writer(offset, day):
    assert deadline("Send it by 3/4.", Writer(datetime.fromisoformat(f"2026-02-20T09:00{offset}"))).day == day


WORDS = ["by", "the", "31st", "Feb", "29", "0", "next", "Friday", "in", "99", "days", "24:61", "pm", "2026-13-45", "İ"]


@given(st.lists(st.sampled_from(WORDS), max_size=7), st.dates(datetime(1971, 1, 1).date(), datetime(2199, 1, 1).date()))
def test_a_deadline_is_never_in_the_past(words, today):
    text = " ".join(words)
    due = deadline(text, Writer(datetime.combine(today, NOW.timetz())))
    assert due is None or (due.day >= today.isoformat() and due.phrase in text)
