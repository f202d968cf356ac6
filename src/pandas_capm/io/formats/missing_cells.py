"""Text that stands for a missing value in a file, including Excel's errors in other languages."""

from pandas_capm.numeric import is_missing_marker

# The World Bank's and the OECD's markers, and that of pandas.
_EXPORTED_MARKERS = ".. ... <NA>"
# The translations of #N/A.
_NOT_AVAILABLE_ERRORS = """
    #NV #N/B #N/D #N/D! #I/T #SAKNAS! #PUUTTUU! #YOK #HIÁNYZIK #NENÍ_K_DISPOZICI #Н/Д
"""  # noqa: RUF001
# #VALUE!, #DIV/0! and #NUM!, each followed by its translations. #REF! and #NAME? are absent,
# because they indicate a broken formula.
_UNDEFINED_RESULT_ERRORS = """
    #VALUE! #WERT! #VALEUR! #VALOR! #¡VALOR! #VALORE! #WAARDE! #VÆRDI! #VERDI! #VÄRDEFEL! #ARVO!
    #ARG! #DEĞER! #ÉRTÉK! #HODNOTA! #ЗНАЧ!
    #DIV/0! #¡DIV/0! #DEEL/0! #DELING.DOOR.0! #DIVISION/0! #JAKO/0! #DZIEL/0! #SAYI/0! #ZÉRÓOSZTÓ!
    #DĚLENÍ_NULOU! #ДЕЛ/0!
    #NUM! #ZAHL! #NOMBRE! #¡NUM! #NÚM! #GETAL! #OGILTIGT! #LUKU! #LICZBA! #SAYI! #SZÁM! #ČÍSLO!
    #ЧИСЛО!
"""

_FILE_MARKERS = frozenset(f"{_EXPORTED_MARKERS} {_NOT_AVAILABLE_ERRORS}".split())
# The result of a formula on a row where it is undefined, such as the first return.
UNDEFINED_RESULTS = frozenset(_UNDEFINED_RESULT_ERRORS.split())


def is_missing_text(text: str) -> bool:
    """Return whether the text of a cell in a file denotes a missing value."""
    return is_missing_marker(text) or text.strip() in _FILE_MARKERS
