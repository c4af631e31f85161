"""Property test of widened labels: `python tests/augmentation/fuzz_labels.py N [--start S]`.

Each seed gives a random spec, which is built with augmentation. An oracle that shares no code with the package then
derives each row's calls from its text. It relies on invented words, which have no synonyms: each sentence has a unique
*tag*, and each argument has a *marker* directly before or after its value (on both sides for free text).
"""

import argparse
import json
import math
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from itertools import pairwise, product
from pathlib import Path

import pyarrow.parquet as pq
import yaml

import commandset

# Any two differ by more than two edits, so one typo leaves a word identifiable.
STEMS = re.findall(r"\w+", "zorv quilb plimt frand yolb skemv vundr gromt jask throb wexl druzn klav snorp brulg")
INVENTED_WORDS = [stem + suffix for suffix in ("akix", "emou", "ydra") for stem in STEMS]
TOOL_NAMES = ["move_cart", "paint_wall", "fill_tray", "set_heater", "send_parcel"]
VERBS = ["move", "paint", "fill", "set", "send", "take", "turn", "bring", "put", "open"]
ARGUMENT_NAMES = ["source", "target", "count", "level", "speed", "color", "bay", "amount"]
PREPOSITIONS = ["", "", "to ", "from ", "with ", "at ", "and ", "for "]
MAPPED_WORDS = ["brisk", "gentle", "moderate"]
ENUM_VALUES = ["amber", "teal", "mauve", "ochre", "deep indigo"]
FREE_TEXT_VALUES = ["basil", "walnut", "sweet fennel", "saffron", "teal"]

UNITS = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen",
)
TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fourty": 40, "fifty": 50, "sixty": 60}
FILLER = re.compile(r"u+[mh]+|e+r+m*|[aeo]h+|h?m+|like|you|know|well|so|basically|actually|just")
# The words between two values, without fillers, where the second value replaces the first.
REPLACEMENT_CUE = re.compile(
    r"(?:(?:no|wait|sorry|oops|actually|but|i meant?|make (?:that|it)|or rather|(?:scratch|strike) that|correction"
    r"|my (?:mistake|bad)) ?)+"
)
# The same, where the first value stands.
REJECTION_CUE = re.compile(r"not|instead of|rather than")
TOKEN = re.compile(r"(?<![\w-])-\d+(?:\.\d+)?|\d+(?:\.\d+)?|[^\W\d_]+(?:'[^\W\d_]+)?")
UNDECIDABLE = object()


@dataclass
class Slot:
    """A list reference in a sentence. `argument` is None for a discarded value."""

    argument: str | None
    list_name: str
    marker: str
    marker_position: str  # "before", "after" or "around"
    end_marker: str | None = None


@dataclass
class Sentence:
    tool: str
    verb: str
    slots: dict[str, Slot]  # by marker
    implicit_arguments: dict  # defaults and fixed `args`


@dataclass
class FuzzCase:
    """A spec, and what the oracle knows about it."""

    spec: dict
    sentences: dict[str, Sentence]  # by tag
    holdout: tuple[str, str, int | str] | None  # argument, list name, value


@dataclass
class Token:
    value: str | int | float
    start: int
    end: int
    is_value: bool = False


@dataclass
class Verdict:
    errors: list[str] = field(default_factory=list)
    is_decided: bool = True


def generate_lists(rng):
    speeds = rng.choice([[0.8, 0.2, 0.5], [3, 1, 2]])
    return {
        "small": {"range": [0, rng.randint(3, 12)], "words": rng.choice([True, True, False, "only"])},
        "large": {"range": [rng.choice([-5, 0, 1]), rng.randint(15, 45)], "words": rng.random() < 0.7},
        "scaled": {"range": [0, rng.randint(4, 12)], "multiplier": rng.choice([2, 10, 60, -1]), "words": True},
        "pace": {"values": dict(zip(MAPPED_WORDS, speeds, strict=True))},
        "rotated_pace": {"values": dict(zip(MAPPED_WORDS, speeds[1:] + speeds[:1], strict=True))},
        "shade": list(ENUM_VALUES),
        "herb": list(FREE_TEXT_VALUES),
    }


def generate_argument(rng, kind, lists):
    """Return the JSON Schema of an argument, the lists that may fill it, and values for its default or `args`."""
    if kind == "mapped":
        return {"type": "number"}, ["pace", "rotated_pace"], list(lists["pace"]["values"].values())
    if kind == "enum":
        return {"type": "string", "enum": list(ENUM_VALUES)}, ["shade"], ENUM_VALUES[:2]
    if kind == "free_text":
        return {"type": "string"}, ["herb"], FREE_TEXT_VALUES[:2]
    if kind == "scaled":
        return {"type": "integer"}, rng.choice([["scaled"], ["scaled", "small"]]), [0, 1, 2]
    bounds = {"minimum": -5, "maximum": 60} if rng.random() < 0.4 else {}
    return {"type": "integer", **bounds}, [kind], [0, 1, 2, 3]


def format_slot(rng, slot):
    value = f"{{{slot.list_name}:{slot.argument or '_'}}}"
    if slot.argument and rng.random() < 0.12:
        discarded = f"{{{slot.list_name}:_}}"
        value = rng.choice([f"{discarded}, no, {value}", f"{value}, not {discarded}"])
    if slot.marker_position == "after":
        return f"{rng.choice(PREPOSITIONS[2:])}{value} {slot.marker}"
    return f"{rng.choice(PREPOSITIONS)}{slot.marker} {value} {slot.end_marker or ''}".strip()


def generate_tool(rng, tool_name, lists, unused_words):
    """Return a tool's entry in the spec, and its sentences by tag."""
    kinds = ["small", "small", "large", "scaled", "mapped", "enum", "free_text"]
    shared_kind = rng.choice(kinds)
    schemas, arguments = {}, {}
    for index, name in enumerate(rng.sample(ARGUMENT_NAMES, rng.randint(1, 3))):
        kind = shared_kind if rng.random() < 0.6 else rng.choice(kinds)
        schemas[name], list_names, constants = generate_argument(rng, kind, lists)
        if index and rng.random() < 0.5:
            schemas[name] |= {"default": rng.choice(constants)} if rng.random() < 0.7 else {"optional": True}
        position = "around" if kind == "free_text" else rng.choice(["before", "before", "after"])
        markers = unused_words.pop(), position, unused_words.pop() if position == "around" else None
        arguments[name] = list_names, constants, markers
    defaults = {name: schema["default"] for name, schema in schemas.items() if "default" in schema}
    discarded_marker = unused_words.pop()
    entries, sentences = [], {}
    for _ in range(rng.randint(1, 3)):
        slots, fixed_arguments, parts = [], {}, []
        for index, (name, (list_names, constants, markers)) in enumerate(arguments.items()):
            if index and rng.random() < 0.2:
                fixed_arguments[name] = rng.choice(constants)
                continue
            slots.append(Slot(name, rng.choice(list_names), *markers))
            part = format_slot(rng, slots[-1])
            is_optional = "default" in schemas[name] or "optional" in schemas[name]
            parts.append(f"[{part}]" if is_optional else part)
        if rng.random() < 0.25:
            list_name = slots[0].list_name if slots[0].marker_position != "around" else "shade"
            slots.append(Slot(None, list_name, discarded_marker, "before"))
            parts.append(format_slot(rng, slots[-1]))
        if rng.random() < 0.4:
            parts.append(f"near the {rng.choice(['dock 0', 'dock 2', 'dock three', 'amber door', 'brisk fan'])} area")
        rng.shuffle(parts)
        tag, verb = unused_words.pop(), rng.choice(VERBS)
        entry = {"text": f"{rng.choice(['', '[please] '])}{verb} [the] {tag} {' '.join(parts)}"}
        entries.append(entry | ({"args": fixed_arguments} if fixed_arguments else {}))
        sentences[tag] = Sentence(tool_name, verb, {slot.marker: slot for slot in slots}, defaults | fixed_arguments)
    return {"args": schemas, "sentences": entries, "rows": {"at_most": rng.randint(15, 45)}}, sentences


def generate_case(seed):
    rng = random.Random(seed)
    lists, unused_words = generate_lists(rng), rng.sample(INVENTED_WORDS, len(INVENTED_WORDS))
    tools, sentences = {}, {}
    for tool_name in rng.sample(TOOL_NAMES, rng.randint(1, 3)):
        tools[tool_name], tool_sentences = generate_tool(rng, tool_name, lists, unused_words)
        sentences |= tool_sentences
    slots = [slot for sentence in sentences.values() for slot in sentence.slots.values()]
    used_lists = {slot.list_name for slot in slots}
    spec = {
        "name": f"fuzz-{seed}",
        "language": "en",
        "seed": seed,
        "lists": {name: entries for name, entries in lists.items() if name in used_lists},
        "tools": tools,
        "widen": {"rows": 300} | ({"noise": 80} if rng.random() < 0.4 else {}),
    }
    if rng.random() < 0.6:
        spec["sequences"] = {"steps": [2, rng.randint(2, 3)]}
    if rng.random() < 0.5:
        spec["noise"] = {"typos": 0.2, "case": 0.3, "punctuation": 0.3}
    # No held-out value equals a default, a fixed argument or a literal.
    holdout_values = {"large": rng.randint(7, 15), "shade": "mauve", "herb": "saffron"}
    candidates = [slot for slot in slots if slot.argument and slot.list_name in holdout_values]
    holdout = None
    if candidates and rng.random() < 0.7:
        slot = rng.choice(candidates)
        holdout = slot.argument, slot.list_name, holdout_values[slot.list_name]
        spec["holdout"] = {"test_ood": {"args": {slot.argument: [holdout[2]]}, "optional": True}}
    return FuzzCase(spec, sentences, holdout)


def format_spec(case):
    return yaml.safe_dump(json.loads(json.dumps(case.spec)), sort_keys=False, default_flow_style=None, width=200)


def build_rows(case):
    """Build the spec, and return its Parquet rows, each with its `split`."""
    with tempfile.TemporaryDirectory() as directory:
        spec_path, output_directory = Path(directory, "spec.yaml"), Path(directory, "dataset")
        spec_path.write_text(format_spec(case), encoding="utf-8")
        commandset.build(spec_path, output=output_directory)
        return [
            row | {"split": path.name.split("-")[0]}
            for path in sorted(output_directory.rglob("*.parquet"))
            for row in pq.ParquetFile(path).read().to_pylist()
        ]


@cache
def correct_spelling(word):
    """Return the invented word that `word` is a typo or a phonetic respelling of, or else `word`."""
    matches = get_close_matches(word, INVENTED_WORDS, n=1, cutoff=0.75) if len(word) > 6 else []
    candidates = [invented for invented in INVENTED_WORDS if invented[:4] == word[:4]] if len(word) > 8 else []
    return [*matches, *get_close_matches(word, candidates, n=1, cutoff=0.6), word][0]


def parse_value(words):
    """Return the number or list entry that `words` starts with and its word count, or None."""
    first, second = [*words, ""][:2]
    if first in ("minus", "negative") and second:
        operand = parse_value(words[1:])
        return (-operand[0], operand[1] + 1) if operand and not isinstance(operand[0], str) else None
    if first[-1].isdigit():
        return json.loads(re.sub(r"^(-?)0+(?=\d)", r"\1", first)), 1
    if first in TENS:
        return (TENS[first] + UNITS.index(second), 2) if second in UNITS[1:10] else (TENS[first], 1)
    if first in UNITS:
        return UNITS.index(first), 1
    if (first, second) == ("a", "dozen"):
        return 12, 2
    if f"{first} {second}" in ENUM_VALUES:
        return f"{first} {second}", 2
    return (first, 1) if first in ENUM_VALUES or first in MAPPED_WORDS else None


def tokenize_text(text):
    """Split `text` into words and values. A repeated invented word becomes one token."""
    matches = list(TOKEN.finditer(text))
    words = [match[0].lower() for match in matches]
    tokens, index = [], 0
    while index < len(words):
        parsed = parse_value(words[index : index + 3])
        value, word_count = parsed or (correct_spelling(words[index]), 1)
        if "".join(words[index : index + 2]) in INVENTED_WORDS:
            value, word_count = "".join(words[index : index + 2]), len(words[index : index + 2])
        token = Token(value, matches[index].start(), matches[index + word_count - 1].end(), parsed is not None)
        if value in INVENTED_WORDS and len(tokens) > 1 and tokens[-2].value == value and not tokens[-1].is_value:
            tokens.pop()  # Noise repeated the word, and then inserted another between the two.
        if value in INVENTED_WORDS and tokens and tokens[-1].value == value:
            tokens[-1].end = token.end
        else:
            tokens.append(token)
        index += word_count
    return tokens


def is_filler(token):
    return not token.is_value and FILLER.fullmatch(token.value) is not None


def classify_cue(tokens):
    """Return "replacement" or "rejection" if `tokens`, which stand between two values, are a self-correction."""
    words = " ".join(str(token.value) for token in tokens if token.value == "actually" or not is_filler(token))
    return (
        "replacement" if REPLACEMENT_CUE.fullmatch(words) else "rejection" if REJECTION_CUE.fullmatch(words) else None
    )


def read_adjacent_values(tokens, marker_index, direction):
    """Return the value tokens beside a marker, and the one that stands after self-corrections (None if undecidable)."""
    indices, gap = [], []
    for index in range(marker_index + direction, len(tokens) if direction > 0 else -1, direction):
        token = tokens[index]
        if token.value in INVENTED_WORDS:
            break
        if not token.is_value:
            gap.append(token)
            continue
        if not indices:
            if not all(is_filler(word) or (word.value == "not" and direction > 0) for word in gap):
                break
        elif not gap and tokens[max(min(index, indices[-1]) - 1, 0)].value == "not":
            pass  # "not X, Y"
        elif not classify_cue(gap[::direction]):
            # Adjacent values, or a cue that noise has damaged.
            has_cue = any(classify_cue([word]) or word.value in ("know", "mean", "instead") for word in gap)
            if not gap or (has_cue and len(gap) <= 4):
                return [tokens[value_index] for value_index in [*indices, index]], None
            break
        indices.append(index)
        gap = []
    indices.sort()
    values = [tokens[index] for index in indices]
    if not indices:
        return values, None
    is_negated = indices[0] > 0 and tokens[indices[0] - 1].value == "not"
    selected = None if is_negated else values[0]
    for previous, index in pairwise(indices):
        cue = tokens[previous + 1 : index]
        if selected is None or classify_cue(cue) == "replacement":
            selected = tokens[index]
    return values, selected


def find_correction(words):
    """Return the start index, end index and kind of the first self-correction cue inside `words`, or None."""
    for start, end in product(range(1, len(words)), range(len(words) - 1, 0, -1)):
        if start < end and (cue := classify_cue(words[start:end])):
            return start, end, cue
    return None


def read_free_text(text, tokens, marker_index, end_marker):
    """Return the text between two markers after self-corrections as a token, or None if it is undecidable."""
    following = tokens[marker_index + 1 :]
    end_index = next((index for index, token in enumerate(following) if token.value in INVENTED_WORDS), None)
    if end_index is None or following[end_index].value != end_marker:
        return None
    words = following[:end_index]
    while words and (is_filler(words[-1]) or words[-1].value == "instead"):
        words = words[:-1]
    while words and is_filler(words[0]):
        words = words[1:]
    while correction := find_correction(words):
        start, end, cue = correction
        if cue == "rejection" and find_correction(words[end:]):
            return None
        words = words[end:] if cue == "replacement" else words[:start]
    if not words or any(is_filler(word) or classify_cue([word]) or word.value in ("mean", "instead") for word in words):
        return None
    return Token(text[words[0].start : words[-1].end], words[0].start, words[-1].end, is_value=True)


def read_slot(case, slot, text, tokens, marker_index):
    """Return the argument value at a marker, the token that gives it, and all value tokens beside the marker."""
    if slot.marker_position == "around":
        token = read_free_text(text, tokens, marker_index, slot.end_marker)
        return (token.value if token else UNDECIDABLE), token, []
    values, token = read_adjacent_values(tokens, marker_index, 1 if slot.marker_position == "before" else -1)
    entries = case.spec["lists"][slot.list_name]
    if token is None:
        value = UNDECIDABLE
    elif isinstance(entries, list):
        value = token.value
    elif "values" in entries:
        value = entries["values"].get(token.value, UNDECIDABLE)
    else:
        value = UNDECIDABLE if isinstance(token.value, str) else token.value * entries.get("multiplier", 1)
    return value, token, values


def list_segmentations(case, tokens, tag_indices):
    """Yield each way to assign the markers to the calls. A reordering may put markers before their sentence's tag."""
    markers = {marker for sentence in case.sentences.values() for marker in sentence.slots}
    marker_indices = [index for index, token in enumerate(tokens) if token.value in markers]
    boundary_options = [
        [end, *(index for index in reversed(marker_indices) if start < index < end)]
        for start, end in pairwise(tag_indices)
    ]
    for boundaries in product(*boundary_options):
        segments = [
            [index for index in marker_indices if start <= index < end]
            for start, end in pairwise([0, *boundaries, len(tokens)])
        ]
        if all(len({tokens[index].value for index in segment}) == len(segment) for segment in segments):
            yield segments


def are_values_equal(expected, actual):
    if isinstance(expected, str) or isinstance(actual, str) or actual is None:
        return expected == actual
    return math.isclose(expected, actual)


def check_call(case, row, tokens, call_index, call, sentence, marker_indices, verdict):
    """Add the differences between one call of the target and its segment of the text to `verdict`."""
    if call["tool"] != sentence.tool:
        verdict.errors.append(f"label: call {call_index} should be {sentence.tool}")
        return
    expected, value_tokens = dict(sentence.implicit_arguments), {}
    for index in marker_indices:
        slot = sentence.slots.get(tokens[index].value)
        if slot is None:
            verdict.errors.append(f"label: marker {tokens[index].value} is not in the sentence of call {call_index}")
        elif slot.argument:
            expected[slot.argument], value_tokens[slot.argument], _ = read_slot(case, slot, row["text"], tokens, index)
    spans = [span for span in row["spans"] or [] if span["call"] == call_index]
    for argument in sorted((expected.keys() | call.keys()) - {"tool"}):
        expected_value, token = expected.get(argument), value_tokens.get(argument)
        offsets = [(span["start"], span["end"]) for span in spans if span["argument"] == argument]
        expected_offsets = [(token.start, token.end)] if token else []
        if expected_value is UNDECIDABLE:
            verdict.is_decided = False
        elif expected_value is None or not are_values_equal(expected_value, call.get(argument)):
            verdict.errors.append(f"label: {argument} of call {call_index} should be {expected_value!r}")
        elif offsets != expected_offsets:
            verdict.errors.append(f"span: {argument} of call {call_index} has {offsets}, expected {expected_offsets}")


def has_holdout_value(case, text, tokens, calls):
    """Return whether a row holds or says the held-out value, as docs/splits.md defines these."""
    argument, list_name, value = case.holdout
    if any(call.get(argument) == value for call in calls):
        return True
    if isinstance(value, str):
        return re.search(rf"\b{value}\b", text, re.IGNORECASE) is not None
    exempt_tokens = [
        token
        for sentence in case.sentences.values()
        for index, marker in enumerate(tokens)
        if (slot := sentence.slots.get(marker.value)) and slot.list_name != list_name
        for token in read_slot(case, slot, text, tokens, index)[2]
    ]
    # In a row without markers, the number may be part of a longer one that `parse_value` does not read.
    is_command = any(token.value in INVENTED_WORDS for token in tokens)
    return is_command and any(token.value == value and token not in exempt_tokens for token in tokens)


def check_calls(case, row, tokens, calls):
    tag_indices = [index for index, token in enumerate(tokens) if token.value in case.sentences]
    sentences = [case.sentences[tokens[index].value] for index in tag_indices]
    if [call["tool"] for call in calls] == ["none"]:
        if not sentences:
            return Verdict()
        # Other words before a command may negate or quote it, which the oracle cannot decide.
        prefix = [token.value for token in tokens[: tag_indices[0]] if token.value not in ("please", "the")]
        is_bare_command = prefix == [sentences[0].verb] and tokens[-1].value in INVENTED_WORDS
        return Verdict(["label: a command calls none"]) if is_bare_command else Verdict(is_decided=False)
    if len(sentences) != len(calls):
        return Verdict([f"label: the text has {len(sentences)} commands and the target has {len(calls)} calls"])
    negation = rf"(?<!why )\b(don'?t|do not|never) {sentences[0].verb} (the )?{tokens[tag_indices[0]].value}"
    if re.search(negation, row["text"], re.IGNORECASE):
        return Verdict(["label: a negated command calls a tool"])
    verdicts = []
    for segments in list_segmentations(case, tokens, tag_indices):
        verdicts.append(Verdict())
        for call_index, (call, sentence, segment) in enumerate(zip(calls, sentences, segments, strict=True)):
            check_call(case, row, tokens, call_index, call, sentence, segment, verdicts[-1])
    return min(verdicts, key=lambda verdict: len(verdict.errors), default=Verdict(is_decided=False))


def check_row(case, row):
    """Compare a row's target and spans with its text. Each error starts with "label", "span" or "holdout"."""
    target = json.loads(row["target"])
    calls = target if isinstance(target, list) else [target]
    tokens = tokenize_text(row["text"])
    verdict = check_calls(case, row, tokens, calls)
    if case.holdout and row["split"] == "train" and has_holdout_value(case, row["text"], tokens, calls):
        verdict.errors.append(f"holdout: train has the held-out value {case.holdout[2]!r}")
    return verdict


def format_row(row, errors=()):
    return "\n    ".join([f"  [{row['split']}, {row['augmentation']}] {row['text']}", row["target"], *errors])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec_count", type=int, metavar="N", help="the number of specs to build")
    parser.add_argument("--start", type=int, default=0, metavar="S", help="the first seed")
    parser.add_argument("--examples", type=int, default=3, help="the most wrong rows to print for each spec")
    options = parser.parse_args()
    keys = ["specs", "specs refused", "rows checked", "rows undecidable", "rows undecidable that call none"]
    counts = Counter(dict.fromkeys([*keys, "wrong labels", "wrong spans", "wrong holdouts"], 0))
    for seed in range(options.start, options.start + options.spec_count):
        case = generate_case(seed)
        counts["specs"] += 1
        try:
            rows = build_rows(case)
        except commandset.InputError as error:
            counts["specs refused"] += 1
            print(f"Seed {seed} was refused: {error}\n{format_spec(case)}")
            continue
        examples = []
        for row in rows:
            verdict = check_row(case, row)
            if verdict.errors or verdict.is_decided:
                counts["rows checked"] += 1
            else:
                counts["rows undecidable"] += 1
                counts["rows undecidable that call none"] += row["tool"] == "none"
            if verdict.errors:
                counts.update({f"wrong {error.split(':')[0]}s" for error in verdict.errors})
                examples.append(format_row(row, verdict.errors))
        if examples:
            print(f"Seed {seed} has {len(examples)} wrong rows:", *examples[: options.examples], sep="\n")
            print(format_spec(case), flush=True)
    for name, count in counts.items():
        print(f"{name}: {count}")
    return int(any(count for name, count in counts.items() if name.startswith("wrong") or name == "specs refused"))


if __name__ == "__main__":
    sys.exit(main())
