"""Compile a spec's templates, rules and lists into grammar nodes, and validate them against the tool schemas."""

import re
from collections import ChainMap
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from itertools import groupby, permutations
from typing import TYPE_CHECKING, Any

import numpy as np

from commandset.errors import InputError, quote_value, suggest_name
from commandset.generation.grammar import (
    ChoiceNode,
    GrammarNode,
    LiteralNode,
    MixedListNode,
    RenderContext,
    SequenceNode,
    get_index_dtype,
    get_structure_key,
    is_single_literal,
)
from commandset.generation.value_nodes import (
    ConstantValueNode,
    SlotNode,
    TextValueNode,
    ValueListNode,
    build_range_node,
    serialize_argument,
)
from commandset.limits import MAX_NESTING, MAX_PERMUTED_PARTS, MAX_ROW_CHARACTERS, MAX_TEMPLATE_PARTS
from commandset.schema.json_values import KeyPath
from commandset.schema.tool import Tool, get_tool_role
from commandset.spec.loader import DatasetSpec
from commandset.spec.template_syntax import DISCARD_SLOT, parse_template
from commandset.spec.value_lists import TEXT_AS_VALUE, ValueList
from commandset.utils.normalization import UNSPACED_PATTERN

if TYPE_CHECKING:
    import hassil  # Imported lazily: it is slow to import, and a build from files alone does not need it.

_PLACEHOLDER_PATTERN = re.compile(r"\{\s*([^{}:]+?)\s*(?::[^{}]*)?\}")
_UNSPACED_LANGUAGES = ("zh", "yue", "ja", "th", "lo", "km", "my")
_MAX_EXPANSIONS = 10**300
_NESTING_MESSAGE = f"rules, lists and brackets are nested deeper than {MAX_NESTING} levels. Flatten them."


def _enforce_limits(node: GrammarNode) -> GrammarNode:
    if node.depth > 4 * MAX_NESTING:  # Each nesting level, a rule or a bracket, adds a few nodes.
        raise InputError(_NESTING_MESSAGE)
    if (
        node.node_count > MAX_TEMPLATE_PARTS
        or node.expansion_count > _MAX_EXPANSIONS
        or node.max_length > MAX_ROW_CHARACTERS
    ):
        raise InputError(
            f"with its rules expanded, this template is past the limit of {MAX_TEMPLATE_PARTS:,} parts, "
            f"{MAX_ROW_CHARACTERS:,} characters or 10^300 sentences. Split it into simpler ones."
        )
    return node


def _build_sequence(items: list[GrammarNode]) -> GrammarNode:
    if len(items) == 1:
        return _enforce_limits(items[0])
    merged: list[GrammarNode] = []
    for is_literal, run in groupby(items, is_single_literal):
        nodes: list[Any] = list(run)
        merged += [LiteralNode(["".join(node.texts[0] for node in nodes)])] if is_literal and len(nodes) > 1 else nodes
    return _enforce_limits(SequenceNode(merged) if len(merged) > 1 else merged[0] if merged else LiteralNode([""]))


def _build_choice(branches: list[Any]) -> GrammarNode:
    if all(map(is_single_literal, branches)):
        return LiteralNode([branch.texts[0] for branch in branches])
    return _enforce_limits(ChoiceNode(branches)) if len(branches) > 1 else branches[0]


class TemplateCompiler:
    """Compiles each rule, list and bracketed group once, so that sentences share their nodes."""

    def __init__(self, spec: DatasetSpec) -> None:
        self.spec = spec
        # The literal words of templates, the entries of lists, and held-out values. Typos must not produce these.
        holdout_lists = (values for holdout in spec.model.holdout.values() for values in holdout.args.values())
        self.vocabulary: set[str] = {value for values in holdout_lists for value in values if isinstance(value, str)}
        self.validated_keys: set[Hashable] = set()  # one key per sentence structure that has passed validation
        self._slot_errors: dict[tuple[str, str, str], InputError | None] = {}  # by list, tool and argument
        self._definition_nodes: dict[KeyPath, GrammarNode] = {}
        self._literal_nodes: dict[str, GrammarNode] = {}
        self._group_nodes: dict[str, GrammarNode] = {}  # by source text, including the brackets
        self._definition_stack: list[KeyPath] = []

    def validate_rules_and_lists(self) -> None:
        """Compile every rule and list, so that errors are recorded for unused ones too."""
        for name in self.spec.model.rules:
            with self.spec.document.collect_errors(("rules", name)):
                self._compile_rule(name)
        for name in self.spec.model.lists:
            with self.spec.document.collect_errors(("lists", name)):
                self.compile_list(name)

    def validate_slot_values(self, slot: SlotNode, tool: Tool, path: KeyPath) -> None:
        """Validate the values of `slot` for `tool`. All sentences raise the same error, so it is reported once."""
        if (key := (slot.list_name, tool.name, slot.name)) not in self._slot_errors:
            self._slot_errors[key] = None
            try:
                slot.inner.validate_values(tool, slot.name)
            except InputError as error:
                self._slot_errors[key] = self.spec.document.create_error(error.problem, path)
        if slot_error := self._slot_errors[key]:
            raise slot_error.with_traceback(None)

    def compile_template(self, text: str, path: KeyPath) -> GrammarNode:
        with self.spec.document.attach_location(path):
            try:
                compilers = self._compile_literal, self._compile_group  # Literal and bracketed segments alternate.
                segments = enumerate(parse_template(text))
                return _build_sequence([compilers[index % 2](segment) for index, segment in segments if segment])
            except RecursionError:  # caused by deeply nested brackets in each rule of a long chain
                raise InputError(_NESTING_MESSAGE) from None

    def _compile_literal(self, text: str) -> GrammarNode:
        if text not in self._literal_nodes:
            self.vocabulary.update(text.split(" "))
            self._literal_nodes[text] = LiteralNode([text])
        return self._literal_nodes[text]

    def _compile_group(self, text: str) -> GrammarNode:
        if text not in self._group_nodes:
            import hassil

            self._group_nodes[text] = self._compile_expression(hassil.parse_sentence(text).expression)
        return self._group_nodes[text]

    def _compile_expression(self, expression: hassil.Expression) -> GrammarNode:
        import hassil

        if isinstance(expression, hassil.TextChunk):
            return self._compile_literal(expression.original_text)
        if isinstance(expression, hassil.RuleReference):
            return self._compile_rule(expression.rule_name.strip())
        if isinstance(expression, hassil.ListReference):
            return self._compile_slot(expression.list_name.strip(), expression.slot_name.strip())
        assert isinstance(expression, hassil.Group)
        if isinstance(expression, hassil.Permutation):
            return self._compile_permutation(expression.items)
        items = [self._compile_expression(item) for item in expression.items]
        return _build_choice(items) if isinstance(expression, hassil.Alternative) else _build_sequence(items)

    def _compile_permutation(self, parts: list[Any]) -> GrammarNode:
        if len(parts) > MAX_PERMUTED_PARTS:
            raise InputError(f"(a;b;c) may have at most {MAX_PERMUTED_PARTS} parts, got {len(parts)}. Merge some.")
        # hassil pads every part with spaces. Keep the padding only if the script separates words with spaces.
        unpadded = [[self._compile_expression(item) for item in part.items[1:-1]] for part in parts]
        space = LiteralNode([" " if self._is_spaced_script([item for items in unpadded for item in items]) else ""])
        padded = [_build_sequence([space, *items, space]) for items in unpadded]
        return _build_choice([_build_sequence(list(order)) for order in permutations(padded)])

    def _is_spaced_script(self, items: list[GrammarNode]) -> bool:
        if self.spec.model.language:
            return re.split("[-_]", self.spec.model.primary_language.lower())[0] not in _UNSPACED_LANGUAGES
        first_expansions = (
            item.render_batch(np.zeros(1, get_index_dtype(item.expansion_count)), RenderContext()).text[0].as_py()
            for item in items
        )
        return not any(map(UNSPACED_PATTERN.search, first_expansions))

    def _compile_definition(self, path: KeyPath, build_node: Callable[[], GrammarNode]) -> GrammarNode:
        """Return the cached node of the rule or list at `path`, calling `build_node` on first use."""
        stack = self._definition_stack
        if path in stack:
            cycle = " -> ".join(str(name) for _, name in [*stack[stack.index(path) :], path])
            raise InputError(f"{quote_value(path[1])} includes itself ({cycle}). Write out the repetitions instead.")
        if path not in self._definition_nodes:
            if len(stack) >= MAX_NESTING:
                raise InputError(_NESTING_MESSAGE)
            if not self.spec.document.find_error(*path):
                stack.append(path)
                try:
                    with self.spec.document.collect_errors(path):
                        self._definition_nodes[path] = build_node()
                finally:
                    stack.pop()
            if error := self.spec.document.find_error(*path):
                self._definition_nodes.pop(path, None)
                raise error.with_traceback(None)
        return self._definition_nodes[path]

    def _create_undefined_error(self, kind: str, name: str, known_names: Iterable[str]) -> InputError:
        """Return the error for an undefined `name`, or the earlier error for which its definition was dropped."""
        error = self.spec.document.find_error(f"{kind}s", name)
        return error or InputError(f"there is no {kind} {quote_value(name)}. {suggest_name(name, known_names)}")

    def _compile_rule(self, name: str) -> GrammarNode:
        rules, path = self.spec.model.rules, ("rules", name)
        if name not in rules:
            raise self._create_undefined_error("rule", name, rules)
        return self._compile_definition(path, lambda: self.compile_template(rules[name], path))

    def _compile_slot(self, list_name: str, name: str) -> GrammarNode:
        value_list = self.spec.lists.get_list(list_name)
        if not value_list:
            raise self._create_undefined_error("list", list_name, self.spec.model.lists)
        return SlotNode(self.compile_list(list_name), list_name, name, has_mapped_values=value_list.has_mapped_values)

    def compile_list(self, name: str) -> GrammarNode:
        value_list, path = self.spec.lists.get_list(name), ("lists", name)
        assert value_list
        list_spec, language = value_list.raw_spec, self.spec.model.primary_language
        if name not in self.spec.model.lists:  # An inline range such as {1..9} has no definition to attach errors to.
            return build_range_node(list_spec, language)
        if list_spec.range:
            return self._compile_definition(path, lambda: build_range_node(list_spec, language))
        compile_entries = self._compile_sentence_entries if list_spec.sentences else self._compile_value_entries
        return self._compile_definition(path, lambda: compile_entries(value_list, path))

    def _compile_sentence_entries(self, value_list: ValueList, path: KeyPath) -> GrammarNode:
        nodes = []
        for index, text in enumerate(value_list.raw_spec.sentences or []):
            with self.spec.document.collect_errors((*path, "sentences", index)):
                nodes.append(self.compile_template(text, (*path, "sentences", index)))
        if error := self.spec.document.find_error(*path):
            raise error
        return TextValueNode(_build_choice(nodes))

    def _compile_value_entries(self, value_list: ValueList, path: KeyPath) -> GrammarNode:
        literals, templates = [], list[GrammarNode]()
        for index, entry in enumerate(value_list.entries):
            if entry.value != entry.surface_form:
                _reject_placeholders(entry.value, self.spec.model.lists)
            if entry.is_template:
                with self.spec.document.collect_errors((*path, "values", index)):
                    node = self.compile_template(entry.surface_form, (*path, "values", index))
                    templates.append(
                        TextValueNode(node) if entry.value is TEXT_AS_VALUE else ConstantValueNode(node, entry.value)
                    )
            else:
                literals.append(entry)
        if error := self.spec.document.find_error(*path):
            raise error
        self.vocabulary.update(entry.surface_form for entry in literals)
        if not literals:
            return _build_choice(templates)
        list_node = ValueListNode([entry.surface_form for entry in literals], [entry.value for entry in literals])
        return _enforce_limits(MixedListNode(list_node, templates)) if templates else list_node


class CompiledSentence:
    """Sentence `index` of `tool`, compiled and validated. `global_index` is its index in the whole spec."""

    def __init__(self, compiler: TemplateCompiler, tool: Tool, index: int, global_index: int) -> None:
        self.tool, self.spec, self.document = tool, compiler.spec, compiler.spec.document
        self.global_index = global_index
        self.raw_spec = compiler.spec.model.tools[tool.name].sentences[index]
        self.key_path = ("tools", tool.name, "sentences", index)
        self.node = compiler.compile_template(self.raw_spec.text, self.key_path)
        if error := self.document.find_error(*self.key_path, "args"):
            raise error
        for arg in self.raw_spec.args.keys() - tool.args.keys() if self.raw_spec.args else ():
            if error := self.document.find_error("tools", tool.name, "args", arg):
                raise error
        if self.node.can_be_empty:
            raise InputError(f"{quote_value(self.raw_spec.text)} can be empty text. Take a word out of its brackets.")
        self.structure_key = get_structure_key(self.node)
        self.line_number = self.document.get_line_number(self.key_path)
        self._reject_placeholder_args(self.raw_spec.args)
        self.fixed_args = {arg: serialize_argument(value, tool, arg) for arg, value in self.raw_spec.args.items()}
        # The remaining checks ignore literal text, so they run once for all sentences with the same structure.
        validation_key = (tool.name, self.node.slots and self.structure_key, *self.fixed_args)
        if validation_key not in compiler.validated_keys:
            self._reject_placeholder_args(tool.defaults)
            self._validate_slots(compiler)
            compiler.validated_keys.add(validation_key)
        # This estimate omits list values, which are rarely longer than their surface forms.
        self.max_row_length = self.node.max_length + sum(map(len, self.fixed_args.values())) + len(str(tool.defaults))

    def _reject_placeholder_args(self, args: dict[str, Any]) -> None:
        if args:
            slots = {slot.name: slot for slot in self.node.slots}
            _reject_placeholders(args, ChainMap[str, Any](slots, self.spec.model.lists))

    def _validate_slots(self, compiler: TemplateCompiler) -> None:
        node, tool, template = self.node, self.tool, self.raw_spec.text
        for slot in node.slots:
            if slot.name in tool.args:
                compiler.validate_slot_values(slot, tool, self.key_path)
            elif slot.is_explicit and slot.name != DISCARD_SLOT and tool.args:
                problem = f"{quote_value(tool.name)} has no argument {quote_value(slot.name)}."
                raise InputError(f"{problem} {suggest_name(slot.name, tool.args)}")
        if not self.document.find_error("tools", tool.name, "args"):
            _validate_slot_bindings(node, tool, self.fixed_args)
        for arg in tool.args:
            if arg in node.duplicate_slots:
                raise InputError(
                    f"{quote_value(template)} gives {quote_value(arg)} two values. "
                    "Write {list:other} for another argument, or {list:_} to discard one."
                )
            if arg in tool.required and arg not in node.required_slots and arg not in self.fixed_args:
                raise tool.create_missing_argument_error(arg)


def _find_unbound_slots(node: GrammarNode, tool: Tool) -> list[SlotNode]:
    """Return the slots of `node` that fill no argument of `tool` and are not discarded with {list:_}."""
    return [slot for slot in node.slots if slot.name not in tool.args and slot.name != DISCARD_SLOT]


def _validate_slot_bindings(node: GrammarNode, tool: Tool, fixed_args: Container[str]) -> None:
    """Reject an unbound slot if `node` can leave an argument of `tool` unfilled, since it may be meant to fill it."""
    unfilled_args = [arg for arg in tool.args if arg not in fixed_args and arg not in node.required_slots]
    if not unfilled_args or not (slots := _find_unbound_slots(node, tool)):
        return
    name, arg = slots[0].list_name, unfilled_args[0] if len(unfilled_args) == 1 else "ARGUMENT"
    has_other_slot = any(slot.name == arg for slot in node.slots)
    raise InputError(
        f"{{{name}}} fills no argument of {quote_value(tool.name)}, and this sentence can leave "
        f"{', '.join(map(quote_value, unfilled_args))} unfilled. Write {{{name}:{arg}}}"
        f"{' in a separate sentence' if has_other_slot else ''}, with list values that are valid for that argument, "
        f"or {{{name}:_}} to discard the value."
    )


def _iter_strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, item in value.items():
            # YAML parses an unquoted {room} as a mapping from "room" to null.
            yield from [f"{{{key}}}"] if item is None else _iter_strings(item)
    elif isinstance(value, list):
        for item in value:
            yield from _iter_strings(item)


def _reject_placeholders(value: Any, names: Container[str]) -> None:
    """Reject a `value` that contains one of `names` in braces, since values are not interpolated."""
    for text in _iter_strings(value):
        for match in _PLACEHOLDER_PATTERN.finditer(text):
            if match[1] in names:
                raise InputError(
                    f"the value {quote_value(text)} would be the label verbatim: {match[0]} is expanded only "
                    "in a sentence's text. Remove the value, and write {list:argument} in the text."
                )


def describe_unbound_slot(sentences: list[CompiledSentence]) -> str | None:
    """Return a note on the first unbound slot in one tool's `sentences`, since it may be unintended."""
    if not sentences:
        return None
    tool, spec = sentences[0].tool, sentences[0].spec
    slot = next((slot for sentence in sentences for slot in _find_unbound_slots(sentence.node, tool)), None)
    if not slot or spec.is_builtin or get_tool_role(tool.name, spec.tools) == "none":
        return None
    name = slot.list_name
    return (
        f"{quote_value(tool.name)} has no argument {quote_value(slot.name)}, so {{{name}}} only varies its text. "
        f"If its value matters, declare one or write {{{name}:ARGUMENT}}. If not, write {{{name}:_}}."
    )
