"""Decoding of a text file. chardet detects the encoding."""

import io
import re
from itertools import islice

import chardet

from dtviz.files.options import ReadOptionError
from dtviz.i18n import gettext

# What spreadsheets save. With all its encodings to choose from, chardet misreads more tables.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_ENCODINGS += ["gb18030", "big5", "cp949", "cp932", "cp1251", "cp1252"]


def decode_text(data: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text, with "\\n" as its line ending, and its encoding."""
    if encoding is None:
        guess = chardet.detect(_get_sample(data), include_encodings=_ENCODINGS, compat_names=False)
        encoding = guess["encoding"] or "utf-8"
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff"), encoding
    except UnicodeError, LookupError:
        cause = gettext("The file is not a table of {encoding} text.").format(encoding=encoding)
        raise ReadOptionError("encoding", cause, "utf-8", "gbk", "cp1252") from None


def _get_sample(data: bytes) -> bytes:
    """chardet models prose in one language, so give it each word once, and few ASCII words."""
    lines = io.BytesIO(data[:1000] if data.isascii() else data)
    sample = next(lines) + b"".join(islice((line for line in lines if not line.isascii()), 1000))
    words = dict.fromkeys(re.findall(rb"[\0@-\xff]+", sample))
    encoded = b",".join(word for word in words if not word.isascii() or b"\0" in word)
    # English words are the right context for café, but would outweigh one Chinese character.
    context_size = 8 * len(re.findall(rb"[A-Za-z]", encoded))
    context = b",".join(word for word in words if word.isalpha())[:context_size]
    return b",".join(filter(None, [encoded, context]))
