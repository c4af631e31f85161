"""Import Home Assistant sentence files into a draft spec: each intent becomes a tool, and each slot an argument."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import hassil
from hassil import Intents, merge_dict
from hassil.intents import Intent, IntentData

from commandset.errors import InputError, quote_value
from commandset.schema.json_values import KeyPath, canonicalize_value, describe_value
from commandset.spec.draft import SpecBuilder
from commandset.spec.hassil_templates import (
    RangeConverter,
    RangePredicate,
    TemplateConverter,
    TemplateFragment,
    UnsupportedTemplateError,
    ValueDomain,
    infer_argument_schema,
)
from commandset.spec.template_syntax import escape_template, find_bracket_error
from commandset.spec.yaml_document import YamlDocument

ConvertedSentence = tuple[TemplateFragment, dict[str, Any]]  # a template and its fixed arguments

MIN_ROW_LIMIT, ROWS_PER_SENTENCE = 200, 10
_SECTION_TYPES = {"intents": dict, "lists": dict, "expansion_rules": dict, "skip_words": list}
_FILE_KEYS = {*_SECTION_TYPES, "language", "settings"}
_BLOCK_KEYS = {"sentences", "slots", "lists", "expansion_rules", "requires_context", "excludes_context"}
_BLOCK_KEYS |= {"name_domains", "required_keywords", "settings"}  # The last two only affect hassil's speed.
_QUOTING_HINT = "Put words such as on, no and 7 in quotes."


def is_hassil_document(data: Any) -> bool:
    return isinstance(data, dict) and bool(data.keys() & _SECTION_TYPES.keys())


def _parse_intents(data: dict[str, Any]) -> Intents:
    intents = Intents.from_dict(data)
    strings: list[Any] = [*intents.intents, *intents.skip_words, intents.language]
    for block in (block for intent in intents.intents.values() for block in intent.data):
        strings += [*(sentence.text for sentence in block.sentences), *block.slots]
        mappings = block.slots, block.requires_context, block.excludes_context
        if not isinstance(block.sentence_texts, list) or not all(isinstance(mapping, dict) for mapping in mappings):
            raise TypeError("`sentences` is a list, and `slots` and the contexts are mappings")
    if not isinstance(intents.skip_words, list) or not all(isinstance(string, str) for string in strings):
        raise TypeError("a name or a skip word is not a string")
    return intents


def _list_items(value: Any) -> list[tuple[Any, Any]]:
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, list) else []


def _iter_document_fragments(data: dict[str, Any]) -> Iterator[tuple[KeyPath, Any, dict[str, Any]]]:
    """Yield the parts of `data` in post-order, each as its key path, its value and a document with only that part."""
    for key, section in data.items():
        for name, entry in _list_items(section) if _SECTION_TYPES.get(key) is dict else ():
            blocks = entry.get("data") if key == "intents" and isinstance(entry, dict) else None
            for block_index, block in _list_items(blocks):
                path = key, name, "data", block_index
                for index, text in _list_items(block.get("sentences")) if isinstance(block, dict) else ():
                    yield (*path, "sentences", index), text, {key: {"": {"data": [{"sentences": [text]}]}}}
                yield path, block, {key: {"": {"data": [block]}}}
            yield (key, name), entry, {key: {name: entry}}
        yield (key,), section, {key: section}


def _validate_hassil_document(document: YamlDocument) -> None:
    """Raise an error for each innermost part of `document` that hassil cannot parse."""
    for path, value, fragment in _iter_document_fragments(document.data):
        try:
            _parse_intents({"language": "en", "intents": {}} | fragment)
        except Exception as error:  # hassil does little validation, so invalid input can raise any exception.
            if document.find_error(*path):
                continue
            if isinstance(value, str) and (bracket_error := find_bracket_error(value)):
                problem = f"{quote_value(value)} {bracket_error}."
            elif isinstance(error, KeyError):
                problem = f"{describe_value(value)} lacks the key {error}. Add it."
            else:
                cause = str(error)[:100] or type(error).__name__
                problem = f"hassil cannot read {describe_value(value)} ({cause}). Correct it. {_QUOTING_HINT}"
            line_number = document.get_line_number(path) if document.line_numbers else None
            message = f"{'.'.join(map(str, path))}: {problem}"
            document.record_error(InputError(message, document.source, line_number), path)
    document.raise_errors()


def _load_intents(documents: Sequence[YamlDocument]) -> tuple[Intents, dict[str, Any]]:
    """Merge `documents` by key as Home Assistant does, and return both the parsed intents and the raw data."""
    source_by_language = {str(doc.data["language"]): doc.source for doc in documents if "language" in doc.data}
    if not source_by_language:
        raise InputError("the `language` key is missing. Add a line such as `language: en`.", documents[0].source)
    if len({code.lower().split("-")[0] for code in source_by_language}) > 1:
        languages = " and ".join(f"{quote_value(code)} in {source}" for code, source in source_by_language.items())
        raise InputError(f"a spec has one language, got {languages}. Write a spec for each.")
    merged: dict[str, Any] = {"intents": {}}
    try:
        for document in documents:
            merge_dict(merged, deepcopy(document.data))
        return _parse_intents(merged), merged
    except Exception as error:
        for document in documents:
            _validate_hassil_document(document)
        problem = f"hassil cannot merge these files ({str(error)[:100]}). Give each key the same type in every file."
        raise InputError(problem, ", ".join(document.source for document in documents)) from None


def _get_context_slot(key: str, condition: Any) -> str | None:
    """Return the slot into which `condition` copies the context value of `key`, if any."""
    slot = condition.get("slot") if isinstance(condition, Mapping) else None
    return slot if isinstance(slot, str) else key if slot else None


class _IntentImporter:
    def __init__(self, intents: Intents, builder: SpecBuilder, ranges: RangeConverter) -> None:
        self._intents, self._builder, self._ranges = intents, builder, ranges
        self._skip_phrases = [phrase.strip() for phrase in intents.skip_words if phrase.strip()]

    def _convert_sentences(self, block: IntentData, texts: Sequence[str]) -> Iterator[ConvertedSentence]:
        builder, conditions = self._builder, block.requires_context
        converter = TemplateConverter(self._intents, block, builder, self._ranges)
        for text in texts:
            try:
                fragment = converter.convert_expression(hassil.parse_sentence(text).expression)
            except UnsupportedTemplateError as error:
                builder.record_warning(f"sentences that {error.args[0]}", error.args[1])
                continue
            keys = {key for key, _ in fragment.context}
            slot_key = next((k for k in conditions if k in keys and _get_context_slot(k, conditions[k])), None)
            if slot_key is None:
                for key in sorted(conditions.keys() - keys, key=str):
                    builder.record_warning("conditions on external context, whose sentences are kept without it", key)
                fixed_args = {builder.sanitize_argument_name(k): canonicalize_value(v) for k, v in block.slots.items()}
                yield fragment, fixed_args
                continue
            # The context of a list value fills a slot, so each context value needs a separate sentence.
            slot = str(_get_context_slot(slot_key, conditions[slot_key]))
            for value in (value for (key, _), value in fragment.context.items() if key == slot_key):
                slots = {**block.slots, slot: value}
                narrowed_block = replace(block, requires_context=conditions | {slot_key: value}, slots=slots)
                yield from self._convert_sentences(narrowed_block, [text])

    def _build_skip_prefix(self, fragment: TemplateFragment) -> str:
        """Return a rule reference that adds a skip word to a quarter of the rows, if hassil would ignore it there."""
        is_unspaced = self._intents.settings.ignore_whitespace
        literals: Any = " ".join(fragment.literal_words) if is_unspaced else fragment.literal_words

        def contains_phrase(phrase: str) -> bool:
            return bool(phrase) and all(word in literals for word in phrase.lower().split())

        # hassil removes either all skip words or none, so a sentence that contains one cannot be given another.
        if not self._skip_phrases or fragment.can_start_with_wildcard or any(map(contains_phrase, self._skip_phrases)):
            return ""
        # The sentence must not complete a longer skip phrase either, as "to bed" would after "i'd like".
        prefixes = [
            prefix
            for prefix in self._skip_phrases
            if not any(
                contains_phrase(other[len(prefix) :]) for other in self._skip_phrases if other.startswith(prefix)
            )
        ]
        alternatives = "|".join(map(escape_template, dict.fromkeys(prefixes)))
        rule = f"[[{alternatives}]]" if is_unspaced else f"[[({alternatives}) ]]"
        name = self._builder.add_definition("rules", "skip", rule, "The skip words. They start a quarter of the rows.")
        return f"<{name}>"

    def convert_intent(self, intent: Intent) -> dict[str, Any]:
        converted = [pair for block in intent.data for pair in self._convert_sentences(block, block.sentence_texts)]
        domains_by_arg, sentences = defaultdict[str, list[ValueDomain]](list), list[Any]()
        for fragment, fixed_args in converted:
            for (arg, _), domain in fragment.value_domains.items():
                domains_by_arg[arg].append(domain)
            fixed_args = {arg: value for arg, value in fixed_args.items() if arg not in fragment.required_slots}
            for arg, value in fixed_args.items():
                domains_by_arg[arg].append(ValueDomain([value], is_complete=True))
            text = self._build_skip_prefix(fragment) + fragment.text.strip()
            sentences.append({"text": text, "args": fixed_args} if fixed_args else text)
        args = {arg: infer_argument_schema(dict.fromkeys(domains)) for arg, domains in domains_by_arg.items()}
        for arg, schema in args.items():
            if not all(arg in fragment.required_slots or arg in fixed_args for fragment, fixed_args in converted):
                schema["optional"] = True
        sentences = list({repr(sentence): sentence for sentence in sentences}.values())
        rows = {"at_most": max(MIN_ROW_LIMIT, ROWS_PER_SENTENCE * len(sentences))}
        return ({"args": args} if args else {}) | {"sentences": sentences, "rows": rows}


def import_hassil_intents(builder: SpecBuilder, documents: Sequence[YamlDocument], can_spell: RangePredicate) -> None:
    """Add the intents in `documents` to `builder`. A range keeps its number words only if `can_spell` accepts it."""
    intents, merged = _load_intents(documents)
    builder.language = intents.language
    importer = _IntentImporter(intents, builder, RangeConverter(builder, can_spell))
    for name, intent in intents.intents.items():
        if (tool := importer.convert_intent(intent))["sentences"]:
            builder.sections["tools"][name] = tool
        else:
            builder.record_warning("intents that have no sentence left", name)
    blocks = [block for intent in merged["intents"].values() for block in intent["data"]]
    for section, known_keys in ((merged, _FILE_KEYS), *((block, _BLOCK_KEYS) for block in blocks)):
        for key in (key for key in section if key not in known_keys):
            builder.record_warning("keys that affect neither a command's text nor its call", str(key))
    if placeholders := [path[1] for path, comment in builder.comments.items() if comment.startswith("PLACEHOLDER")]:
        builder.todo_items.append(
            "Fill in the lists marked PLACEHOLDER with the names in your home, which no sentence file has: "
            f"{', '.join(sorted(map(str, placeholders)))}. Or define the lists `name`, `area` and `floor` in one "
            "more file, and import again."
        )
        builder.limitations.append("The names of devices, areas and floors are placeholders.")
