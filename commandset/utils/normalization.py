"""Text normalization and hashing for duplicate detection.

Near-duplicates are equal except for case, width, spacing and punctuation; a quantity's signs and unit symbols count.
Normalized hashes determine splits and are stored in models, so a change must not alter the hashes of other texts.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.runtime.preprocessing import UNSPACED_SCRIPTS
from commandset.utils.arrays import (
    Indices,
    Mask,
    as_contiguous,
    concatenate_to_bytes,
    from_utf8,
    has_non_ascii,
    is_duplicated,
    mark_run_starts,
    to_utf8,
)
from commandset.utils.hashing import Hashes, hash_batches, hash_strings

# A chunk is normalized as one byte string. These two bytes never occur in UTF-8.
ROW_TERMINATOR, _DELETION_MARKER = b"\xff", b"\xfe"
_BATCH_BYTES = 2**15
_MAX_REPORTED_TARGETS = 10
_PRESERVED_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789$+<=>-."
_ASCII_TABLE = bytes(byte if byte in _PRESERVED_BYTES or byte > 127 else 32 for byte in bytes(range(256)).lower())
# Normalization recodes the last digit of each number. This `bytes.translate` table reverses the recoding.
DIGIT_DECODING_TABLE = bytes.maketrans(bytes(range(0x10, 0x1A)), b"0123456789")

UNSPACED_PATTERN = re.compile(f"[{UNSPACED_SCRIPTS}]")
# Decomposition tags of characters that are only width or shape variants of others, as ｽ is of ス.
_COMPATIBILITY_TAGS = (
    "<wide>",
    "<narrow>",
    "<small>",
    "<font>",
    "<square>",
    "<initial>",
    "<medial>",
    "<final>",
    "<isolated>",
)
_CONFUSABLES = {
    **dict.fromkeys("´΄ʹʻʼʽˈˊˋꞌ‘’′", "'"),
    **dict.fromkeys("“”„″", '"'),
    # In Turkish, I is the capital of the dotless i, and İ that of i, so all four must normalize to one letter.
    **dict.fromkeys("ıİ", "i"),
    "\N{MINUS SIGN}": "-",
    "\N{ARABIC PERCENT SIGN}": "%",
    "\N{ARABIC TATWEEL}": "",  # It only elongates a word.
    **dict.fromkeys("\ufe0e\ufe0f", ""),  # Variation selectors only affect how an emoji is rendered.
}

_LETTER = r"[^\W\d_]"
_AFTER_LONE_LETTER = rf"(?<={_LETTER})(?<![^\s\d(\[,:;=\"].)"  # such as the name of an axis
# A minus sign with no space before it, as in "x-5" and "x=-5". In "bay-5" the dash is only punctuation.
_UNSPACED_MINUS = re.compile(rf"(?:{_AFTER_LONE_LETTER}|(?<=[$+<=>]))-(?=\.?\d)")
_SIGNIFICANT_SYMBOL = re.compile(
    rf"""
    (?=[-%#/*^])  # Optimization: other characters skip the alternatives below.
    (?: %
    | (?<=[\s(\[,:;="])-(?={_LETTER}|\$)    # jog -yaw
    | ^-(?={_LETTER}(?!{_LETTER}))          # -x, but not the dash that opens an item of a list
    | (?<![^\s(\["'])\*(?=\d[^*]*$)         # dial *5, but not the emphasis in *5*
    | {_AFTER_LONE_LETTER}[-#](?![\w.-])    # jog x-, play C#
    | (?:(?<=\d)|(?<=\d[ ]))(?<!/\d)(?<!/\d\d)[/*^](?=[ ]?\d)(?!\d+/)  # 1/2, but not the date 1/2/27
    )
    """,
    re.VERBOSE,
)
_FEET_OR_INCHES, _OPENING_QUOTE = re.compile(rf"(?<=\d)['\"]+(?!{_LETTER})"), re.compile(r"(?<![\w'])['\"]\w")
# A fast byte-level prefilter for texts that may match `_UNSPACED_MINUS` or `_SIGNIFICANT_SYMBOL`.
_SIGN_PREFILTER = r"[%#/*^]|(^|[^a-zA-Z0-9])-[a-zA-Z$\x80-\xff]|[$+<=>]-|(^|[^a-zA-Z])[a-zA-Z]-|[\x80-\xff]-"
_LONG_DASH = re.compile(r"[—―](?![.\d])")  # A long dash before a word is never a minus sign.
_CONFUSABLE_PATTERN = re.compile(f"[—―{''.join(_CONFUSABLES)}]")


class _CompatibilityTable(dict[int, str]):
    """A lazily populated `str.translate` table from a character to its compatibility decomposition."""

    def __missing__(self, code: int) -> str:
        tag, *parts = unicodedata.decomposition(chr(code)).split() or [""]
        is_variant = tag in _COMPATIBILITY_TAGS
        self[code] = "".join(chr(int(part, 16)) for part in parts).translate(self) if is_variant else chr(code)
        return self[code]


class _NormalizationTable(dict[int, str]):
    """A lazily populated `str.translate` table from a case-folded character to its normalized form."""

    def __missing__(self, code: int) -> str:
        char = normalized = chr(code)
        category = unicodedata.category(char)
        if code > 127:
            if category == "Cf":
                normalized = ""
            elif category == "Pd":
                normalized = "-"
            elif category == "Nd":
                normalized = str(unicodedata.digit(char))
            elif (category[0] in "PZ" or category == "Cc") and char not in "‰‱":
                normalized = " "
            elif unicodedata.name(char, "").startswith("GREEK SMALL LETTER"):
                normalized = unicodedata.normalize("NFD", char)[0]  # Greek capitals have no accents.
            elif UNSPACED_PATTERN.match(char):
                normalized = f" {char} "
        self[code] = normalized
        return normalized


_COMPATIBILITY_TABLE, _NORMALIZATION_TABLE = _CompatibilityTable(str.maketrans(_CONFUSABLES)), _NormalizationTable()


def _to_full_width(match: re.Match[str]) -> str:
    """Return `match` in full-width characters, which survive `_ASCII_TABLE` and which nothing else normalizes to."""
    return "".join(f" {chr(ord(symbol) + 0xFEE0)} " for symbol in match[0])


def _translate_to_utf8(text: str, table: dict[int, str]) -> bytes:
    """Return `text.translate(table)` as UTF-8, with one lookup per distinct character."""
    codes = np.array([text]).view(np.uint32)
    distinct_codes = np.flatnonzero(np.bincount(codes))
    index_by_code = np.zeros(distinct_codes[-1] + 1, np.int32)
    index_by_code[distinct_codes] = np.arange(len(distinct_codes))
    translations = pa.array(
        [table[code].encode(errors="surrogateescape") for code in distinct_codes.tolist()], pa.binary()
    )
    return to_utf8(translations.take(index_by_code[codes]).view(pa.string()))[0].tobytes()


def _normalize_unicode(texts: pa.Array) -> pa.Array:
    """Normalize the non-ASCII characters of `texts` as one string, with a lone surrogate terminating each row."""
    text = concatenate_to_bytes(texts, ROW_TERMINATOR).decode(errors="surrogateescape")
    if _CONFUSABLE_PATTERN.search(text) or not unicodedata.is_normalized("NFKC", text):
        text = _translate_to_utf8(_LONG_DASH.sub(" ", text), _COMPATIBILITY_TABLE).decode(errors="surrogateescape")
    # Outside Turkish, İ is lowercased to an i with a combining dot.
    text = unicodedata.normalize("NFC", text.casefold().replace("i\u0307", "i"))
    return to_normalized_array(_translate_to_utf8(text, _NORMALIZATION_TABLE))


def _escape_feet_and_inches(text: str) -> str:
    return text if _OPENING_QUOTE.search(text) else _FEET_OR_INCHES.sub(_to_full_width, text)


def _escape_signs(text: str) -> str:
    return _SIGNIFICANT_SYMBOL.sub(_to_full_width, _UNSPACED_MINUS.sub(" -", text))


def _escape_symbols(texts: pa.Array) -> pa.Array:
    """Escape the significant symbols in `texts`. The patterns are slow, so they run only on candidate rows."""
    data, offsets = to_utf8(texts)
    # All symbols but ^ lie between " and /. The comma and period do too, but are too frequent to include.
    is_symbol = ((data - np.uint8(ord('"')) < 14) & (data | np.uint8(2) != ord("."))) | (data == ord("^"))
    symbol_indices = np.flatnonzero(is_symbol)
    if not len(symbol_indices):
        return texts
    rows = np.searchsorted(offsets, symbol_indices, side="right") - 1
    is_quote = (data[symbol_indices] == ord("'")) | (data[symbol_indices] == ord('"'))
    follows_digit = (symbol_indices > offsets[rows]) & (data[symbol_indices - 1] - np.uint8(ord("0")) < 10)
    has_unit, has_sign = np.zeros((2, len(texts)), bool)
    has_unit[rows[is_quote & follows_digit]] = has_sign[rows[~is_quote]] = True
    texts = _rewrite_where(texts, has_unit, _escape_feet_and_inches)
    if has_sign.any():
        has_sign[has_sign] = pc.match_substring_regex(texts.filter(has_sign).view(pa.binary()), _SIGN_PREFILTER)
    return _rewrite_where(texts, has_sign, _escape_signs)


def _rewrite_where(texts: pa.Array, mask: Mask, rewrite: Callable[[str], str]) -> pa.Array:
    if not mask.any():
        return texts
    rewritten = pa.array(map(rewrite, texts.filter(mask).to_pylist()), pa.string())
    return pc.replace_with_mask(texts, mask, rewritten)


def normalize_texts(texts: pa.Array | pa.ChunkedArray) -> bytes:
    """Return one byte string with each of `texts` as b" its normalized words ", followed by `ROW_TERMINATOR`."""
    texts = as_contiguous(texts)
    if (is_non_ascii := has_non_ascii(texts)).any():
        texts = pc.replace_with_mask(texts, is_non_ascii, _normalize_unicode(texts.filter(is_non_ascii)))
    texts = _escape_symbols(texts)
    buffer = bytearray(b" " + concatenate_to_bytes(texts, b" " + ROW_TERMINATOR + b" ")).translate(_ASCII_TABLE)
    data = np.frombuffer(buffer, np.uint8)

    is_digit = data - np.uint8(ord("0")) < 10
    indices = np.flatnonzero(data - np.uint8(ord("-")) < 2)  # "-" and "."
    previous, is_dash = data[indices - 1], data[indices] == ord("-")
    starts_number = is_digit[indices + 1] | (is_dash & (data[indices + 1] == ord(".")) & is_digit[indices + 2])
    # "-5" and ".5" are numbers; in "bay-5", "no.5" and "1-5" the character is only punctuation.
    is_word_start = np.where(is_dash, previous == ord(" "), (previous <= ord("9")) & (previous != ord(".")))
    data[indices[~(starts_number & is_word_start)]] = ord(" ")
    # Recode the last digit of each number, so that "2 5" differs from "25" after spaces are removed.
    data[:-1] -= (is_digit[:-1] & ~is_digit[1:]).view(np.uint8) * np.uint8(32)

    is_space = data == ord(" ")
    is_repeated_space = is_space[1:] & is_space[:-1]
    if is_repeated_space.any():
        data[1:] += is_repeated_space.view(np.uint8) * np.uint8(_DELETION_MARKER[0] - ord(" "))
        buffer = buffer.translate(None, _DELETION_MARKER)
    return bytes(buffer)


def split_normalized(normalized: bytes) -> list[bytes]:
    return normalized.split(ROW_TERMINATOR)[:-1]


def to_normalized_array(normalized: bytes) -> pa.Array:
    ends = np.flatnonzero(np.frombuffer(normalized, np.uint8) == ROW_TERMINATOR[0])
    data = np.frombuffer(normalized.replace(ROW_TERMINATOR, b""), np.uint8)
    return from_utf8(data, np.append(0, ends - np.arange(len(ends))))


def hash_normalized_array(normalized: pa.Array) -> Hashes:
    """Return the normalized hash of each row of `normalized`, a result of `to_normalized_array`."""
    return hash_normalized(concatenate_to_bytes(normalized, ROW_TERMINATOR))


def _iter_row_batches(normalized: bytes) -> Iterator[list[bytes]]:
    start = 0
    while start < len(normalized):
        end = normalized.find(ROW_TERMINATOR, start + _BATCH_BYTES) + 1 or len(normalized)
        yield split_normalized(normalized[start:end])
        start = end


def hash_normalized(normalized: bytes) -> Hashes:
    """Return the hash of each row of `normalized`, a result of `normalize_texts`, ignoring spaces."""
    return hash_batches(_iter_row_batches(normalized.translate(None, b" ")))


def compute_text_hashes(texts: pa.Array | pa.ChunkedArray) -> tuple[Hashes, Hashes]:
    """Return the exact hashes and the normalized hashes of `texts`."""
    return hash_strings(texts), hash_normalized(normalize_texts(texts))


def find_conflicts(texts: Hashes, targets: Hashes, max_count: int) -> tuple[Hashes, list[Indices]]:
    """Return the sorted `texts` with several `targets`, and for the first `max_count`, one row index per target."""
    rows = np.flatnonzero(is_duplicated(texts))
    rows = rows[np.lexsort((targets[rows], texts[rows]))]
    rows = rows[mark_run_starts(texts[rows], targets[rows])]
    rows = rows[is_duplicated(texts[rows])]
    starts = np.flatnonzero(mark_run_starts(texts[rows]))
    ends = np.append(starts[1:], len(rows))
    earliest = np.argsort(np.minimum.reduceat(rows, starts))[:max_count] if len(rows) else starts
    return texts[rows[starts]], [np.sort(rows[starts[n] : ends[n]])[:_MAX_REPORTED_TARGETS] for n in earliest]
