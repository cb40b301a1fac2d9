"""What a column's name says about time. A name never makes a reading, but it may choose among those that make sense."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# In English, German, French, Spanish, Italian, Portuguese and Dutch, without accents. "time" is a time of any kind.
_UNIT_WORDS = {
    "year": "year years yr yrs yyyy fy cy jahr jahre annee ano anno jaar geschaftsjahr",
    "half year": "half semester halbjahr semestre",
    "quarter": "quarter quarters qtr quartal trimestre kwartaal",
    "month": "month months mon mo mth mnth monat monate mois mes mese maand yyyymm yearmonth yearmo yrmo yymm",
    "week": "week weeks wk woche wochen kw cw kalenderwoche semaine semana settimana yyyyww yearweek weeknum",
    "weekday": "weekday dow wochentag",
    "day": "day days dy tag tage jour jours dia dias giorno dag doy yday",
    "hour": "hour hours hr hrs stunde stunden heure heures hora horas uur",
    "minute": "minute minutes minuten minuto minutos",
    "second": "second seconds sec secs sekunde sekunden",
    "date": "date dates datum fecha data datetime timestamp yyyymmdd ds",
    "time": "time times t zeit uhrzeit temps tiempo tempo tijd elapsed clock period periods periode periodo timepoint",
}
# The same in the Nordic languages, Polish, Czech, Turkish, Russian, Chinese and Japanese.
_MORE_UNIT_WORDS = {
    "year": "år vuosi rok y\N{LATIN SMALL LETTER DOTLESS I}l год годы года 年 年份 年度",
    "quarter": "kvartal kwartał квартал кв 季度 四半期",
    "month": "månad måned kuukausi miesiąc měsíc месяц 月 月份 年月",
    "week": "vecka uke uge viikko tydzień týden hafta неделя 周 週",
    "day": "dzień день сутки 日",
    "date": "dato päivämäärä tarih дата 日期 日付",
    "time": "tid aika czas время период 时间 時間 時刻",
}
UNIT_OF_WORD = {
    word: unit
    for language in (_UNIT_WORDS, _MORE_UNIT_WORDS)
    for unit, words in language.items()
    for word in words.split()
}
SHORT_UNITS = {"y": "year", "d": "day", "h": "hour", "min": "minute", "mins": "minute", "s": "second"}
SHORT_UNITS |= {"ms": "millisecond", "мс": "millisecond", "сек": "second", "мин": "minute", "ч": "hour"}
SHORT_UNITS |= {"\N{CYRILLIC SMALL LETTER ES}": "second"}
# Under these names Spring and 22/23 are times, but plain numbers are as often codes or amounts.
_SEASON_WORDS = frozenset({"season", "saison", "temporada", "stagione", "term"})
FIRST_YEAR, LAST_YEAR = 1800, 2200  # Of times that are written as plain numbers
_FISCAL = frozenset({"fy", "fiscal", "financial", "geschaftsjahr"})
_ENDING = frozenset({"ending", "ended", "end", "we"})
_STARTING = frozenset({"starting", "start", "beginning", "commencing", "wc"})
# Words that may stand beside one for time in the name of a count. Any other, as in "Sales per day", makes it a measure.
_COMPANIONS = (
    frozenset(
        {"no", "nr", "num", "number", "index", "id", "of", "the", "in", "name", "iso", "calendar", "local", "utc"}
    )
    | frozenset(
        {"study", "report", "reporting", "order", "sale", "sample", "school", "academic", "tax", "point", "key"}
    )
    | _FISCAL
    | _ENDING
    | _STARTING
)
_MINUTES_AND_SECONDS = re.compile(r"(?<![a-z:])(m+:s+|min|mins|minutes|min:s(ec)?|pace|lap|split)(?![a-z])")
_RATIO = re.compile(r"\b(?:ratio|dilut\w*|dil|tit(?:er|re)|fraction|scale|odds|verdünnung|verhältnis)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
_FINEST_FIRST = ("date", "second", "minute", "hour", "weekday", "day", "week", "month", "quarter", "half year", "year")


class TimeName(NamedTuple):
    """What a name says. Both units are empty for a name that has no word for time."""

    mentioned: str = ""  # The finest unit among its words, or "date" or "time"
    unit: str = ""  # The same, if the name says no more than that, as Week no. and Time (s) do
    is_fiscal: bool = False
    is_minutes: bool = False  # 12:30 is minutes and seconds.
    weeks_end: bool | None = None  # Whether a week's date is its last day
    is_plural: bool = False  # Hours and Days are as often amounts as times.


def is_named_as_ratio(name: str) -> bool:
    """Return whether a name says that 1:10 is no time of day, and 1/4 no date."""
    return bool(_RATIO.search(name)) and not read_name(name).mentioned


def may_spell_time(number: float) -> bool:
    """Return whether a number begins like a year and goes on, which is all that a column with no name is asked."""
    if not number >= LAST_YEAR:
        return number > FIRST_YEAR and number % 1 > 0
    return number < 1e14 and number > 10 * FIRST_YEAR and FIRST_YEAR <= int(str(int(number))[:4]) < LAST_YEAR


@lru_cache(maxsize=1024)
def read_name(name: str) -> TimeName:
    """Return what a column's name says about time."""
    plain = _WORD.sub(_known_spelling, unicodedata.normalize("NFKC", name[:200]))
    plain = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower()
    plain = re.sub(r"\bw/([ec])\b", r"week w\1", plain)
    head, _, brackets = plain.replace("[", "(").partition("(")
    words = _WORD.findall(head)
    is_minutes = bool(_MINUTES_AND_SECONDS.search(plain)) and not re.search("h+:m", plain)
    units = {UNIT_OF_WORD[word] for word in words if word in UNIT_OF_WORD}
    if len(words) == 1 and words[0] in _SEASON_WORDS:
        return TimeName("time")
    if not units or (name.strip()[:1] == "T" and words[0] == "t" and not brackets.startswith(tuple(SHORT_UNITS))):
        return TimeName(is_minutes=is_minutes)  # A capital T is a temperature.
    if units == {"time"}:
        stated = [SHORT_UNITS.get(word) or UNIT_OF_WORD.get(word) for word in _WORD.findall(plain)]
        units = {unit for unit in stated if unit}
    elif units == {"day", "week"} and "of" in words:
        units = {"weekday"}
    mentioned = next((unit for unit in (*_FINEST_FIRST, "millisecond") if unit in units), "time")
    others = set(words) - UNIT_OF_WORD.keys() - SHORT_UNITS.keys() - _COMPANIONS
    is_since = not others.isdisjoint({"since", "after", "post"})
    return TimeName(
        mentioned,
        unit=mentioned if not others or is_since else "",
        is_fiscal=not _FISCAL.isdisjoint(words),
        is_minutes=is_minutes,
        weeks_end=_weeks_end(words, mentioned),
        is_plural=words[-1].endswith("s"),
    )


def _weeks_end(words: list[str], mentioned: str) -> bool | None:
    """Return True for a name such as "Week ending", False for "Week starting" or "Week of", and otherwise None."""
    if mentioned in ("year", "half year", "quarter", "month"):  # "Year ended" says nothing of weeks.
        return None
    if mentioned == "week" and words[-1] == "of":
        return False
    if _ENDING.intersection(words):
        return True
    return False if _STARTING.intersection(words) else None


def _known_spelling(match: re.Match[str]) -> str:
    """Return a word as it is if it is a unit of time, and otherwise in plain Latin letters, as ano for año."""
    word = match[0]
    if word.lower() in UNIT_OF_WORD or word in SHORT_UNITS:
        return word
    plain = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode()
    return plain or word
