"""Detect splits in names and in columns other than `split`, so that no test row is assigned to train."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
import pyarrow.compute as pc

from commandset.errors import InputError, quote_value
from commandset.files.base import ColumnBatch, cast_to_string, is_string_column
from commandset.files.column_mapping import normalize_column
from commandset.files.type_inference import is_value_in_text
from commandset.schema.string_columns import ColumnLike, as_mask, as_string_array, get_column_value

_SPLIT_ALIASES = {
    "train": ("training",),
    "val": ("dev", "devel", "development", "valid", "validate", "validation"),
    "test": ("testing",),
}
_CANONICAL_SPLITS = {alias: name for name, aliases in _SPLIT_ALIASES.items() for alias in (name, *aliases)}
_SPLIT_WORDS = {*_CANONICAL_SPLITS, "eval", "evaluation", "holdout", "heldout", "unseen", "ood"}
# These also have ordinary meanings, as in "Dev team" and "valid commands".
AMBIGUOUS_SPLIT_WORDS = {"dev", "development", "valid", "validate"}
_STOP_WORDS = {"set", "data", "dataset", "split", "rows"}
_SPLIT_KEYS = ("split", "set", "subset", "partition")

# Alternative spellings and translations of the split words.
_SPLIT_WORD_VARIANTS = {
    "train": "entrainement|entrenamiento|treino|treinamento|addestramento|обуч\\w*",
    "validation": "validierung|validacion|validacao|validazione|validatie|walidacja|валид\\w*",
    "test": "tests|testes?|testow[aey]|pruebas?|тест\\w*",
    "evaluation": "evals|evaluierung|evaluacion|avaliacao|valutazione",
}
# Chinese, Japanese and Korean do not delimit the word with spaces.
_CJK_SPLIT_WORDS = {
    "train": "训练|訓練|学習|학습|훈련",
    "validation": "验证|驗證|検証|검증",
    "test": "测试|測試|テスト|테스트",
    "evaluation": "评估|評估|評価|평가",
}
_STOP_WORD_SUFFIX = re.compile(r"(?<=\w\w\w)s?(dataset|data|set|split|daten(satz)?|satz)\b")
_SHARD_SUFFIX = re.compile(r"-\d+-of-\d+.*")


def canonicalize_split(split: str) -> str:
    """Return the canonical name of `split`, such as `val` for `dev`. Other names are returned unchanged."""
    return _CANONICAL_SPLITS.get(split, split)


def _tokenize_name(name: str) -> list[str]:
    """Return the words of `name` in ASCII, without stop words."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", _SHARD_SUFFIX.sub("", name))).lower()
    for word, pattern in _CJK_SPLIT_WORDS.items():
        name = re.sub(pattern, f" {word} ", name)
    name = "".join(char for char in unicodedata.normalize("NFD", name) if not unicodedata.combining(char))
    words: list[str] = []
    for word in re.findall(r"[^\W_]+", re.sub(r"\b(held|hold)[\W_]out", r"\1out", name.replace("_", " "))):
        # "testset" and "test2" are two words each, but "offset" and "v2" are not.
        prefix = word.rstrip("0123456789")
        stem, number = _STOP_WORD_SUFFIX.sub("", prefix), word[len(prefix) :]
        stem = next((split for split, pattern in _SPLIT_WORD_VARIANTS.items() if re.fullmatch(pattern, stem)), stem)
        words += [stem, number] if stem in _SPLIT_WORDS else re.findall(r"[a-z0-9]+", word)
    return [word for word in words if word and word not in _STOP_WORDS]


def guess_split_name(name: str) -> str | None:
    """Return the split that `name` suggests: `test` for `Test set` or `lab_test`, but `test_ood` for `test_ood`."""
    words = _tokenize_name(name)
    indices = [index for index, word in enumerate(words) if word in _SPLIT_WORDS]
    if not indices:
        return None
    start = indices[0]
    if canonicalize_split(words[start]) == "train":
        # `train_2` and `train_val` are training data, but `train_station_test` is test data.
        if indices[-1] < start + 2 or canonicalize_split(words[indices[-1]]) == "train":
            return "train"
        start = indices[-1]
    return "_".join(words[start:])[:64]


def infer_split_name(name: str) -> str | None:
    """Return `guess_split_name(name)`, or None if an ambiguous word is only a prefix, as in "Dev team"."""
    split = guess_split_name(name)
    first, *others = (split or "").split("_")
    is_ambiguous = first in AMBIGUOUS_SPLIT_WORDS and not all(word.isdigit() for word in others)
    return None if is_ambiguous else split


def has_only_split_words(name: str) -> bool:
    """Return whether `name` has only split words and digits, like `test`, `Test set 2` and `test_ood`."""
    return all(word in _SPLIT_WORDS or word.isdigit() for word in _tokenize_name(name))


@lru_cache(maxsize=256)
def match_exact_split(name: str) -> str | None:
    """Return the split that `name` denotes, or None if it contains any other word."""
    return infer_split_name(name) if has_only_split_words(name) else None


def parse_shard_split(name: str) -> str | None:
    """Return the split in a `datasets` shard `name`: `challenge` for `challenge-00000-of-00002`."""
    split = _SHARD_SUFFIX.sub("", name)
    return split if split != name and re.fullmatch(r"[a-z0-9_]{1,64}", split) else None


@lru_cache(maxsize=256)
def _is_split_flag_column(column: str) -> bool:
    name = normalize_column(column).removeprefix("is_")
    return name not in AMBIGUOUS_SPLIT_WORDS and bool(match_exact_split(name))


def _create_split_flag_error(column: str, location: str, line: int) -> InputError:
    return InputError(
        f"the column {quote_value(column)} is true here, and seems to mark a split. Put the splits' names in a "
        f"column `split`, or pass --ignore-column {quote_value(column)}. "
        f"An argument's column is named {quote_value('args.' + column.strip())}.",
        location,
        line,
    )


class SplitColumnDetector:
    """Detects an unread column, such as `set` or `metadata`, that contains split names."""

    def __init__(self) -> None:
        self._locations: defaultdict[str, dict[str, tuple[str, int]]] = defaultdict(dict)  # by column and value
        self._mention_counts: Counter[str] = Counter()  # by column: values that occur in the text
        self._ruled_out: set[str] = set()

    def scan_record(
        self, columns: list[str], record: Mapping[str, Any], text: Any, location: str, line: int, split: str | None
    ) -> None:
        """Scan `record`, and remove from `columns` any that cannot hold splits. `split` is that of the section."""
        for column in columns[:]:
            value, seen = record[column], self._locations[column]
            if value is None or (type(value) is str and (not value or value in seen)):
                continue
            value = unwrap_split_value(value)
            if _is_split_flag_column(column) and (flag := str(value).lower()) in ("true", "false"):
                if flag == "true":
                    raise _create_split_flag_error(column, location, line)
                continue
            if isinstance(value, float) and value != value:
                continue
            if (
                not isinstance(value, str)
                or value[:1].isdigit()
                or len(value) > 40
                or len(seen) + self._mention_counts[column] > 20
            ):
                self._ruled_out.add(column)
                columns.remove(column)
            elif value in seen or not value.strip() or (split and match_exact_split(value) == split):
                continue
            elif isinstance(text, str) and is_value_in_text(value, text):  # as in "switch to test mode"
                self._mention_counts[column] += not match_exact_split(value)
            else:
                seen[value] = (location, line)

    def scan_batch(
        self, columns: list[str], batch: ColumnBatch, texts: ColumnLike, location: str, split: str | None
    ) -> None:
        """Call `scan_record` for the rows of `batch` that have an unseen value.

        The first 100 rows are scanned separately: they contain most values, which filters out most later rows.
        """
        for column, span in product(columns, (slice(0, 100), slice(100, None))):
            values = batch.columns[column][span]
            is_new = values.is_valid()
            if is_string_column(values):
                known = as_string_array(["", *self._locations[column]])
                is_new = pc.and_not(is_new, pc.is_in(cast_to_string(values), known))
            indices = span.start + np.flatnonzero(as_mask(is_new) & (column in columns))
            for index, (line, record) in zip(indices, batch.iter_records(indices), strict=True):
                self.scan_record(remaining := [column], record, get_column_value(texts, index), location, line, split)
                if not remaining:
                    columns.remove(column)
                    break

    def reject_unread_splits(self, has_split_filename: bool) -> None:
        """Raise `InputError` if a scanned column names an evaluation split."""
        for column, seen in self._locations.items():
            splits = {value: match_exact_split(value) for value in seen}
            held_out = [value for value, split in splits.items() if split not in (None, "train")]
            is_plausible = all(splits.values()) or "train" in splits.values()
            # A single ambiguous word, as in a `status` that is always "valid", does not partition the rows.
            is_ambiguous = len(seen) == 1 and normalize_column(next(iter(seen))) in AMBIGUOUS_SPLIT_WORDS
            is_redundant = has_split_filename and len(seen) == 1
            if held_out and is_plausible and not (is_ambiguous or is_redundant) and column not in self._ruled_out:
                raise InputError(
                    f"the column {quote_value(column)} holds {quote_value(list(seen))}, which look like splits. Use "
                    f"them with --split-column {quote_value(column)}, or pass --ignore-column {quote_value(column)}. "
                    f"An argument's column is named {quote_value('args.' + column.strip())}.",
                    *seen[held_out[0]],
                )


def extract_metadata_split(value: Any) -> Any:
    """Return the split if `value` is exactly a split name or an object that contains one, or else None."""
    if isinstance(value, dict):
        if "split" in value:
            return value["split"]
        value = unwrap_split_value(value)
    return match_exact_split(value) if isinstance(value, str) and len(value) < 40 else None


def unwrap_split_value(value: Any) -> Any:
    """Return the split member of an object like {"split": "test"}, or else `value` unchanged."""
    return next((value[key] for key in _SPLIT_KEYS if key in value), value) if type(value) is dict else value
