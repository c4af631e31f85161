"""Schemas of a dataset's `manifest.json` and `report.json`, and of `audit --json`.

A manifest is untrusted input. In a report, lists of rows contain only examples, while counts are complete.
"""

import hashlib
import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NotRequired, Self, TypedDict

from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from commandset.errors import InputError, quote_value, validate_format_version
from commandset.schema.tool import Tool, ToolRole, get_tool_role

if TYPE_CHECKING:  # Loading a model must not import pyarrow.compute.
    from commandset.schema.spans import Span

# The newest format of datasets, exports and models that this release reads. See `get_format_version`.
FORMAT_VERSION = 2
MANIFEST_FILE = "manifest.json"
CARD_FILE = "README.md"

# Matches only the files that a build writes, so that a manifest cannot refer to any other path.
DATASET_FILE_PATTERN = re.compile(
    r"README\.md|report\.(json|html)|data/[a-z0-9_]+-\d{5}-of-\d{5}\.parquet"
    r"|tokenizer/(tokenizer\.json|tokenizer_config\.json|chat_template\.jinja)"
)


def get_format_version(*, has_call_lists: bool) -> int:
    """Return the oldest format version that can store the content. Version 1 allows only one call per target."""
    return 2 if has_call_lists else 1


def _validate_dataset_file(name: str) -> str:
    if not DATASET_FILE_PATTERN.fullmatch(name):
        raise ValueError(f"{quote_value(name)} is not a file that a build writes")
    return name


DatasetFilePath = Annotated[str, AfterValidator(_validate_dataset_file)]


class ToolInfo(BaseModel):
    description: str
    parameters: dict[str, Any]  # JSON Schema of the arguments
    declared: bool  # false where the schema was inferred from the rows
    role: ToolRole | None = None

    def as_tool(self, name: str) -> Tool:
        return Tool.from_schema(name, self.parameters, self.description, self.role)

    def to_definition(self, name: str) -> dict[str, Any]:
        """Return the tool definition in the format that chat templates expect."""
        function = {"name": name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}


class SplitInfo(BaseModel):
    rows: int
    bytes: int  # in memory, as `datasets` counts them
    file_bytes: int
    files: list[DatasetFilePath]
    # How rows were assigned: by the split method, by a value or phrasing holdout, or by their sources.
    origin: Literal["drawn", "values", "phrasings", "given"]
    held_out: dict[str, list[Any]] = {}  # argument -> values, where origin is "values"
    drawn: bool = False  # Some rows were sampled with the seed. Older manifests lack this field and `given`.
    given: bool = False  # Some rows were preassigned by their source.


class DerivedRowCounts(BaseModel):
    """Counts of the rows that a build generated from other rows."""

    widened: int = 0
    sequences: int = 0


class SourceInfo(BaseModel):
    name: str  # base name of a file; the name of a directory or Hub dataset ends with a slash
    kind: Literal["builtin", "spec", "file", "rows"]
    rows: int
    widened: int = 0  # augmented rows, if the source is a built dataset
    sequences: int = 0  # multi-call rows generated from other rows, if the source is a built dataset

    @property
    def is_generated(self) -> bool:
        return self.kind in ("builtin", "spec")


class DatasetManifest(BaseModel):
    format_version: int = 1
    package_version: str
    name: str
    description: str | None = None
    license: str | None = None
    language: list[str] = []
    synthetic: bool  # every row is generated, or the spec says so
    personal_data: bool | None = None  # from the spec; None if unspecified
    limitations: list[str] = []  # from the spec
    seed: int
    split_method: Literal["stable", "shuffle"]
    noise: dict[str, float] = {}  # noise kind -> fraction of rows
    widened: dict[str, int] = {}  # augmentation kind -> training row count
    sequences: int = 0  # multi-call rows generated from other rows
    spec: dict[str, Any] | None
    sources: list[SourceInfo]
    command: str | None  # the shell command that rebuilds the dataset; None if rows were passed in Python
    features: dict[str, str]  # column -> `datasets` dtype, or "spans" for SPANS_TYPE
    tools: dict[str, ToolInfo]
    splits: dict[str, SplitInfo]
    content_digest: Annotated[str, Field(pattern=r"^\w+$")]
    card: dict[str, Any] = {}  # the card as rendered, which a rebuild compares against to detect user edits
    files: dict[DatasetFilePath, str] = {}  # path -> SHA-256

    @property
    def is_generated(self) -> bool:
        return all(source.is_generated for source in self.sources)

    @property
    def has_spans(self) -> bool:
        """Return whether the rows have spans. In an older dataset, an argument's column may be named `spans`."""
        return self.features.get("spans") == "spans"

    @property
    def derived_row_counts(self) -> DerivedRowCounts:
        """Return the totals over this build and its source builds."""
        return DerivedRowCounts(
            widened=sum(self.widened.values()) + sum(source.widened for source in self.sources),
            sequences=self.sequences + sum(source.sequences for source in self.sources),
        )

    def uses_train_templates(self, split: str) -> bool:
        """Return whether nearly all rows of `split` come from the same sentence templates as train."""
        info = self.splits.get(split)
        generated_row_count = sum(source.rows for source in self.sources if source.is_generated)
        is_generated = generated_row_count >= 0.9 * sum(source.rows for source in self.sources)
        return bool(info and is_generated and info.origin in ("drawn", "values") and not info.given)

    @property
    def roles(self) -> dict[str, ToolRole]:
        """Return the role of each tool that has one."""
        tools = {name: info.as_tool(name) for name, info in self.tools.items()}
        return {name: role for name in tools if (role := get_tool_role(name, tools))}

    @model_validator(mode="after")
    def _validate_shard_digests(self) -> Self:
        if unlisted := {name for split in self.splits.values() for name in split.files} - self.files.keys():
            raise ValueError(f"{quote_value(min(unlisted))} has no digest")
        return self


def parse_metadata[MetadataT: BaseModel](model_class: type[MetadataT], content: bytes, source: object) -> MetadataT:
    """Parse the JSON `content` as `model_class`. Raise InputError if it is invalid or has a newer format version."""
    try:
        data = json.loads(content)
        if isinstance(data, dict):
            validate_format_version(data.get("format_version"), FORMAT_VERSION, source)
        return model_class.model_validate(data)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        reason = str(error)
        if isinstance(error, ValidationError):
            first_error = error.errors()[0]
            reason = f"{'.'.join(map(str, first_error['loc']))}: {first_error['msg']}".removeprefix(": ")
        raise InputError(
            f"this is not a manifest that commandset wrote ({reason}). Use a new directory.", source
        ) from None


def parse_manifest(content: bytes, source: object) -> DatasetManifest:
    return parse_metadata(DatasetManifest, content, source)


def serialize_metadata(metadata: object) -> str:
    """Return `metadata` as the JSON text that is stored on disk."""
    return json.dumps(metadata, indent=1, ensure_ascii=False) + "\n"


def compute_file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class ExampleRow(TypedDict):
    split: str | None
    text: str
    target: str
    source: str  # a file name, or the split name if the rows came from a dataset
    line: int


class AuditFinding(TypedDict):
    # exact, normalized or template (rows: the evaluation row, then its match), conflict (one row per target),
    # unseen_character (one row), or, in a build, repeat and twin (the dropped row, then the retained row).
    kind: str
    rows: list[ExampleRow]


class ReviewCounts(TypedDict):
    """Row counts of one review file."""

    source: str
    checked: int
    changed: int  # checked rows whose target is not the model's proposal
    rejected: int
    unchecked: int  # still model-labelled
    replaced: int  # rows of other sources whose target was replaced by that of a checked row


class BuildStatistics(TypedDict):
    """Row counts of a build, stored as `build` in `report.json`: read = written + repeats + conflicts + twins.

    Rows generated after splitting count as both read and written.
    """

    read: int
    written: int
    repeats: int
    conflicts: int
    twins: int
    noised: int
    sequences: int  # multi-call rows generated after splitting
    widened: dict[str, int]  # augmentation kind -> training row count
    unusable: dict[str, int]  # cause -> invalid record count; not included in `read`
    reviews: NotRequired[list[ReviewCounts]]  # Unchecked rows of a review file are not included in `read`.
    left_out: list[AuditFinding]
    notes: list[str]  # warnings about missing data


class LeakCounts(TypedDict):
    exact: int
    normalized: int
    template: int


class UnseenCharacters(TypedDict):
    """The out-of-vocabulary characters of a split."""

    characters: list[str]
    count: int
    rows: int
    unproducible_targets: int
    examples: list[str]  # targets that the vocabulary cannot encode


class AuditResult(TypedDict):
    ok: bool
    sizes: dict[str, int]
    conflicts: int
    leaks: dict[str, LeakCounts]  # overlap of each evaluation split with train
    shared: dict[str, dict[str, int]]  # nonzero near-duplicate counts between evaluation splits
    held_out_in_train: int  # training rows whose calls contain a holdout value
    missing_tools: dict[str, list[str]]  # by split
    unseen: dict[str, UnseenCharacters]  # by split
    findings: list[AuditFinding]


class ArgumentCoverage(TypedDict):
    rows: int  # A row that calls the tool twice with this argument counts twice.
    distinct: int
    unseen_in_train: int  # distinct values


class ArgumentSummary(TypedDict):
    types: list[str]  # JSON Schema type names
    splits: dict[str, ArgumentCoverage]
    top: list[list[Any]]  # [value as JSON, row count] for the most frequent values


class SampleRow(TypedDict):
    split: str
    tool: str
    text: str
    target: str


class SpanSample(TypedDict):
    augmentation: str | None  # None for an original row
    text: str
    target: str
    spans: list[Span] | None


class DatasetReport(TypedDict):
    sizes: dict[str, int]
    tools: dict[str, int]  # in train
    max_len: int
    p50_len: int
    p95_len: int
    vocab_size: int
    tools_by_split: dict[str, dict[str, int]]  # A row with several calls counts once for each of its tools.
    several_calls: NotRequired[dict[str, int]]  # rows, by split. Older reports lack it.
    calls: NotRequired[dict[str, int]]  # by tool, over all splits. Older reports lack it.
    unk: dict[str, int]  # characters, by split
    lengths: dict[str, int]  # encoded length -> rows, ascending
    padding_waste: float  # fraction of positions that are padding when every row is padded to max_len
    targets_in_train: dict[str, int]  # rows whose target occurs in train, by evaluation split
    wordings_in_train: NotRequired[dict[str, int]]  # the same for delexicalized texts. Older reports lack it.
    arguments: dict[str, dict[str, ArgumentSummary]]  # by tool, then argument
    samples: list[SampleRow]
    span_samples: NotRequired[list[SpanSample]]  # grouped by kind; empty without spans. Older reports lack it.
    audit: AuditResult
    build: NotRequired[BuildStatistics]
