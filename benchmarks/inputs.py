"""The specs and data files on which builds are timed. They are seeded, and written a row at a time."""

import csv
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl

# Twenty wordings for each bay, so the spec can say just the rows that the plain script lists.
_BAYS = """
lists:
  bay: {range: [1, BAYS]}
  speed: {values: {slowly: 0.2, at half speed: 0.5, quickly: 0.8}}
tools:
  move_to:
    args: {bay: {type: integer}, speed: {type: number, default: 0.4}}
    sentences: ["(go|move|drive|head|navigate) to bay {bay} [{speed}]"]
holdout: {test_ood: {args: {bay: [56, 57, 58, 59, 60]}}}
columns: [bay]
"""

_PLAIN_PYTHON = """
import json, random
speeds = [("slowly", 0.2), ("at half speed", 0.5), ("quickly", 0.8), ("", 0.4)]
rows = [
    {"text": f"{verb} to bay {bay} {said}".strip(), "bay": bay,
     "target": json.dumps({"tool": "move_to", "bay": bay, "speed": speed}, separators=(",", ":"))}
    for verb in ("go", "move", "drive", "head", "navigate")
    for bay in range(1, BAYS + 1)
    for said, speed in speeds
]
random.Random(0).shuffle(rows)
tenth = len(rows) // 10
splits = rows[: 8 * tenth], rows[8 * tenth : 9 * tenth], rows[9 * tenth :]
"""

_ROOMS = ["kitchen", "loading dock", "cold store", "lobby", "café"]
_ARGUMENTS = {
    "move_to": {"bay": "integer", "speed": "number"},
    "fetch": {"crate": "integer", "room": "string"},
    "announce": {"message": "string"},
    "none": {},
}


def _write_text(path: Path, text: str) -> Path:
    path.write_text(text, encoding="utf-8")
    return path


def write_bays_spec(directory: Path, rows: int) -> Path:
    return _write_text(directory / f"bays-{rows}.yaml", _BAYS.replace("BAYS", str(rows // 20)))


def get_plain_script(rows: int) -> str:
    """It makes the rows of `bays_spec` in memory, and neither checks nor writes them."""
    return _PLAIN_PYTHON.replace("BAYS", str(rows // 20))


def write_sentences_spec(directory: Path, sentences: int, *, with_lists: bool) -> Path:
    """Fifty tools, whose sentences are made-up words. With lists, each sentence says four to six rows."""
    rng = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 4))) for _ in range(3000)]
    forms = ["[please] %s {room} %s", "%s {n} %s [now]", "%s %s [in the {room}]"] if with_lists else ["%s %s"]
    lines = ["lists: {room: [hall, attic, garage], n: {range: [1, 3]}}", "tools:"]
    for tool in range(50):
        args = "{room: {type: string, optional: true}, n: {type: integer, default: 1}}" if with_lists else "{}"
        lines += [f"  tool_{tool}:", f"    args: {args}", "    sentences:"]
        for _ in range(sentences // 50):
            phrases = tuple(" ".join(rng.choices(words, k=rng.randint(2, 3))) for _ in range(2))
            lines.append(f'      - "{rng.choice(forms) % phrases}"')
    return _write_text(directory / "sentences.yaml", "\n".join(lines) + "\n")


def _generate_commands(rows: int) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each row's text, tool and arguments. No two texts are near-duplicates, and one in twenty is not ASCII."""
    rng = random.Random(0)
    for n in range(rows):
        verb, room = rng.choice(["go", "Drive", "please head", "could you roll"]), rng.choice(_ROOMS)
        pace, speed = rng.choice([("slowly", 0.2), ("at half speed", 0.5), ("quickly!", 0.8)])
        message = f"order {n} is ready"
        yield rng.choice(
            [
                (f"{verb} to bay {n} {pace}", "move_to", {"bay": n, "speed": speed}),
                (f"bring crate {n} from the {room}, thanks", "fetch", {"crate": n, "room": room}),
                (f'tell everyone "{message}"', "announce", {"message": message}),
                (f"I don't think it's number {n}", "none", {}),
            ]
        )


def _generate_labelled_rows(rows: int) -> Iterator[tuple[str, str]]:
    return ((text, json.dumps({"tool": tool, **args})) for text, tool, args in _generate_commands(rows))


def _write_json_lines(path: Path, records: Iterator[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(create_record, ensure_ascii=False) + "\n" for create_record in records)
    return path


def write_jsonl_file(directory: Path, rows: int) -> Path:
    records = ({"text": text, "target": target} for text, target in _generate_labelled_rows(rows))
    return _write_json_lines(directory / "rows.jsonl", records)


def write_csv_file(directory: Path, rows: int) -> Path:
    with (directory / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "target"])
        writer.writerows(_generate_labelled_rows(rows))
    return directory / "rows.csv"


def write_chat_file(directory: Path, rows: int) -> Path:
    """As OpenAI's fine-tuning takes it, with the tools on every line."""
    tools = [
        {"type": "function", "function": {"name": name, "parameters": {"type": "object", "properties": types}}}
        for name, args in _ARGUMENTS.items()
        for types in [{arg: {"type": kind} for arg, kind in args.items()}]
    ]

    def create_record(text: str, tool: str, args: dict[str, Any]) -> dict[str, Any]:
        call = {"type": "function", "function": {"name": tool, "arguments": json.dumps(args)}}
        turns = [{"role": "user", "content": text}, {"role": "assistant", "tool_calls": [call]}]
        return {"messages": turns, "tools": tools}

    return _write_json_lines(
        directory / "chat.jsonl", (create_record(*command) for command in _generate_commands(rows))
    )


def write_xlsx_file(directory: Path, rows: int) -> Path:
    """It has a column for each argument."""
    workbook, names = openpyxl.Workbook(write_only=True), [arg for args in _ARGUMENTS.values() for arg in args]
    sheet = workbook.create_sheet()
    sheet.append(["text", "tool", *(f"args.{name}" for name in names)])
    for text, tool, args in _generate_commands(rows):
        sheet.append([text, tool, *map(args.get, names)])
    workbook.save(directory / "rows.xlsx")
    return directory / "rows.xlsx"
