"""Parse month names in the languages that data vendors export."""

from collections.abc import Iterator
from functools import cache

_ENGLISH = "en"
# Babel has hundreds of locales and takes milliseconds to load each, so only these are searched.
_OTHER_LANGUAGES = (
    "de fr es pt it nl da sv no fi is pl cs sk sl hu ro bg el tr ru uk et lv lt id ms ca th he ar"
)
# Excel abbreviates the German "März" to "Mrz", which Babel does not list.
_EXTRA_NAMES_BY_LANGUAGE = {"de": {"mrz": 3}}


def parse_month_name(word: str) -> int:
    """Return the month, from 1 to 12, of a lower-case name or prefix of a name.

    English takes precedence. The result is 0 if `word` matches no month or more than one.
    """
    return _find_month(word, _ENGLISH) or _find_month(word, _OTHER_LANGUAGES)


def _find_month(word: str, languages: str) -> int:
    """Return the only month that `word` matches, or 0. An exact match overrides a prefix."""
    months_by_name = _load_months_by_name(languages)
    if word in months_by_name:
        matching_months = months_by_name[word]
    else:
        matching_months = set()
        for name, months in months_by_name.items():
            if name.startswith(word):
                matching_months.update(months)
    if len(matching_months) != 1:
        return 0
    return next(iter(matching_months))


@cache
def _load_months_by_name(languages: str) -> dict[str, set[int]]:
    """Map each name to the months that it denotes in any of the space-separated `languages`."""
    months_by_name: dict[str, set[int]] = {}
    for language in languages.split():
        for name, month in _iter_month_names(language):
            months_by_name.setdefault(name, set()).add(month)
    return months_by_name


def _iter_month_names(language: str) -> Iterator[tuple[str, int]]:
    """Yield (name, month) for every full and abbreviated name, in lower case."""
    from babel import localedata  # Deferred, because most dates contain no month name.

    # A context is a grammatical form: the name inside a date, or the name on its own.
    contexts = localedata.load(language, merge_inherited=False)["months"]
    for names_by_width in contexts.values():
        for width in ("abbreviated", "wide"):
            names_by_month = names_by_width.get(width)
            if not isinstance(names_by_month, dict):  # Absent, or an alias of another entry.
                continue
            for month, name in names_by_month.items():
                yield name.lower().rstrip("."), month
    yield from _EXTRA_NAMES_BY_LANGUAGE.get(language, {}).items()
