"""Write a new spec: the starter spec, or a validated draft imported from tool definitions or sentence files."""

import json
import os
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from commandset.errors import InputError, quote_value
from commandset.files.options import ReadOptions
from commandset.files.reading import read_inline_tools
from commandset.generation.generator import SpecRowGenerator
from commandset.generation.value_nodes import build_range_node
from commandset.limits import MAX_SPEC_BYTES
from commandset.schema.definitions import merge_tools, parse_tool_definitions
from commandset.schema.tool import Tool
from commandset.spec.draft import YAML_LINE_WIDTH, SpecBuilder, iter_yaml_lines
from commandset.spec.from_hassil import import_hassil_intents, is_hassil_document
from commandset.spec.from_json_schema import import_tool_schemas
from commandset.spec.loader import BUILTIN_SPEC_DIRECTORY, SPEC_SUFFIXES, parse_spec_lenient
from commandset.spec.models import ListSpec
from commandset.spec.yaml_document import YamlDocument, parse_yaml_document, read_text
from commandset.storage.atomic_write import create_file_atomically

SourcePaths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_SOURCES_HINT = "`init` takes tool definitions, rows with a `tools` column, or Home Assistant sentences."
_DEFINITION_KEYS = {"name", "title", "function", "functionDeclarations", "function_declarations"}
_SPEC_HEADER = [
    "# A commandset spec. Preview it with `commandset show FILE`, build with `commandset build FILE -o DIR`.",
    "# Sentences use:  (a|b) one of   [optional]   <rule>   {list}   {list:argument}   (a;b) any order",
]
_KEY_COMMENTS = {
    ("widen",): "augment the training split",
    ("on_conflict",): "a text with two possible calls is dropped, and listed in the report",
    ("limitations",): "for the card. Remove each when it is no longer true.",
}


def _expand_paths(sources: Iterable[str | os.PathLike[str]]) -> Iterator[Path]:
    for path in map(Path, sources):
        if not path.exists():
            raise InputError("there is no such file.", path)
        files = sorted(file for file in path.rglob("*") if file.suffix.lower() in (*SPEC_SUFFIXES, ".json"))
        if path.is_dir() and not files:
            raise InputError("this directory has no .yaml or .json file. Pass the files individually.", path)
        yield from files or [path]


def _read_yaml_document(path: Path) -> YamlDocument:
    text = read_text(path, str(path), MAX_SPEC_BYTES, "a YAML file", "Split it into several.")
    # The spec parser provides line numbers and enforces the limits. PyYAML types the values, as it does for hassil.
    line_numbers = parse_yaml_document(text, str(path)).line_numbers
    try:
        return YamlDocument(str(path), yaml.load(text, Loader=yaml.CSafeLoader), line_numbers)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"a value cannot be read ({str(error)[:100]}). Put it in quotes.", path) from None


def _read_json_document(path: Path) -> YamlDocument | None:
    """Parse `path`, or return None to leave it to the row readers, which also report invalid JSON."""
    if path.suffix.lower() != ".json" or path.stat().st_size > MAX_SPEC_BYTES:
        return None
    try:
        data = json.loads(path.read_bytes())
    except ValueError, RecursionError:
        return None
    first_item = data[0] if isinstance(data, list) and data else None
    has_rows = isinstance(first_item, dict) and ("tools" in first_item or not first_item.keys() & _DEFINITION_KEYS)
    return None if has_rows else YamlDocument(str(path), data)


def _parse_tool_definitions(document: YamlDocument) -> dict[str, Tool]:
    try:
        return parse_tool_definitions(document.data)
    except InputError as error:
        raise error.with_location(document.source) from None


def _read_sources(sources: list[Any], **read_options: Any) -> tuple[list[YamlDocument], dict[str, Tool]]:
    """Return the Home Assistant sentence files among `sources`, and the tools that the other files define."""
    hassil_documents, tools = list[YamlDocument](), dict[str, Tool]()
    for path in dict.fromkeys(_expand_paths(sources)):
        document = _read_yaml_document(path) if path.suffix.lower() in SPEC_SUFFIXES else _read_json_document(path)
        if document and is_hassil_document(document.data):
            hassil_documents.append(document)
            continue
        if document and isinstance(document.data, dict) and document.data.keys() & {"nlu", "rasa_nlu_data"}:
            raise InputError(f"this file has Rasa training data. Pass it to `commandset build`. {_SOURCES_HINT}", path)
        new_tools = (
            _parse_tool_definitions(document) if document else read_inline_tools(path, ReadOptions(**read_options))
        )
        if not new_tools:
            raise InputError(f"this file defines no tool. {_SOURCES_HINT} Pass other rows to `commandset build`.", path)
        tools |= {name: merge_tools(tools.get(name, tool), tool) for name, tool in new_tools.items()}
    return hassil_documents, tools


def _can_spell_range(definition: dict[str, Any], language: str) -> bool:
    try:
        build_range_node(ListSpec.model_validate(definition), language)
    except InputError, ValueError:
        return False
    return True


def _format_notes(builder: SpecBuilder) -> list[str]:
    lines = []
    for title, notes in (("To do:", builder.todo_items), ("Not carried over:", builder.warnings)):
        lines += [title] * bool(notes)
        for note in notes:
            lines += textwrap.wrap(note, YAML_LINE_WIDTH - 2, initial_indent="  - ", subsequent_indent="    ")
    return lines


def _render_spec(builder: SpecBuilder, name: str) -> str:
    sections = dict(builder.sections)
    # The lists with a comment come first, since the user must edit them.
    commented_lists = {key: value for key, value in sections["lists"].items() if ("lists", key) in builder.comments}
    sections["lists"] = dict(sorted(commented_lists.items())) | sections["lists"]
    data = {"name": name, "language": builder.language, "widen": True, "on_conflict": "drop"}
    data |= {key: value for key, value in ({"limitations": builder.limitations} | sections).items() if value}
    notes = [f"# {line}" for line in _format_notes(builder)]
    body = iter_yaml_lines(data, _KEY_COMMENTS | builder.comments)
    return "\n".join([*_SPEC_HEADER, *["#"] * bool(notes), *notes, "", *body, ""])


def _drop_invalid_entries(builder: SpecBuilder, spec_text: str) -> bool:
    """Remove from `builder` the entries that a build of `spec_text` would reject, and return whether there were any."""
    if len(spec_text.encode()) > MAX_SPEC_BYTES:
        raise InputError(f"the spec would exceed the limit of {MAX_SPEC_BYTES:,} bytes. Import fewer tools.")
    try:
        document = parse_yaml_document(spec_text, "")
    except InputError as error:
        raise InputError(f"these files produce an invalid spec: {error.problem}") from None
    document.max_errors = sys.maxsize
    with suppress(InputError):
        SpecRowGenerator(parse_spec_lenient(document), 0)
    # Remove sentences in descending order, so that the remaining indices stay valid.
    for path in sorted(document.errors_by_path, key=lambda path: [str(key).zfill(9) for key in path], reverse=True):
        section, name, *subpath = (*path, "")
        reason = re.sub(r"^(['\"]).*?(\1|\.\.\.) ", "it ", document.errors_by_path[path].problem).split(". ")[0]
        if name not in builder.sections.get(str(section), ()):
            continue
        if section == "tools" and subpath[0] == "sentences" and len(path) == 4:
            sentence = builder.sections["tools"][str(name)]["sentences"].pop(subpath[1])
            text = sentence["text"] if isinstance(sentence, dict) else sentence
            builder.record_warning(f"sentences that a build would reject ({reason})", text)
        else:
            del builder.sections[str(section)][str(name)]
            builder.record_warning(f"{section} that a build would reject ({reason})", str(name))
    return bool(document.errors_by_path)


def _import_spec(name: str, sources: list[Any], **read_options: Any) -> tuple[str, list[str]]:
    (hassil_documents, tools), builder = _read_sources(sources, **read_options), SpecBuilder()
    if hassil_documents:
        import_hassil_intents(builder, hassil_documents, _can_spell_range)
    import_tool_schemas(builder, tools)
    spec_text = _render_spec(builder, name)
    if _drop_invalid_entries(builder, spec_text):
        spec_text = _render_spec(builder, name)
    if not any(tool.get("sentences") for tool in builder.sections["tools"].values()):
        causes = f" Skipped: {'; '.join(builder.warnings)}." if builder.warnings else ""
        problem = f"no sentence can be imported.{causes} Add the files that define what is missing."
        raise InputError(problem, ", ".join(map(str, sources)))
    return spec_text, _format_notes(builder)


def write_spec(path: Path, sources: SourcePaths = (), **read_options: Any) -> list[str]:
    """Write a spec to `path`, and return the lines that list what to edit and what was not imported from `sources`."""
    if path.suffix.lower() not in SPEC_SUFFIXES:
        raise InputError(f"a spec's file name must end in .yaml. Try {quote_value(path.name + '.yaml')}.", path)
    source_paths = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    with create_file_atomically(path, "this file already exists. Choose another path.") as temporary_path:
        starter = (BUILTIN_SPEC_DIRECTORY / "starter.yaml").read_text(encoding="utf-8")
        spec_text, notes = _import_spec(path.stem, source_paths, **read_options) if source_paths else (starter, [])
        temporary_path.write_bytes(spec_text.encode())
    return notes


def init(path: str | os.PathLike[str] = "commands.yaml", *, sources: SourcePaths = (), **read_options: Any) -> Path:
    """Write a commented spec that builds without edits.

    Args:
        path: The file to create. It must end in `.yaml` or `.yml`, and must not exist.
        sources: One or more paths of tool definitions, data files with a `tools` column, or Home Assistant sentence
            files. A directory stands for its YAML and JSON files. If empty, the starter spec is written.
        **read_options: Fields of `ReadOptions`, applied to the data files in `sources`.

    Returns:
        `path` as a `Path`.

    Raises:
        InputError: If `path` exists or has another suffix, a source is invalid, or no sentence can be imported.
    """
    write_spec(Path(path), sources, **read_options)
    return Path(path)
