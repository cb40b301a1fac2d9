"""The parts of a time that a label gives: FY24 Q1, 2025E, Week 7, March, Tue, or 1 h 30 min."""

import re
from collections.abc import Sequence
from functools import lru_cache

from trendlines.parsing.time.column_names import SHORT_UNITS, UNIT_OF_WORD
from trendlines.parsing.time.date_shapes import month_number

# A label's numbers, under their units. "fiscal" and "named" are 1 for FY24 and for a name such as March.
LabelParts = dict[str, float]

SECONDS_IN = {"millisecond": 0.001, "second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
SECONDS_IN |= {"month": 2_629_800, "quarter": 7_889_400, "year": 31_557_600}
_WEEKDAYS = (  # English, German, French and Spanish
    "monday montag lundi lunes",
    "tuesday dienstag mardi martes",
    "wednesday mittwoch mercredi miércoles",
    "thursday donnerstag jeudi jueves",
    "friday freitag vendredi viernes",
    "saturday samstag samedi sábado",
    "sunday sonntag dimanche domingo",
)
_WEEKDAY_OF_WORD = {
    name[:length]: number
    for number, names in enumerate(_WEEKDAYS, 1)
    for position, name in enumerate(names.split())
    for length in ((2, 3, 4, 5, None) if position == 0 else (2, None) if position == 1 else (None,))
}
# Each stands for the quarter in which most of it lies, north of the equator.
_SEASONS = (
    "winter hiver invierno inverno",
    "spring frühling frühjahr printemps primavera lente",
    "summer sommer été verano verão zomer",
    "autumn fall herbst automne otoño autunno outono herfst",
)
_QUARTER_OF_SEASON = {name: number for number, names in enumerate(_SEASONS, 1) for name in names.split()}
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
_STAGES = frozenset({"sprint", "visit", "wave", "term", "round", "session", "cycle", "iteration", "matchday", "gw"})
_LETTERS = {"q": "quarter", "h": "half year", "w": "week", "m": "month", "d": "day", "y": "year", "t": "time"}
_LETTERS |= {"p": "time", "s": "half year", "k": "quarter"}
_BESIDE_A_YEAR = {"t": "quarter", "p": "month"}  # The French T1, and an accountant's P01
# What a report adds to a period: actual, estimate, forecast, plan, budget, provisional or revised, or a footnote.
_STATUS = re.compile(
    r"(?:(?<=\d)|[ _-]|(?=[(*\[]))(?:[aefpbr]|act|actuals?|est|estimate|fc|fcst|forecast|plan|proj|projected|bud|budget"
    r"|ist|\([a-z. ]{1,11}\)|\[\w{1,6}\]|\*+)\.?$|^(?:actuals?|forecast|budget|plan|ist) "
)
_FISCAL_YEAR = re.compile(r"(?<![a-z])(fye?|gj|cy|ay|sy|fiscal(?: year)?)[ '-]*(\d{4}|\d\d)(?:[/-](\d{4}|\d\d))?(?!\d)")
_YEAR = re.compile(r"(?:(?:year|jahr) )?(?<!\d)((?:1[6-9]|2[0-2])\d\d)(?:(?:/| ?- ?)(\d{4}|\d\d))?(?!\d)|'(\d\d)(?!\d)")
_WORD_AND_NUMBER = re.compile(r"([^\W\d_]+)\.?(?: (?=-\d)| ?[#_-]?)(-?\d{1,4}(?:\.\d+)?)")
_NUMBER_AND_WORD = re.compile(r"(\d{1,2})(?:st|nd|rd|th|\.) ?([^\W\d_]+)|(\d)([qh])")
_AMOUNT = re.compile(r"(\d+(?:\.\d+)?)[ -]?([^\W\d_]+)")
_EASTERN_MONTH = re.compile(r"(?<!\d)(\d\d?)[月월]份?$")
_SEPARATORS = " ,;:/_-."
_LONGEST_LABEL = 40
_KILOWATTS = re.compile(r"\d ?kw$")  # The German calendar week is KW 5 or 5. KW, and is never a duration.


@lru_cache(maxsize=4096)
def label_parts(label: str, unit_named: str = "") -> LabelParts | None:
    """Return the parts of a time that a label gives, or None if it is no time.

    `unit_named` is what the column's name mentions. Without it or a year, D1 and M1 are more likely wells or machines.
    """
    if len(label) > _LONGEST_LABEL:
        return None
    text = " ".join(label.lower().replace("–", "-").replace("’", "'").split())
    if _KILOWATTS.search(text):
        return None
    whole = _duration(text, unit_named) or _time_ago(text) or _two_short_years(text, unit_named)
    if whole is not None:
        return whole
    text = _EASTERN_MONTH.sub(r" month \1", text)
    parts: LabelParts = {}
    text = _without_year(_STATUS.sub("", text), parts).strip(_SEPARATORS)
    while text:
        rest = _without_part(text, parts, unit_named)
        if rest is None:
            return None
        text = rest.strip(_SEPARATORS)
    return parts or None


def _without_year(text: str, parts: LabelParts) -> str:
    """Return the rest of a label, and put its year among the parts. Of 2019/20 it is the first."""
    if match := _FISCAL_YEAR.search(text):
        first, second = match[2], match[3]
        parts["fiscal"] = match[1] != "cy"
    elif match := _YEAR.search(text):
        first, second = match[1] or match[3], match[2]
    else:
        return text
    parts["year" if len(first) == 4 else "short year"] = int(first)
    before, after = text[: match.start()], text[match.end() :]
    if second and int(second) % 100 == (int(first) + 1) % 100:
        parts["fiscal"] = parts["two years"] = 1
    elif second and len(second) == 2:  # 2024-03 is a month, while 1990-1994 stands for its first year.
        return f"{before} m{second} {after}"
    return f"{before} {after}"


def _without_part(text: str, parts: LabelParts, unit_named: str) -> str | None:
    """Return a label without its first part, which joins the `parts`. None if it does not begin with one."""
    has_year = "year" in parts or "short year" in parts
    numbered = re.match(r"(?:\d\d?[ ._-]+)?([^\W\d_]+)", text)  # People type 01 Jan to keep the months in order.
    if numbered and numbered[1] in _WEEKDAY_OF_WORD and "weekday" not in parts:
        parts["weekday"] = _WEEKDAY_OF_WORD[numbered[1]]
        return text[numbered.end() :]
    name = re.match(r"[^\W\d_]+", text)
    if name and (month := month_number(name[0])) and "month" not in parts:
        parts["month"], parts["named"] = month, 1
        return text[name.end() :]
    if name and "quarter" not in parts:
        is_dated = has_year or bool(re.fullmatch(r" '?\d\d", text[name.end() :]))
        if name[0] in _QUARTER_OF_SEASON and (is_dated or unit_named):
            parts["quarter"], parts["named"] = _QUARTER_OF_SEASON[name[0]], 1
            return text[name.end() :]
        if name[0] in _ROMAN and (unit_named == "quarter" or _names_quarter(text[name.end() :])):
            parts["quarter"], parts["named"] = _ROMAN[name[0]], 1
            return "" if _names_quarter(text[name.end() :]) else text[name.end() :]
    if has_year and (text in ("年度", "\N{CYRILLIC SMALL LETTER GHE}") or UNIT_OF_WORD.get(text) == "year"):
        return ""  # As in 2024年
    return _without_numbered_part(text, parts, unit_named, has_year)


def _without_numbered_part(text: str, parts: LabelParts, unit_named: str, has_year: bool) -> str | None:
    """Return what `_without_part` does, for a part with a number: Week 7, 3rd quarter, or the 24 of Q1 24."""
    lacks_year = not has_year and bool(parts.keys() & {"quarter", "half year", "week", "named"})
    if match := _WORD_AND_NUMBER.match(text):
        word, number = match[1], match[2]
    elif match := _NUMBER_AND_WORD.match(text):
        word, number = match[2] or match[4], match[1] or match[3]
    elif lacks_year and re.fullmatch(r"\d\d", text):
        parts["short year"] = int(text)
        return ""
    elif (match := re.fullmatch(r"(\d\d)[ -]?([qh]\d)", text)) and not has_year:
        parts["short year"] = int(match[1])
        return match[2]
    else:
        return None
    unit = _unit_of(word, has_year or bool(re.search(r"\d\d$", text[match.end() :])), unit_named)
    if unit is None or unit in parts or (unit == "quarter" and word == "q" and not 1 <= float(number) <= 4):
        return None
    parts[unit] = float(number)
    if unit == "quarter" and float(number) <= 4:
        parts["named"] = 1
    return text[match.end() :]


def _names_quarter(text: str) -> bool:
    return UNIT_OF_WORD.get(text.strip(_SEPARATORS)) == "quarter"


def is_stage(label: str) -> bool:
    """Return whether a label is such as Visit 2 or Spring, which may as well name a group of rows as a time."""
    word = re.match(r"[^\W\d_]*", label.lower())
    return word is not None and (word[0] in _STAGES or label.lower() in _QUARTER_OF_SEASON)


def numbers_in(labels: Sequence[str]) -> list[list[int]]:
    """Return each label's whole numbers, by which labels that are no time may still count, as Build 9 does."""
    return [list(map(int, re.findall(r"\d{1,15}", label))) for label in labels]


def differ_only_in_numbers(labels: Sequence[str]) -> bool:
    """Return whether labels are all of one pattern, as Run 1 and Run 12 are."""
    return len({re.sub(r"\d+", "9", label) for label in labels}) == 1


def _time_ago(text: str) -> LabelParts | None:
    """Return a label such as "3 weeks ago" as a duration below 0."""
    parts = _duration(text.removesuffix(" ago"), "") if text.endswith(" ago") else None
    return parts | {"seconds": 0 - parts["seconds"]} if parts and "seconds" in parts else None


def _two_short_years(text: str, unit_named: str) -> LabelParts | None:
    """Return the first year of a label such as 22/23, under a name for years or seasons."""
    match = re.fullmatch(r"(\d\d)[/-](\d\d)", text) if unit_named in ("year", "time") else None
    if match is None or int(match[2]) != (int(match[1]) + 1) % 100:
        return None
    return {"short year": int(match[1]), "fiscal": 1, "two years": 1}


def _unit_of(word: str, has_year: bool, unit_named: str) -> str | None:
    """Return the unit that the word or letter beside a number stands for, or None if it is no unit of time."""
    if word in _STAGES:
        return "time"
    if len(word) > 1:
        unit = UNIT_OF_WORD.get(word)
        if unit == "time" and has_year:  # An accountant's Period 3
            return "month"
        return None if unit in ("date", "weekday") else unit
    if has_year:
        return _BESIDE_A_YEAR.get(word) or _LETTERS.get(word)
    if word not in _LETTERS or not (unit_named or word in "qw"):
        return None
    if word == "h" and unit_named == "hour":
        return "hour"
    if unit_named in ("time", "date", "") or word == unit_named[0]:
        return _LETTERS[word]
    return unit_named if word in "tpks" else None


def _duration(text: str, unit_named: str) -> LabelParts | None:
    """Return the "seconds" of a label such as 1 h 30 min, with those of its last unit as "per"."""
    amounts = _AMOUNT.findall(text)
    if not amounts or _AMOUNT.sub("", text).strip(" ,") or re.fullmatch(r"[12]h ?\d\d(\d\d)?", text):
        return None
    units = [SHORT_UNITS.get(word) or UNIT_OF_WORD.get(word) for _, word in amounts]
    for position, (_, word) in enumerate(amounts):
        if word == "w":
            units[position] = "week"
        elif word == "m" and {"hour", "second"}.intersection(units):
            units[position] = "minute"
        elif word == "m":  # Alone, it is told by the rest of the column.
            units[position] = "month" if len(units) > 1 else "m"
    if units == ["m"]:
        return {"m": float(amounts[0][0])}
    if not all(unit in SECONDS_IN for unit in units) or (units == ["hour"] and unit_named == "half year"):
        return None
    lengths = [SECONDS_IN[str(unit)] for unit in units]
    seconds = sum(float(number) * length for (number, _), length in zip(amounts, lengths, strict=True))
    return {"seconds": seconds, "per": lengths[-1]}
