"""Convert the templates, lists and ranges of a Home Assistant sentence block to spec syntax.

A spec has no context conditions or local names, so each filtered variant of a list or rule is defined separately.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

import hassil
from hassil.intents import IntentData, TextSlotValue
from hassil.util import check_excluded_context, check_required_context, remove_punctuation

from commandset.limits import MAX_NESTING
from commandset.schema.definitions import get_json_type, merge_types
from commandset.schema.json_values import canonicalize_value, to_json
from commandset.spec.draft import SpecBuilder, build_value_list, format_slot
from commandset.spec.template_syntax import DISCARD_SLOT, escape_template

RangePredicate = Callable[[dict[str, Any], str], bool]  # takes a range's list definition and a language code

HOME_ASSISTANT_LISTS = ("name", "area", "floor")
_MAX_ENUM_SIZE = 100
_FRACTION_STEPS = {"halves": Decimal("0.5"), "tenths": Decimal("0.1")}


class UnsupportedTemplateError(Exception):
    """A template cannot be converted. `args` holds the reason and the offending reference."""


@dataclass(frozen=True, eq=False)
class ValueDomain:
    """The values that a list or a fixed slot can give an argument. Sentence files do not declare types."""

    values: list[Any] = field(default_factory=lambda: ["any text"])
    is_complete: bool = False  # If false, `values` are only examples, which include the endpoints of a range.


@dataclass(frozen=True)
class TemplateFragment:
    text: str = ""
    value_domains: Mapping[tuple[str, str], ValueDomain] = field(default_factory=dict)  # by argument and list
    required_slots: frozenset[str] = frozenset()  # the arguments that every expansion fills
    literal_words: frozenset[str] = frozenset()  # in lower case
    context: Mapping[tuple[str, str], Any] = field(default_factory=dict)  # of its list values, by key and `repr`
    can_be_empty: bool = True
    can_start_with_wildcard: bool = False


def infer_argument_schema(domains: Iterable[ValueDomain]) -> dict[str, Any]:
    domains = list(domains)
    values = list({to_json(value): value for domain in domains for value in domain.values}.values())
    schema: dict[str, Any] = {"type": merge_types(map(get_json_type, values))}
    if all(domain.is_complete for domain in domains):
        return schema | ({"enum": values} if len(values) <= _MAX_ENUM_SIZE else {})
    is_numeric = schema["type"] in ("integer", "number")
    return schema | ({"minimum": min(values), "maximum": max(values)} if is_numeric else {})


class RangeConverter:
    """Adds each distinct range to `builder` once, with number words only if `can_spell` accepts it."""

    def __init__(self, builder: SpecBuilder, can_spell: RangePredicate) -> None:
        self._builder, self._can_spell = builder, can_spell
        self._cache: dict[str, tuple[str, ValueDomain]] = {}

    def add_range(self, name: str, slot_list: hassil.RangeSlotList) -> tuple[str, ValueDomain]:
        if repr(slot_list) not in self._cache:
            self._cache[repr(slot_list)] = self._convert_range(name, slot_list)
        return self._cache[repr(slot_list)]

    def _convert_range(self, name: str, slot_list: hassil.RangeSlotList) -> tuple[str, ValueDomain]:
        start, end, step = Decimal(slot_list.start), Decimal(slot_list.stop), Decimal(slot_list.step)
        if slot_list.fraction_type and step == 1:
            step = _FRACTION_STEPS[slot_list.fraction_type.value]
            end += 1 - step
        elif slot_list.fraction_type:
            self._builder.record_warning("fractions of ranges that have a step", name)
        factor = Decimal(str(1 if slot_list.multiplier is None else slot_list.multiplier))
        definition = {"range": canonicalize_value([start, end])}
        definition |= {key: canonicalize_value(n) for key, n in (("step", step), ("multiplier", factor)) if n != 1}
        if slot_list.words:
            with_words, language = definition | {"words": True if slot_list.digits else "only"}, self._builder.language
            if slot_list.words_language in (None, language) and self._can_spell(with_words, language):
                definition = with_words
            else:
                self._builder.record_warning("number words of ranges, which are rendered in digits only", name)
        examples = [canonicalize_value(number * factor) for number in (start, min(start + step, end), end)]
        return self._builder.add_definition("lists", name, definition), ValueDomain(examples)


def _add_placeholder_list(builder: SpecBuilder, name: str, domain: str | None) -> str:
    """Add a list of placeholder names. Each device `domain` has its own, since a sentence may apply to only one."""
    noun = domain.replace("_", " ") if domain else "device" if name == "name" else name
    comment = f"PLACEHOLDER: the {'devices of this domain' if domain else f'{noun}s'} in your home."
    values = [f"example {noun}", f"sample {noun}"]
    return builder.add_definition("lists", f"{name}_{domain}" if domain else name, {"values": values}, comment)


def _merge_fragments(text: str, fragments: list[TemplateFragment], *, is_choice: bool = False) -> TemplateFragment:
    required_slots = [fragment.required_slots for fragment in fragments]
    return TemplateFragment(
        text,
        {key: domain for fragment in fragments for key, domain in fragment.value_domains.items()},
        frozenset.intersection(*required_slots) if is_choice else frozenset().union(*required_slots),
        frozenset().union(*(fragment.literal_words for fragment in fragments)),
        {key: value for fragment in fragments for key, value in fragment.context.items()},
        (any if is_choice else all)(fragment.can_be_empty for fragment in fragments),
        any(fragment.can_start_with_wildcard for fragment in fragments),
    )


def _build_choice(fragments: list[TemplateFragment]) -> TemplateFragment:
    texts = list(dict.fromkeys(fragment.text for fragment in fragments if fragment.text))
    is_optional = texts and not all(fragment.text for fragment in fragments)
    brackets = "[{}]" if is_optional else "({})" if len(texts) > 1 else "{}"
    return _merge_fragments(brackets.format("|".join(texts)), fragments, is_choice=True)


def _build_sequence(fragments: list[TemplateFragment]) -> TemplateFragment:
    first_nonempty = next((i for i, fragment in enumerate(fragments) if not fragment.can_be_empty), len(fragments))
    # Unless they are escaped, a spec rejects ~[, @[ and %[ as Chatito syntax.
    text = re.sub(r"(?<!\\)[~@%](?=\[)", r"\\\g<0>", "".join(fragment.text for fragment in fragments))
    has_leading_wildcard = any(fragment.can_start_with_wildcard for fragment in fragments[: first_nonempty + 1])
    return replace(_merge_fragments(text, fragments), can_start_with_wildcard=has_leading_wildcard)


class TemplateConverter:
    """Converts templates with the lists, rules and context conditions that are in scope for `block`."""

    def __init__(
        self, intents: hassil.Intents, block: IntentData, builder: SpecBuilder, ranges: RangeConverter
    ) -> None:
        self._block, self._builder, self._ranges = block, builder, ranges
        self._rules = intents.expansion_rules | block.expansion_rules
        self._lists = intents.slot_lists | block.slot_lists
        self._conditions = dict(block.requires_context)
        if domains := block.name_domains:
            self._conditions.setdefault("domain", sorted(domains))
        self._cache: dict[str, TemplateFragment | UnsupportedTemplateError] = {}
        self._reference_stack: list[str] = []

    def convert_expression(self, expression: hassil.Expression) -> TemplateFragment:
        if isinstance(expression, hassil.TextChunk):
            text = expression.original_text
            words = frozenset(text.lower().split())
            return TemplateFragment(escape_template(text), literal_words=words, can_be_empty=not text.strip())
        if isinstance(expression, hassil.RuleReference):
            return self._resolve_reference(
                f"<{expression.rule_name}>", lambda: self._convert_rule(expression.rule_name)
            )
        if isinstance(expression, hassil.ListReference):
            key = f"{{{expression.list_name}:{'@' * expression.is_capture}{expression.slot_name}}}"
            return self._resolve_reference(key, lambda: self._convert_slot(expression))
        assert isinstance(expression, hassil.Group)
        if isinstance(expression, hassil.Alternative):
            return self._convert_alternatives(expression.items)
        fragments = list(map(self.convert_expression, expression.items))
        if not isinstance(expression, hassil.Permutation):
            return _build_sequence(fragments)
        texts = [fragment.text.strip() for fragment in fragments if fragment.text.strip()]
        return _merge_fragments(f"({';'.join(texts)})" if len(texts) > 1 else f" {''.join(texts)} ", fragments)

    def _convert_alternatives(self, items: list[hassil.Expression]) -> TemplateFragment:
        fragments, errors = [], []
        for item in items:
            try:
                fragments.append(self.convert_expression(item))
            except UnsupportedTemplateError as error:
                errors.append(error)
        if not fragments:
            raise errors[0]
        for cause in errors:
            self._builder.record_warning(f"alternatives that {cause.args[0]}", cause.args[1])
        return _build_choice(fragments)

    def _resolve_reference(self, key: str, convert: Callable[[], TemplateFragment]) -> TemplateFragment:
        """Call `convert` once per `key`, caching its result or its error."""
        if key in self._reference_stack or len(self._reference_stack) > MAX_NESTING:
            raise UnsupportedTemplateError("use a rule or list that includes itself, or is nested too deep", key)
        if key not in self._cache:
            self._reference_stack.append(key)
            try:
                self._cache[key] = convert()
            except UnsupportedTemplateError as error:
                self._cache[key] = error
            self._reference_stack.pop()
        if isinstance(result := self._cache[key], UnsupportedTemplateError):
            raise result.with_traceback(None)
        return result

    def _convert_rule(self, name: str) -> TemplateFragment:
        if name in self._rules:
            body = self.convert_expression(self._rules[name].expression)
        elif name in HOME_ASSISTANT_LISTS:  # Custom sentences rely on Home Assistant's built-in rules of these names.
            category = "undefined rules, which now expand to the list of the same name"
            self._builder.record_warning(category, f"<{name}>", deduplicate=True)
            body = self.convert_expression(hassil.ListReference(name))
        else:
            raise UnsupportedTemplateError("use a rule that no file defines", f"<{name}>")
        if not body.text.strip():
            return body
        # A spec strips each template, so leading and trailing spaces must stay outside the rule.
        prefix, suffix = " " * body.text.startswith(" "), " " * body.text.endswith(" ")
        return replace(body, text=f"{prefix}<{self._builder.add_definition('rules', name, body.text.strip())}>{suffix}")

    def _convert_slot(self, reference: hassil.ListReference) -> TemplateFragment:
        name, slot_list = reference.list_name, self._lists.get(reference.list_name)
        if slot_list is None and (inline_range := reference.get_inline_range()):
            start, end, step = inline_range
            name, slot_list = f"from_{start}_to_{end}", hassil.RangeSlotList(name, start, end, step)
            if start > end or not step:
                raise UnsupportedTemplateError("use an empty range", name)
        is_wildcard = isinstance(slot_list, hassil.WildcardSlotList)
        fragment = TemplateFragment(can_be_empty=False, can_start_with_wildcard=is_wildcard)
        if isinstance(slot_list, hassil.TextSlotList):
            list_name, value_domain, fragment = self._convert_text_list(name, slot_list.values)
            lists = {list_name: value_domain}
        elif isinstance(slot_list, hassil.RangeSlotList):
            lists = dict([self._ranges.add_range(name, slot_list)])
        elif slot_list:
            lists = {self._builder.add_definition("lists", name, {"wildcard": True}): ValueDomain()}
        elif name in HOME_ASSISTANT_LISTS:
            domains = self._get_device_domains() if name == "name" else [None]
            lists = {_add_placeholder_list(self._builder, name, domain): ValueDomain() for domain in domains}
            fragment = replace(fragment, context={("domain", repr(domain)): domain for domain in domains if domain})
        else:
            raise UnsupportedTemplateError("use a list that no file defines", f"{{{name}}}")
        arg = DISCARD_SLOT if reference.is_capture else self._builder.sanitize_argument_name(reference.slot_name)
        text = _build_choice([TemplateFragment(format_slot(list_name, arg)) for list_name in lists]).text
        if len(lists) > 1:
            text = f"<{self._builder.add_definition('rules', f'{next(iter(lists))}_or_other', text)}>"
        if reference.is_capture:
            return replace(fragment, text=text)
        value_domains = {(arg, list_name): value_domain for list_name, value_domain in lists.items()}
        return replace(fragment, text=text, value_domains=value_domains, required_slots=frozenset([arg]))

    def _get_device_domains(self) -> list[Any]:
        condition = self._conditions.get("domain")
        condition = condition.get("value") if isinstance(condition, Mapping) else condition
        domains = [str(domain) for domain in (condition if isinstance(condition, list) else [condition]) if domain]
        return domains or [None]

    def _convert_text_list(self, name: str, values: list[TextSlotValue]) -> tuple[str, ValueDomain, TemplateFragment]:
        # A context key that no value has, such as the user's area, is supplied by the application at run time.
        keys = {key for value in values for key in value.context or ()}
        conditions = {key: condition for key, condition in self._conditions.items() if key in keys}
        matching_values = [
            value
            for value in values
            if check_required_context(conditions, value.context)
            and check_excluded_context(self._block.excludes_context, value.context)
        ]
        pairs, fragments, unmapped_entries = [], [], []
        for value in matching_values:
            fragment, output = self.convert_expression(value.text_in), canonicalize_value(value.value_out)
            if fragment.value_domains or fragment.can_be_empty:
                category = "list values that contain another list, or can be empty"
                self._builder.record_warning(category, fragment.text, deduplicate=True)
                continue
            # hassil strips the punctuation from a literal value such as "Mr. Coffee", so restore it from `output`.
            is_literal = isinstance(output, str) and escape_template(remove_punctuation(output)) == fragment.text
            template = escape_template(output) if is_literal else fragment.text.strip()
            pairs += [] if output is None else [(template, output)]
            unmapped_entries += [{"in": template}] if output is None else []
            context = {(key, repr(item)): item for key, item in (value.context or {}).items()}
            fragments.append(replace(fragment, context=context))
        if not fragments:
            raise UnsupportedTemplateError("use a list with no value that matches their context", f"{{{name}}}")
        entries = [{"in": template, "out": output} for template, output in pairs] + unmapped_entries
        is_complete = not unmapped_entries and name not in HOME_ASSISTANT_LISTS  # Users add devices later.
        value_domain = ValueDomain([output for _, output in pairs] + ["any text"] * bool(unmapped_entries), is_complete)
        if len(matching_values) < len(values):
            suffix = next(iter(conditions.values()), "narrowed")
            name = f"{name}_{suffix[0] if isinstance(suffix, list) and suffix else suffix}"
        definition = {"values": entries} if unmapped_entries else build_value_list(pairs)
        name = self._builder.add_definition("lists", name, definition)
        return name, value_domain, _merge_fragments("", fragments, is_choice=True)
