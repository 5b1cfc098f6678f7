"""The deadline in a sentence, resolved against the time at which it was written, in the writer's zone."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache

from msgspec import Struct

from radlayer.facts import Due
from radlayer.language.cues import vocabularies
from radlayer.workdays import add_working_days

FRIDAY, SUNDAY = 4, 6
HORIZON = timedelta(days=270)
"""A date with no year that would lie further off than this is taken to be in the past."""

_MAY_TELL_TIME = re.compile(r"\d|noon|mid|mediod")
_UNACCENTED = str.maketrans("àáâäçèéêëìíîïñòóôöùúûüº’–İ", "aaaaceeeeiiiinoooouuuuo'-i")


class Writer(Struct, gc=False):
    now: datetime
    language: str = "en"
    domain: str = ""

    @property
    def day_first(self) -> bool | None:
        """How they would read 3/4. None where nothing tells, as when a server stamps the mail in UTC."""
        hours = (self.now.utcoffset() or timedelta()).total_seconds() / 3600
        country = self.domain.rpartition(".")[2]
        if self.language != "en" or (len(country) == 2 and country not in ("us", "ca", "io", "co", "ai", "me")):
            return True
        return None if hours == 0 else hours > -3.5


class _Mention(Struct, gc=False):
    start: int
    end: int
    day: date
    rank: float
    form: str


def _weekday_of(today: date, weekday: int, weeks: int = 0) -> date:
    return today + timedelta(days=weekday - today.weekday(), weeks=weeks)


def _month_end(today: date, months: int = 0) -> date:
    year, month = divmod(today.year * 12 + today.month + months, 12)
    return date(year, month + 1, 1) - timedelta(days=1)


_RELATIVE: dict[str, Callable[[date], date]] = {
    "after_tomorrow": lambda today: today + timedelta(days=2),
    "next_week_end": lambda today: _weekday_of(today, FRIDAY, 1),
    "next_week_start": lambda today: _weekday_of(today, 1, 1),
    "next_week": lambda today: _weekday_of(today, FRIDAY, 1),
    "week_end": lambda today: _weekday_of(today, FRIDAY, today.weekday() > FRIDAY),
    "weekend": lambda today: _weekday_of(today, SUNDAY),
    "next_month_end": lambda today: _month_end(today, 1),
    "month_end": _month_end,
    "quarter_end": lambda today: _month_end(today, -today.month % 3),
    "year_end": lambda today: date(today.year, 12, 31),
    "today": lambda today: today,
    "tomorrow": lambda today: today + timedelta(days=1),
    "day_end": lambda today: today,
    "morning": lambda today: today + timedelta(days=1),
}
_VAGUE = ("day_end", "morning", "week_end", "next_week", "next_week_start", "next_week_end")
"""These yield to a day beside them: "EOD Friday", "next week, on the 12th"."""


class _Grammar:
    def __init__(self, language: str) -> None:
        tables = [vocabularies().get(code, {}).get("dates", {}) for code in dict.fromkeys([language, "en"])]
        own = tables[0] or tables[1]
        self.language = language if tables[0] else "en"
        self.lists = {name: [re.compile(entry) for entry in own[name]] for name in ("weekdays", "months", "numbers")}

        def compiled(template: str) -> re.Pattern[str]:
            def words(name: re.Match[str]) -> str:
                return f"(?:{'|'.join(own.get(name[1]) or tables[-1][name[1]])})"

            return re.compile(re.sub(r"\{([a-z_]+)\}", words, template))

        self.mention = compiled(
            r"\b(?=\w)(?<![/.$#-])(?:"
            r"(?P<dated>20\d\d([-/.])\d\d?\2\d\d?|\d\d?-{months}-(?:20)?\d\d)"
            r"|(?P<spelled>(?:(?P<d1>\d\d?){ordinal}? ?(?:{of} )?(?P<m1>{months})"
            r"|(?P<m2>{months})\.? (?:the )?(?P<d2>\d\d?){ordinal}?)(?:\.?,? (?:{of} )?(?P<y1>20\d\d))?)"
            r"|(?P<numeric>(?P<n1>\d\d?)(?:/(?P<n2>\d\d?)(?:/(?P<y2>(?:20)?\d\d))?(?! ?(?:of|cup|inch|in\b|hour|day"
            r"|mile|\"|%))"
            r"|\.(?P<n3>\d\d?)\.(?P<y3>(?:20)?\d\d)?(?!\d)))"
            r"|(?P<part>(?:{end_of} |(?P<middle>{middle_of}) ?)(?P<m3>{months}))"
            r"|(?P<span>(?:{within} |(?=\w+ \w+ {later}))(?P<count>\d\d?|{numbers})[ -]"
            r"(?:(?P<working>{working_days})|(?P<days>{days})|(?P<weeks>{weeks})|(?P<fortnight>{fortnight})"
            r"|(?P<long>{long})|(?P<hours>{hours})|(?P<minutes>{minutes}))(?: {later})?)"
            r"|(?P<weekday>(?:(?P<week>a week (?:from|on))|(?P<next>{next}|{next_week},?(?: on)?)|(?P<this>this))? ?"
            r"(?P<name>{weekdays})(?P<after>,? (?:of )?{next_week}| {next}(?! \w{4}))?)"
            r"|" + "|".join(f"(?P<{name}>{{{name}}})" for name in _RELATIVE) + r""
            r"|(?P<nth>(?:{the} |(?<=day )|(?<=\b(?:by|on) )|(?<=\b(?:mon|tue|wed|thu|fri) ))(?P<d3>\d\d?){ordinal}"
            r"(?! ?{unit})(?P<ahead>(?: day)? (?:{of} )?{next_month})?)"
            r")(?![\w/]|[:.]\d)"
        )
        self.clock = compiled(
            r"(?:\b(?:(?P<by>{by})|{at}) )?\b(?<![/$.:-])(?:(?P<noon>{noon})|(?P<midnight>midnight)|(?P<hour>[012]?\d)"
            r"(?:[:h.](?P<minute>[0-5]\d))?(?: ?(?P<mark>[ap]\.?m\b\.?|uhr|h\b|o'clock))?)(?![\w/%]|[.,]\d)"
        )
        self.firm = compiled(r"\b{by}(?: [\w:.']+){0,3} \(?$")
        self.led = compiled(r"\b(?:{by}|{at}|{the}|{weekdays},?|to|is)\.? \(?$")
        self.past = compiled(r"\b(?:{past}|{not}) (?:{the} )?$")
        self.deed = compiled(r"\b{deed}\b")
        self.past_after = compiled(r" {past_after}\b")
        self.after_clock = compiled(r"$|[,.;!?)]| (?:{today}|{tomorrow}|{weekdays}|{clock_tail})\b")

    def index(self, name: str, word: str) -> int:
        return next(index for index, entry in enumerate(self.lists[name]) if entry.fullmatch(word))


_grammar = cache(_Grammar)


def deadline(sentence: str, writer: Writer) -> Due | None:
    grammar, today = _grammar(writer.language), writer.now.date()
    text = sentence.lower() if sentence.isascii() else sentence.replace("İ", "i").lower().translate(_UNACCENTED)
    mentions, at = list[_Mention](), 0
    for match in grammar.mention.finditer(text):
        before = text[max(0, match.start() - 40) : match.start()]
        if grammar.past.search(before) or grammar.past_after.match(text, match.end()):
            continue
        if match.lastgroup == "numeric" and not (match["y2"] or match["y3"]) and not grammar.led.search(before):
            continue
        if match["hours"] or match["minutes"]:
            moment = writer.now + _count(match, grammar) * timedelta(minutes=60 if match["hours"] else 1)
            day, at = moment.date(), int(moment.timestamp())
        else:
            try:
                day = _day(match, grammar, writer)
            except ValueError:
                continue
        firm = match.lastgroup in ("span", "day_end") or bool(grammar.firm.search(before))
        rank: float = 2 * firm - 2 * text.startswith("'s", match.end())
        if mentions and (deed := grammar.deed.search(text, 0, match.start())):
            rank += 0.5 * (deed.start() > mentions[-1].start)
        mentions.append(_Mention(match.start(), match.end(), day, rank, match.lastgroup or ""))
    best = max((m for m in _joined(mentions) if m.day >= today), key=lambda mention: mention.rank, default=None)
    clock = _clock(text, grammar, best) if _MAY_TELL_TIME.search(text) else None
    if best is None:
        if clock is None or mentions:
            return None
        passed = datetime.combine(today, clock[2], writer.now.tzinfo) < writer.now
        best = _Mention(clock[0], clock[1], today + timedelta(days=passed and writer.now.hour >= 16), 2 * clock[3], "")
    start, end = best.start, best.end
    if clock:
        at = int(datetime.combine(best.day, clock[2], writer.now.tzinfo).timestamp())
        start, end = min(start, clock[0]), max(end, clock[1])
    at = at if at > writer.now.timestamp() else 0
    return Due(best.day.isoformat(), sentence[start:end].strip(), at, best.rank >= 1)


def _joined(mentions: list[_Mention]) -> list[_Mention]:
    """Neighbours such as "Tuesday 10 March" name one day, and the more exact of them gives it."""

    def exactness(mention: _Mention) -> int:
        return 0 if mention.form in _VAGUE else 1 if mention.form == "weekday" else 2

    joined: list[_Mention] = []
    for mention in mentions:
        if joined and mention.start - joined[-1].end <= 6:
            last = joined.pop()
            exact = max(last, mention, key=exactness) if exactness(last) != exactness(mention) else mention
            mention = _Mention(last.start, mention.end, exact.day, max(last.rank, mention.rank), exact.form)
        joined.append(mention)
    for mention in joined:
        mention.rank -= mention.form == "morning"
    return joined


def _count(match: re.Match[str], grammar: _Grammar) -> int:
    return int(match["count"]) if match["count"].isdigit() else grammar.index("numbers", match["count"]) + 1


def _day(match: re.Match[str], grammar: _Grammar, writer: Writer) -> date:
    """Raises ValueError for a date that does not exist."""
    today = writer.now.date()
    match match.lastgroup:
        case "dated":
            return _full_date(match[0], grammar.language)
        case "spelled":
            month = grammar.index("months", match["m1"] or match["m2"]) + 1
            return _coming(today, month, int(match["d1"] or match["d2"]), match["y1"])
        case "numeric":
            first, second = int(match["n1"]), int(match["n2"] or match["n3"])
            day_first = True if match["n3"] or first > 12 else False if second > 12 else writer.day_first
            orders = {True: [(second, first)], False: [(first, second)], None: [(second, first), (first, second)]}
            days = [_coming(today, *order, match["y2"] or match["y3"]) for order in orders[day_first]]
            return min(days, key=lambda day: (day < today, day))
        case "part":
            middle = _coming(today.replace(day=1), grammar.index("months", match["m3"]) + 1, 15)
            return middle if match["middle"] else _month_end(middle)
        case "span" if match["working"]:
            return add_working_days(today, _count(match, grammar))
        case "span" if match["long"]:
            last = _month_end(today, _count(match, grammar))
            return last.replace(day=min(today.day, last.day))
        case "span":
            return today + timedelta(
                days=_count(match, grammar) * (1 if match["days"] else 7 if match["weeks"] else 14)
            )
        case "weekday":
            weekday = grammar.index("weekdays", match["name"])
            if match["next"] or match["after"]:
                return _weekday_of(today, weekday, 1)
            ahead = (weekday - today.weekday()) % 7 or (0 if match["this"] else 7)
            return today + timedelta(days=ahead, weeks=bool(match["week"]))
        case "nth":
            number = int(match["d3"])
            return (today if number >= today.day and not match["ahead"] else _month_end(today, 1)).replace(day=number)
        case name:
            return _RELATIVE[name or ""](today)


def _coming(today: date, month: int, day: int, year: str | None = None) -> date:
    if year:
        return date(2000 + int(year[-2:]), month, day)
    this_year = date(today.year, month, day)
    if this_year >= today:
        return this_year if this_year - today < HORIZON + timedelta(days=60) else this_year.replace(year=today.year - 1)
    next_year = date(today.year + 1, month, day)
    return next_year if next_year - today < HORIZON else this_year


@lru_cache(maxsize=4096)
def _full_date(span: str, language: str) -> date:
    """Such as 2026-03-16 or 16-Mar-26."""
    import dateparser  # Slow to import, and most deadlines are spelled as people speak.

    order = "YMD" if span[:4].isdigit() else "DMY"
    parsed = dateparser.parse(span, languages=[language], settings={"DATE_ORDER": order, "PARSERS": ["absolute-time"]})
    if parsed is None:
        raise ValueError(span)
    return parsed.date()


def _clock(text: str, grammar: _Grammar, near: _Mention | None) -> tuple[int, int, time, bool] | None:
    """Where a time of day stands, the time, and whether it is put as a deadline."""
    for match in grammar.clock.finditer(text):
        led, hour = match[0].lstrip()[0].isalpha() and not match[0].lstrip().startswith(("noon", "mid")), 12
        if near and (
            near.start <= match.end() - 1 < near.end or max(near.start - match.end(), match.start() - near.end) > 14
        ):
            continue
        if not (led or near):
            continue
        if match["hour"]:
            hour, mark = int(match["hour"]), match["mark"] or ""
            bare = not mark and not (match["minute"] and "." not in match[0])
            if hour > 23 or (bare and not (led and 0 < hour <= 12 and grammar.after_clock.match(text, match.end()))):
                continue
            if bare and not near and not match["by"]:
                continue
            afternoon = mark.startswith("p") or (mark[:1] in ("", "o") and hour < 7 and match["hour"][0] != "0")
            hour = hour % 12 + 12 if afternoon else hour % 12 if mark.startswith("a") else hour
        moment = time(23, 59) if match["midnight"] else time(hour, int(match["minute"] or 0))
        return match.start(), match.end(), moment, bool(match["by"])
    return None
