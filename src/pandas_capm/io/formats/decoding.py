"""Convert the bytes of a text file to UTF-8, which pandas parses."""

from __future__ import annotations

import codecs
from typing import NamedTuple

from pandas_capm.argument_checks import build_value_error
from pandas_capm.errors import CapmError, Fix

# cp874, cp950 and cp1258 are absent, because chardet chooses them for most tables of numbers.
_CANDIDATE_ENCODINGS = """
    utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp932 cp949 gb18030
"""
_OTHER_CODE_PAGES = " (Cyrillic is cp1251, Japanese cp932, Korean cp949, Chinese gbk or cp950)"
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# UTF-16 without a byte order mark consists of ASCII bytes, but has a zero among the first ones.
_UTF16_PREFIX_BYTES = 100


class TextEncoding(NamedTuple):
    """The encoding with which a file was decoded."""

    name: str = "utf-8"
    is_guessed: bool = False  # true for a detected code page; the bytes determine a UTF encoding

    @property
    def notes(self) -> list[str]:
        """A clause for the description of the file, unless it is UTF-8."""
        if self.name.startswith("utf-8"):
            return []
        return [f"encoding {self.name} (guessed)" if self.is_guessed else f"encoding {self.name}"]


UTF8 = TextEncoding()


def check_encoding_name(encoding: str | None) -> None:
    """Raise an error unless `encoding` is None or the name of a text encoding."""
    try:
        if encoding is not None:
            "a".encode(encoding)
    except (LookupError, TypeError, ValueError):
        expected = "the name of a text encoding, such as utf-8, cp1252 or cp932"
        raise build_value_error("encoding", encoding, expected) from None


def convert_to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, TextEncoding]:
    """Return the text as UTF-8, and its original encoding.

    The encoding is detected if `encoding` is None, or if a byte order mark declares it.
    """
    if encoding is not None and not data.startswith(_BYTE_ORDER_MARKS):
        name = codecs.lookup(encoding).name
        try:
            return data.decode(name).encode(), TextEncoding(name)
        except UnicodeError as error:
            raise CapmError(
                f"the file is not {encoding} text ({error}).",
                "Name the encoding that it was saved in.",
                Fix("encoding", None, "to detect it"),
            ) from None
    if data.isascii() and 0 not in data[:_UTF16_PREFIX_BYTES]:
        return data, UTF8
    name = _detect_encoding(data)
    try:
        return data.decode(name).encode(), TextEncoding(name, not name.startswith("utf"))
    except UnicodeError:
        raise build_binary_file_error() from None


def _detect_encoding(data: bytes) -> str:
    import chardet

    name = chardet.detect(
        data,
        max_bytes=len(data),
        include_encodings=_CANDIDATE_ENCODINGS.split(),
        compat_names=False,
    )["encoding"]
    if name is None:
        raise build_binary_file_error()
    return name


def build_encoding_fix(guess: TextEncoding) -> Fix:
    """Return a fix that names the most common code page other than `guess`."""
    if guess.name == "cp1252":
        return Fix("encoding", "cp1250", f"for Central European languages{_OTHER_CODE_PAGES}")
    return Fix("encoding", "cp1252", f"for Western European languages{_OTHER_CODE_PAGES}")


def build_binary_file_error() -> CapmError:
    """Return the error for a file that has none of the supported formats."""
    return CapmError(
        "the file is neither a text table nor a workbook.", "Save it as .csv or .xlsx."
    )
