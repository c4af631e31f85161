"""Renders dataset, model and export cards, and merges them with the user's edits."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from commandset.errors import InputError
from commandset.reporting import formatting
from commandset.reporting.card_merge import (
    join_card,
    merge_front_matter,
    parse_front_matter,
    rewrite_sections,
    split_card,
)
from commandset.reporting.formatting import (
    AUGMENTATION_DESCRIPTIONS,
    MARKDOWN_ENVIRONMENT,
    describe_split,
    format_markdown_value,
    format_names,
    format_split_overlap,
    select_sample_rows,
    to_printable,
)
from commandset.reporting.quality_warnings import find_coverage_gaps, find_quality_warnings, format_warnings
from commandset.schema.json_values import to_json
from commandset.schema.tool import get_tool_role
from commandset.storage.atomic_write import write_text
from commandset.storage.dataset import HUB_ID_PATTERN, read_card
from commandset.storage.manifest import CARD_FILE, DatasetManifest, DatasetReport, compute_file_digest, parse_metadata
from commandset.storage.model_metadata import MODEL_METADATA_FILE, ModelMetadata, TrainingData
from commandset.utils.row_schema import SPANS_TYPE

# The Hub rejects any license that is not in this list. Other licenses are declared as `other`, with `license_name`.
_HUB_LICENSES = """
    afl-3.0 agpl-3.0 apache-2.0 apple-amlr apple-ascl artistic-2.0 bigcode-openrail-m
    bigscience-bloom-rail-1.0 bigscience-openrail-m bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear bsl-1.0
    c-uda cc cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-nd-3.0
    cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cc-by-nd-4.0 cc-by-sa-3.0 cc-by-sa-4.0
    cc0-1.0 cdla-permissive-1.0 cdla-permissive-2.0 cdla-sharing-1.0 creativeml-openrail-m
    deepfloyd-if-license ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 eupl-1.2
    fair-noncommercial-research-license gemma gfdl gpl gpl-2.0 gpl-3.0 h-research intel-research isc lgpl
    lgpl-2.1 lgpl-3.0 lgpl-lr llama2 llama3 llama3.1 llama3.2 llama3.3 llama4 lppl-1.3c mit mpl-2.0 ms-pl
    ncsa odbl odc-by ofl-1.1 openmdw-1.0 openrail openrail++ osl-3.0 other pddl postgresql unknown unlicense
    wtfpl zlib
"""
# A language tag, or one of the two special values that the Hub accepts.
_LANGUAGE_TAG_PATTERN = re.compile(r"[a-z]{2,3}([-_][a-z0-9]+)*|multilingual|code", re.IGNORECASE)
_SIZE_CATEGORY_BOUNDS = ("1K", "10K", "100K", "1M", "10M", "100M", "1B")

MAX_CARD_TOOLS = 200
MAX_CARD_EXAMPLES = 12
# A card without user edits: `metadata` (the front matter) and `body`. It is stored in the directory's metadata file.
RenderedCard = dict[str, Any]


def get_size_category(row_count: int) -> str:
    index = max(len(str(row_count)) - 3, 0)
    return f"{_SIZE_CATEGORY_BOUNDS[index - 1]}<n<{_SIZE_CATEGORY_BOUNDS[index]}" if index else "n<1K"


def build_card_configs(files: Mapping[str, Sequence[str]], digest: str) -> list[dict[str, Any]]:
    """Return the `configs` entry of a card. It lists `files` by name, so that no unlisted shard is loaded.

    `datasets` keys its cache on this entry, so including `digest` prevents it from serving rows of a previous build.
    """
    data_files = [
        {"split": split, "path": names[0] if len(names) == 1 else list(names)} for split, names in files.items()
    ]
    return [{"config_name": "default", "description": f"Content digest {digest}", "data_files": data_files}]


def build_attribution(manifest: DatasetManifest) -> dict[str, Any]:
    """Return the name, license and languages of `manifest`, normalized for the Hub."""
    metadata: dict[str, Any] = {"pretty_name": to_printable(" ".join(manifest.name.split()))}
    if manifest.license:
        name = re.sub(r"[^a-z0-9.+]+", "-", manifest.license.lower()).strip("-")
        if name in _HUB_LICENSES.split():
            metadata["license"] = name
        else:
            metadata |= {"license": "other", "license_name": name.replace("+", "-plus").strip("-") or "custom"}
    tags = list(filter(_LANGUAGE_TAG_PATTERN.fullmatch, manifest.language))
    if tags:
        metadata["language"] = list(dict.fromkeys(re.split("[-_]", tag)[0].lower() for tag in tags))
    if regional_tags := [tag.replace("_", "-") for tag in tags if not tag.isalpha()]:
        metadata["language_bcp47"] = regional_tags
    return metadata


def _describe_feature(name: str, dtype: str) -> dict[str, Any]:
    """Return the card's YAML entry for a column whose type in the manifest is `dtype`."""
    if dtype == "spans":
        return {
            "name": name,
            "list": [{"name": field.name, "dtype": str(field.type)} for field in SPANS_TYPE.value_type],
        }
    return {"name": name, "dtype": dtype}


def build_card_metadata(manifest: DatasetManifest) -> dict[str, Any]:
    splits = manifest.splits
    return {
        **build_attribution(manifest),
        "task_categories": ["text-generation"],
        "tags": ["commandset", "function-calling", *(["synthetic"] if manifest.synthetic else [])],
        **({"annotations_creators": ["machine-generated"]} if manifest.is_generated else {}),
        "size_categories": [get_size_category(sum(split.rows for split in splits.values()))],
        "configs": build_card_configs({name: split.files for name, split in splits.items()}, manifest.content_digest),
        "dataset_info": {
            "features": [_describe_feature(name, dtype) for name, dtype in manifest.features.items()],
            "splits": [
                {"name": name, "num_bytes": split.bytes, "num_examples": split.rows} for name, split in splits.items()
            ],
            "dataset_size": sum(split.bytes for split in splits.values()),
        },
    }


class MergedCard(NamedTuple):
    text: str
    notes: list[str]  # warnings about the user's edits


def _unpack_card(rendered_card: RenderedCard) -> tuple[dict[str, Any], str]:
    """Return the metadata and body of `rendered_card`. It is untrusted, so a malformed value counts as empty."""
    metadata, body = rendered_card.get("metadata"), rendered_card.get("body")
    return (metadata, body) if isinstance(metadata, dict) and isinstance(body, str) else ({}, "")


def merge_card(card: str, old_render: RenderedCard, new_render: RenderedCard) -> MergedCard:
    """Update `card` from `old_render` to `new_render`, preserving user edits. An empty `card` yields a new card."""
    (old_metadata, old_body), (new_metadata, new_body) = _unpack_card(old_render), _unpack_card(new_render)
    front_matter, body = split_card(card)
    body, edited = rewrite_sections(body, old_body, new_body)
    note = (
        f"{CARD_FILE} had edits inside marked sections ({format_names(edited)}). Those are written afresh, and each "
        "paragraph that you added or changed is kept beside them, with its figures as they were."
    )
    text = join_card(merge_front_matter(old_metadata, front_matter, new_metadata), body)
    return MergedCard(text, [note] if edited else [])


def render_card(template_name: str, metadata: dict[str, Any], /, **context: Any) -> RenderedCard:
    """Return a card with `metadata` as its front matter and `template_name`, rendered with `context`, as its body."""
    return {"metadata": metadata, "body": MARKDOWN_ENVIRONMENT.get_template(template_name).render(context)}


def render_dataset_card(
    manifest: DatasetManifest, report: DatasetReport, card: str, old_render: RenderedCard
) -> RenderedCard:
    """Render a dataset card. If the user changed the license in `card` since `old_render`, the body names that one."""
    card_license = parse_front_matter(split_card(card)[0]).get("license")
    is_user_license = isinstance(card_license, str) and card_license != _unpack_card(old_render)[0].get("license")
    tools_by_frequency = sorted(manifest.tools, key=lambda tool: (-report["tools"].get(tool, 0), tool))
    examples = select_sample_rows(report, min(MAX_CARD_EXAMPLES, 2 * len(manifest.tools)))
    return render_card(
        "card.md.jinja",
        build_card_metadata(manifest),
        manifest=manifest,
        report=report,
        license=card_license if is_user_license else manifest.license,
        roles=manifest.roles,
        widened_kinds=AUGMENTATION_DESCRIPTIONS,
        several_calls=sum(report["several_calls"].values()),
        paragraphs=[part for part in re.split(r"\n\s*\n", manifest.description or "") if part.strip()],
        tools=sorted(tools_by_frequency[:MAX_CARD_TOOLS]),
        examples=sorted(examples, key=lambda row: row["tool"]),
        weaknesses=format_warnings(find_quality_warnings(manifest, report), format_markdown_value),
        gaps=format_warnings(find_coverage_gaps(manifest, report), format_markdown_value),
        measures=describe_split,
        wording_share=format_split_overlap,
        held_out=lambda values: format_markdown_value([to_json(value) for value in values]),
        scored=next((name for name in ("test", "val") if name in manifest.splits), None),
        command=manifest.command and to_printable(manifest.command),
    )


def render_export_card(
    manifest: DatasetManifest,
    format: str,
    features: list[Any],
    shard_names: dict[str, str],
    digests: dict[str, str],
    sizes: Mapping[str, int],
    omitted_counts: Mapping[str, Mapping[str, int]],
) -> RenderedCard:
    """Render the card of a dataset export.

    `shard_names` maps splits to files, `digests` files to SHA-256, and `sizes` splits to their exported row counts.
    `omitted_counts` maps each reason for omitting rows to the row count of each split.
    """
    digest = hashlib.sha256(json.dumps(digests).encode()).hexdigest()
    metadata = {
        **build_attribution(manifest),
        "task_categories": ["token-classification", "text-classification"] if format == "bio" else ["text-generation"],
        "configs": build_card_configs({split: [name] for split, name in shard_names.items()}, digest),
        "dataset_info": {"features": features},
    }
    return render_card(
        "export.md.jinja", metadata, manifest=manifest, format=format, sizes=sizes, omitted_counts=omitted_counts
    )


def summarize_training_data(manifest: DatasetManifest) -> TrainingData:
    return TrainingData(
        rows=manifest.splits["train"].rows,
        widened=sum(manifest.widened.values()),
        synthetic=manifest.synthetic,
        personal_data=manifest.personal_data,
        license=manifest.license,
        language=build_attribution(manifest).get("language", []),
    )


def render_model_card(model_metadata: ModelMetadata) -> RenderedCard:
    """Render a model card. It declares no license, because the dataset's and the encoder's need not apply."""
    tools = {name: info.as_tool(name) for name, info in model_metadata.tools.items()}
    metadata = {
        "library_name": "commandset",
        "language": model_metadata.data and model_metadata.data.language,
        "base_model": model_metadata.base and HUB_ID_PATTERN.fullmatch(model_metadata.base) and model_metadata.base,
        "tags": ["commandset", "function-calling"],
    }
    return render_card(
        "model_card.md.jinja",
        {key: value for key, value in metadata.items() if value},
        record=model_metadata,
        score_text=formatting,
        tools=sorted(tools)[:MAX_CARD_TOOLS],
        roles={get_tool_role(name, tools) for name in tools},
    )


def read_validated_card(directory: Path) -> str:
    """Return the card in `directory`, if any. `train` calls this first, so that invalid YAML fails before training."""
    card = read_card(directory)
    try:
        parse_front_matter(split_card(card)[0])
    except InputError as error:
        raise error.with_location(directory / CARD_FILE, error.line) from None
    return card


def save_card_and_metadata(metadata: ModelMetadata, staging_directory: Path, previous_directory: Path) -> None:
    """Write the card and `metadata` to `staging_directory`, preserving user edits from `previous_directory`."""
    files = {path.name: compute_file_digest(path) for path in sorted(staging_directory.iterdir())}
    old_render, new_render = {}, render_model_card(metadata.model_copy(update={"files": files}))
    with suppress(InputError, FileNotFoundError):
        content = (previous_directory / MODEL_METADATA_FILE).read_bytes()
        old_render = parse_metadata(ModelMetadata, content, previous_directory).card
    card = merge_card(read_validated_card(previous_directory), old_render, new_render)
    write_text(staging_directory / CARD_FILE, card.text)
    files[CARD_FILE] = compute_file_digest(staging_directory / CARD_FILE)
    metadata.model_copy(update={"card": new_render, "files": files}).save_json(staging_directory)
