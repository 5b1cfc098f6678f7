from datetime import datetime, timedelta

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
        ("en", "Send it by the 20th of June.", "2026-06-20"),
        ("fr", "Je l'envoie le 20 juin.", "2026-06-20"),
        ("es", "Lo mando el 20 de junio.", "2026-06-20"),
        ("en", "Send it by the second Tuesday in June.", "2026-06-09"),
        ("en", "Send it by Monday week.", "2026-05-25"),
        ("en", "Send it by Monday 25.", "2026-05-25"),
        ("en", "Send it by 19-06-2026.", "2026-06-19"),
        ("en", "It is due 23/Sep/2026.", "2026-09-23"),
        ("en", "Expect it two weeks from tomorrow.", "2026-05-28"),
        ("en", "Send it two working days before the 25th.", "2026-05-21"),
        ("en", "I need it by the twenty-third of June.", "2026-06-23"),
        ("de", "Bitte drei Tage vor dem 20. Juni schicken.", "2026-06-17"),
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
        "Call me on 01-23-45-67-89.",
        "It takes 2-3 people.",
        "We may first need a permit.",
        "Resend what you faxed on Tuesday.",
    ],
)
def test_what_is_no_deadline(text):
    assert deadline(text, Writer(NOW)) is None


@pytest.mark.parametrize(("offset", "day"), [("-05:00", "2026-03-04"), ("+01:00", "2026-04-03")])
def test_day_or_month_first_goes_by_the_writer(offset, day):
    assert deadline("Send it by 3/4.", Writer(datetime.fromisoformat(f"2026-02-20T09:00{offset}"))).day == day


FORMS = [
    "{0:%B} {0.day}", "{0:%b}. {0.day}th", "{0:%B} the {0.day}th", "the {0.day}th of {0:%B}", "the {0.day}th {0:%B}",
    "{0:%A}, {0.day} {0:%B %Y}", "{0:%a} {0.day} {0:%b}", "{0.month}/{0.day}", "{0:%m-%d-%Y}", "{0:%d.%m.%Y}", "{0}",
]  # fmt: skip


@given(st.sampled_from(FORMS), st.integers(1, 260), st.sampled_from(["by", "on", "by 5pm on", "no later than"]))
def test_a_coming_day_is_read_back_however_it_is_written(form, ahead, lead):
    day = NOW.date() + timedelta(days=ahead)
    assert deadline(f"Please send it {lead} {form.format(day)}.", Writer(NOW)).day == day.isoformat()


WORDS = ["by", "the", "31st", "Feb", "29", "0", "next", "Friday", "in", "99", "days", "24:61", "pm", "2026-13-45", "İ"]


@given(st.lists(st.sampled_from(WORDS), max_size=7), st.dates(datetime(1971, 1, 1).date(), datetime(2199, 1, 1).date()))
def test_a_deadline_is_never_in_the_past(words, today):
    text = " ".join(words)
    due = deadline(text, Writer(datetime.combine(today, NOW.timetz())))
    assert due is None or (due.day >= today.isoformat() and due.phrase in text)
