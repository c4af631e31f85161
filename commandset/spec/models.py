"""The pydantic models of a spec (docs/spec.md explains the keys), and validation that collects every error."""

import difflib
import math
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from commandset.errors import InputError, quote_value, suggest_name
from commandset.limits import MAX_GENERATED_ROWS, MAX_SEQUENCE_STEPS
from commandset.schema.json_values import KeyPath
from commandset.spec.yaml_document import YamlDocument, resolve_scalars
from commandset.utils.row_schema import normalize_split_name

SPEC_VERSION = 1
MAX_RANGE_NUMBER = 10**15


def _ensure_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _parse_section_toggle(value: Any) -> Any:
    """Map a `value` of `true` to a section with all defaults, and `false` to no section."""
    return {"true": {}, "false": None}.get(str(value).lower(), value)


def _parse_augmentation_size(value: Any) -> Any:
    if str(value).lower() in ("true", "false"):
        return str(value).lower() == "true"
    if not str(value).isdecimal() or len(str(value)) > 20 or int(value) > MAX_GENERATED_ROWS:
        raise ValueError(
            f"{quote_value(value)} is not a size. Write true, false, or up to {MAX_GENERATED_ROWS:,} rows."
        )
    return int(value)


FractionField = Annotated[float, Field(ge=0, le=1)]
RangeNumber = Annotated[Decimal, Field(ge=-MAX_RANGE_NUMBER, le=MAX_RANGE_NUMBER, decimal_places=6)]
SplitName = Annotated[str, AfterValidator(normalize_split_name)]
StringList = Annotated[list[str], BeforeValidator(_ensure_list)]
RowCount = Annotated[int, Field(ge=0, le=MAX_GENERATED_ROWS)]
# A row count, True for an automatic count, or False for no rows.
AugmentationSize = Annotated[Any, BeforeValidator(_parse_augmentation_size)]


class UnknownKeyError(ValueError):
    def __init__(self, key: str, known_keys: list[str]) -> None:
        self.key, self.known_keys = key, known_keys
        super().__init__(f"unknown key {quote_value(key)}. {suggest_name(key, known_keys)}")


class SpecSection(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)
    shorthand: ClassVar[str | None] = None  # the key that a value other than a mapping is assigned to

    @model_validator(mode="before")
    @classmethod
    def _validate_keys(cls, data: Any) -> Any:
        if data is None:
            return {}
        if not isinstance(data, dict):
            return {cls.shorthand: data} if cls.shorthand else data
        known_keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data:
            if key not in known_keys:
                raise UnknownKeyError(key, known_keys)
        return {key: value for key, value in data.items() if value is not None}


class HassilRange(SpecSection):
    """A range in Home Assistant's format. Its `type` only names a unit."""

    start: RangeNumber = Field(alias="from")
    to: RangeNumber
    step: Any = None
    multiplier: Any = None
    fractions: Literal["halves", "tenths"] | None = None
    digits: bool = True
    words: bool = False
    type: str | None = None

    def as_list_keys(self) -> dict[str, Any]:
        words = self.words if self.digits else "only"
        keys = {"range": (self.start, self.to), "step": self.step, "multiplier": self.multiplier, "words": words}
        if self.fractions:
            if str(self.step or 1) != "1":
                raise ValueError("`fractions` requires a step of 1. Remove one, or write a step such as 0.5.")
            step = Decimal("0.5" if self.fractions == "halves" else "0.1")
            keys |= {"range": (self.start, self.to + 1 - step), "step": step}
        return {key: value for key, value in keys.items() if value is not None and value is not False}


class ListSpec(SpecSection):
    shorthand = "values"
    values: Any = None
    file: str | None = None
    wildcard: bool = False
    sentences: StringList | None = None
    range: tuple[RangeNumber, RangeNumber] | None = None
    step: Annotated[RangeNumber, Field(gt=0)] = Decimal(1)
    multiplier: RangeNumber = Decimal(1)
    exclude: list[RangeNumber] = []
    words: bool | Literal["only"] = False
    forms: StringList = []
    spellings: list[dict[Annotated[str, Field(min_length=1)], str]] = []

    @model_validator(mode="before")
    @classmethod
    def _convert_hassil_range(cls, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(data.get("range"), dict):
            return data | HassilRange.model_validate(data["range"]).as_list_keys()
        return data

    @model_validator(mode="after")
    def _validate_list_kind(self) -> Self:
        value_source = self.wildcard or self.file or self.values
        if sum(source is not None for source in (value_source, self.sentences, self.range)) != 1:
            raise ValueError("a list needs exactly one of `values` (or `file` or `wildcard`), `range` and `sentences`.")
        if self.range is None:
            entries = self.values or self.sentences or []
            if not (entries or self.file or self.wildcard) or not isinstance(entries, list | dict):
                raise ValueError("this list has no entries. Write them like [basil, mint].")
            if range_keys := self.model_fields_set - {"values", "file", "wildcard", "sentences"}:
                raise ValueError(f"`{min(range_keys)}` requires `range`. Remove it.")
        elif self.range[0] > self.range[1]:
            raise ValueError(f"the range {self.range[0]} to {self.range[1]} is empty. Put the lower bound first.")
        elif not self.multiplier:
            raise ValueError("a multiplier of 0 gives every number the same value. Remove it.")
        elif max(map(abs, self.range)) * abs(self.multiplier) > MAX_RANGE_NUMBER:
            raise ValueError("with its multiplier, this range exceeds 10^15. Make one of them smaller.")
        elif self.forms and not self.words:
            raise ValueError("`forms` requires number words. Add `words: true`.")
        return self


class SentenceSpec(SpecSection):
    shorthand = "text"
    text: str
    args: dict[str, Any] = {}
    weight: Annotated[float, Field(ge=0.001, le=10**6)] = 1
    split: SplitName | None = None


class RowsSpec(SpecSection):
    shorthand = "exactly"
    exactly: Annotated[int, Field(le=10**1000)] | None = None  # validated against the number of expansions
    at_most: Annotated[int, Field(ge=0, le=10**1000)] | None = None

    @model_validator(mode="after")
    def _validate_exclusive_keys(self) -> Self:
        if self.exactly is not None and self.at_most is not None:
            raise ValueError("give either a number or {at_most: number}.")
        return self


class ToolSpec(SpecSection):
    description: str = ""
    role: Literal["none", "stop"] | None = None
    args: dict[str, Any] = {}
    sentences: Annotated[list[SentenceSpec], BeforeValidator(_ensure_list)] = []
    rows: RowsSpec = Field(default_factory=RowsSpec)


class FileSpec(SpecSection):
    shorthand = "path"
    path: str
    split: SplitName | None = None
    text_column: str | None = None
    target_column: str | None = None
    tool_column: str | None = None
    split_column: str | None = None
    messages_column: str | None = None
    ignore_columns: StringList = []
    encoding: str | None = None
    sheet: str | None = None
    resplit: bool = False
    skip_unusable: bool = False


class SplitSpec(SpecSection):
    shorthand = "method"
    method: Literal["stable", "shuffle"] = "stable"
    train: FractionField | None = None
    val: FractionField = 0.1
    test: FractionField = 0.1

    @model_validator(mode="before")
    @classmethod
    def _distribute_remainder(cls, data: Any) -> Any:
        """If `data` sets `train`, divide the remainder equally among the splits that it does not set."""
        if isinstance(data, dict) and "train" in data and (unset := {"val", "test"} - data.keys()):
            with suppress(TypeError, ValueError):
                remainder = 1 - sum(float(data[name]) for name in ("train", "val", "test") if name in data)
                return data | dict.fromkeys(unset, max(0, round(remainder / len(unset), 12)))
        return data

    @property
    def train_fraction(self) -> float:
        return round(1 - self.val - self.test, 12) if self.train is None else self.train

    @model_validator(mode="after")
    def _validate_fractions(self) -> Self:
        if self.train_fraction <= 0 or not math.isclose(self.train_fraction + self.val + self.test, 1):
            raise ValueError(
                f"the fractions are train {self.train_fraction:g}, val {self.val:g} and test {self.test:g}. "
                "Make them add up to 1, with train above 0."
            )
        return self


class HoldoutSpec(SpecSection):
    args: dict[str, Annotated[list[Any], BeforeValidator(_ensure_list)]] = {}
    phrasings: Annotated[float, Field(gt=0, lt=1)] | None = None
    optional: bool = False

    @model_validator(mode="after")
    def _validate_holdout_kind(self) -> Self:
        if bool(self.args) == (self.phrasings is not None):
            raise ValueError("a holdout needs exactly one of `args` and `phrasings`.")
        if not self.optional and not all(self.args.values()):
            raise ValueError("an argument has no values to hold out. List some, or remove it.")
        return self


class NoiseSpec(SpecSection):
    typos: FractionField = 0
    case: FractionField = 0
    punctuation: FractionField = 0

    @property
    def rates(self) -> dict[str, float]:
        return {kind: rate for kind, rate in self if rate}


class AugmentationSpec(SpecSection):
    rows: RowCount = 200_000
    values: AugmentationSize = True
    talk: AugmentationSize = True
    no_command: AugmentationSize = True
    stops: AugmentationSize = True
    sequences: AugmentationSize = True
    balance: AugmentationSize = True
    noise: AugmentationSize = False


class SequencesSpec(SpecSection):
    steps: Annotated[
        list[Annotated[int, Field(ge=2, le=MAX_SEQUENCE_STEPS)]], BeforeValidator(_ensure_list), Field(min_length=1)
    ] = [2]
    rows: RowCount | None = None
    joiners: StringList = []

    @property
    def step_counts(self) -> list[int]:
        """Return every step count from the minimum to the maximum of `steps`."""
        return list(range(min(self.steps), max(self.steps) + 1))


class SpecModel(SpecSection):
    format_version: Annotated[int, Field(ge=1)] = SPEC_VERSION
    name: str | None = None
    description: str | None = None
    license: str | None = None
    language: StringList = []
    limitations: StringList = []
    synthetic: bool | None = None
    personal_data: bool | None = None
    seed: int = 0
    rules: dict[str, str] = {}
    lists: dict[str, ListSpec] = {}
    tools: dict[str, ToolSpec] = {}
    files: Annotated[list[FileSpec], BeforeValidator(_ensure_list)] = []
    sampling: Literal["balanced", "shuffle"] = "balanced"
    on_conflict: Literal["refuse", "drop"] | None = None
    split: SplitSpec = Field(default_factory=SplitSpec)
    holdout: dict[SplitName, HoldoutSpec] = {}
    noise: NoiseSpec = Field(default_factory=NoiseSpec)
    sequences: Annotated[SequencesSpec | None, BeforeValidator(_parse_section_toggle)] = None
    widen: Annotated[AugmentationSpec | None, BeforeValidator(_parse_section_toggle)] = None
    columns: StringList = []
    spans: bool = False

    @property
    def primary_language(self) -> str:
        """Return the language of the sentences, which determines their number words."""
        return self.language[0] if self.language else "en"


def _convert_validation_error(error: Mapping[str, Any], document: YamlDocument) -> InputError:
    path = document.find_nearest_path(error["loc"])
    location = ".".join(key for key in path if isinstance(key, str)) or "the spec"
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, UnknownKeyError):
        if error["input"][cause.key] is None and len(error["input"]) == 1 and "sentences" in path:
            return document.create_error(f"YAML reads {{{cause.key}}} as a mapping. Put the sentence in quotes.", path)
        return document.create_error(str(cause), (*path, cause.key))
    if cause:
        return document.create_error(f"{location}: {cause}", path)
    if error["type"] == "missing" and isinstance(error["loc"][-1], str):
        return document.create_error(f"{location} lacks the key `{error['loc'][-1]}`. Add it.", path)
    hint = error["msg"].replace("Input should", "It should").split(" or instance of")[0].split(", unable")[0]
    if error["type"] == "string_type":
        hint += "; put it in quotes"
    return document.create_error(f"{location} cannot be {quote_value(resolve_scalars(error['input']))}. {hint}.", path)


def _filter_existing_path(data: Any, keys: KeyPath) -> KeyPath:
    """Return `keys` without those that are missing from `data`, such as a key that a shorthand omits."""
    path: KeyPath = ()
    for key in keys:
        if key in (data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()):
            data, path = data[key], (*path, key)
    return path


def _copy_without_path(data: Any, path: KeyPath) -> Any:
    """Return `data` without the value at `path`. It is copied because a YAML alias may share it."""
    head, tail = path[0], path[1:]
    if not tail and isinstance(data, dict):
        return {key: value for key, value in data.items() if key != head}
    data = data.copy()
    # A placeholder preserves the indices of later entries, which their line numbers are keyed by.
    data[head] = _copy_without_path(data[head], tail) if tail else "stand-in"
    return data


def _guess_intended_keys(cause: UnknownKeyError, section: Mapping[str, Any]) -> list[str]:
    """Return the keys that the unknown key in `cause` may be a typo of, so that their absence is not reported."""
    missing_keys = [key for key in cause.known_keys if key not in section]
    close_matches = difflib.get_close_matches(cause.key[:100].lower(), cause.known_keys, n=1)
    return close_matches or (missing_keys if isinstance(section[cause.key], dict | list) else [])


def parse_model_lenient(document: YamlDocument) -> SpecModel:
    """Validate `document`, recording each error in it and removing the invalid part, until the rest is valid."""
    data, removed = document.data, dict[KeyPath, InputError]()
    while True:
        try:
            return SpecModel.model_validate(data)
        except ValidationError as validation_error:
            details = validation_error.errors()
        invalid: dict[KeyPath, InputError] = {}
        for detail in details:
            path, error = _filter_existing_path(data, detail["loc"]), _convert_validation_error(detail, document)
            cause = detail.get("ctx", {}).get("error")
            if isinstance(cause, UnknownKeyError):
                for key in _guess_intended_keys(cause, detail["input"]):
                    document.record_error(error, (*path, key))
                path = _filter_existing_path(data, (*path, cause.key))
            if path in invalid:  # A union fails once for each of its members.
                continue
            # A section that fails only because a part of it was removed reuses the error of that part.
            error = next((previous for key_path, previous in removed.items() if key_path[: len(path)] == path), error)
            invalid[path[:-1] if path in removed else path] = error
            document.record_error(error, path)
        if () in invalid:
            return SpecModel()
        for path in invalid:
            data = _copy_without_path(data, path) if _filter_existing_path(data, path) == path else data
        removed |= invalid
