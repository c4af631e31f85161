"""The tokenizer and the collator against their peers: `python -m benchmarks.encoding [GROUP...]`.

Each job's output is checked before it is timed: against the peer's where the two share a vocabulary, and
otherwise by decoding both back to the input. The peers come with the `bench` extra.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import datasets
import gigatoken
import numpy as np
import pyarrow as pa
import tokenizers
from transformers import AutoTokenizer, DataCollatorForSeq2Seq
from trl.trainer.sft_trainer import DataCollatorForLanguageModeling
from utf8_tokenizer.tokenizer import UTF8Tokenizer

from benchmarks.timing import BenchmarkResult, Job, compare_with_peers, print_table
from char_tokenizer import CharTokenizer
from char_tokenizer.format import END, IGNORE, SEPARATOR, UNK_ID
from collator import CommandCollator

ROWS = 60_000
STOCK = "stock fast tokenizer"
ASCII, NON_ASCII, LONG = "ASCII", "non-ASCII", "5,000-character rows"


class BenchmarkCorpus:
    """Seeded rows of one kind, our tokenizer for them, and the stock class loaded from its files."""

    def __init__(self, kind: str) -> None:
        rng = random.Random(0)
        self.rows = [_generate_row(kind, rng) for _ in range(500 if kind == LONG else ROWS)]
        self.texts = [row["text"] for row in self.rows]
        self.ours = CharTokenizer.from_dataset(self.rows)
        with tempfile.TemporaryDirectory() as directory:
            self.ours.save_pretrained(directory)
            self.stock = AutoTokenizer.from_pretrained(directory)


get_corpus = cache(BenchmarkCorpus)


def _generate_row(kind: str, rng: random.Random) -> dict[str, str]:
    bay = rng.randint(1, 199)
    pace, speed = rng.choice([(" slowly", 0.2), (" at half speed", 0.5), (" quickly", 0.8), ("", 0.4)])
    text = f"{rng.choice(['go', 'move', 'drive', 'head', 'navigate'])} to bay {bay}{pace}"
    if kind == NON_ASCII:
        text = rng.choice(["fahr zügig zu Bucht {}", "езжай к отсеку {}", "ベイ{}へ進んで", "ve a la bahía {} 🙏"])
        text = text.format(bay)
    elif kind == LONG:
        text = (f"{text}, then " * 300)[: rng.randint(4_000, 5_000)]
    call = {"tool": "move_to", "bay": bay, "speed": speed}
    return {"text": text, "target": json.dumps(call, separators=(",", ":"))}


def _require_equal(ours: Any, peer: Any) -> None:
    if hasattr(ours, "keys"):
        _require_equal(sorted(ours.keys()), sorted(peer.keys()))
        for name in ours:
            _require_equal(ours[name], peer[name])
    elif not (ours == peer if isinstance(ours, list) else np.array_equal(ours, peer)):
        raise AssertionError(f"Outputs differ: {ours!r:.200} and {peer!r:.200}")


def _compare_with_stock(name: str, kind: str, call_tokenizer: Callable[[Any], Any], goal: float = 1) -> BenchmarkResult:
    ours, stock = partial(call_tokenizer, get_corpus(kind).ours), partial(call_tokenizer, get_corpus(kind).stock)
    _require_equal(ours(), stock())
    return compare_with_peers(name, ours, {STOCK: stock}, goal, rounds=3)


def _measure_padding(
    kind: str, size: int, utf8_goal: float = 1, stock_goal: float | None = None
) -> Iterator[BenchmarkResult]:
    texts, ours, utf8 = get_corpus(kind).texts[:size], get_corpus(kind).ours, UTF8Tokenizer()
    name = f'`tok(texts, padding=True, return_tensors="pt")`, batch {len(texts):,}, {kind}'

    def call_tokenizer(tokenizer: Any) -> Any:
        return tokenizer(texts, padding=True, return_tensors="pt")

    peer = partial(utf8.torch, texts, add_special_tokens=False, padding=True)
    _require_equal(ours.batch_decode(call_tokenizer(ours)["input_ids"], skip_special_tokens=True), texts)
    _require_equal([bytes(row).rstrip(b"\0").decode() for row in peer().input_ids.tolist()], texts)
    yield compare_with_peers(name, partial(call_tokenizer, ours), {"utf8-tokenizer `.torch`": peer}, utf8_goal)
    if stock_goal:
        yield _compare_with_stock(name, kind, call_tokenizer, stock_goal)


def measure_tensors() -> Iterator[BenchmarkResult]:
    yield from _measure_padding(ASCII, ROWS, 3, 50)
    yield from _measure_padding(NON_ASCII, ROWS, 2, 50)
    yield from _measure_padding(LONG, ROWS)
    yield from _measure_padding(ASCII, 1)


def measure_lists() -> Iterator[BenchmarkResult]:
    texts = get_corpus(ASCII).texts
    yield _compare_with_stock("`tok(one_string)`", ASCII, lambda tokenizer: tokenizer(texts[0]), 5)
    yield _compare_with_stock("`tok(texts)` as lists, batch 1,024", ASCII, lambda tokenizer: tokenizer(texts[:1024]))


def measure_flat_encoding() -> Iterator[BenchmarkResult]:
    byte_level = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    vocabulary = {character: index for index, character in enumerate(sorted(byte_level.alphabet()))}
    byte_tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, []))
    byte_tokenizer.pre_tokenizer, byte_tokenizer.decoder = byte_level, tokenizers.decoders.ByteLevel()
    giga = gigatoken.Tokenizer.from_json(byte_tokenizer.to_str())
    texts, ours = get_corpus(ASCII).texts, get_corpus(ASCII).ours
    peer = partial(giga.encode_batch, texts)
    _require_equal([giga.decode(row).decode() for row in peer()[:200]], texts[:200])
    for source, strings, goal in (("a list", texts, 2), ("Arrow", pa.array(texts), 6)):
        ids, offsets = ours.encode_flat(strings)
        _require_equal(ours.batch_decode(np.split(ids, offsets[1:-1])), texts)
        name, job = f"`encode_flat` from {source}, {ROWS:,} strings", partial(ours.encode_flat, strings)
        yield compare_with_peers(name, job, {"gigatoken `encode_batch`": peer}, goal)


def measure_decoding() -> Iterator[BenchmarkResult]:
    sequences = [row["text"] + SEPARATOR + row["target"] + END for row in get_corpus(ASCII).rows]
    for source, size, goal in (("a tensor", ROWS, 40), ("lists", ROWS, 40), ("a tensor", 1, 1)):
        options = {} if source == "lists" else {"padding": True, "return_tensors": "pt"}
        ids = get_corpus(ASCII).ours(sequences[:size], **options)["input_ids"]
        name = f"`batch_decode` from {source}, batch {size:,}"
        yield _compare_with_stock(name, ASCII, partial(_decode_batch, ids), goal)


def _decode_batch(ids: Any, tokenizer: Any) -> list[str]:
    return tokenizer.batch_decode(ids, skip_special_tokens=True)


def _encode_by_dict(ids: dict[str, int], row: dict[str, str]) -> dict[str, Any]:
    prompt = [ids.get(character, UNK_ID) for character in row["text"] + SEPARATOR]
    answer = [ids.get(character, UNK_ID) for character in row["target"] + END]
    labels = [IGNORE] * len(prompt) + answer
    return {"input_ids": prompt + answer, "labels": labels, "length": len(labels)}


def _create_datasets(directory: str) -> dict[str, datasets.Dataset]:
    plain, other = (datasets.Dataset.from_list(get_corpus(kind).rows) for kind in (ASCII, NON_ASCII))
    plain.save_to_disk(directory)
    half = range(ROWS // 4, 3 * ROWS // 4)
    return {
        "plain": plain,
        NON_ASCII: other,
        "filtered": plain.filter(lambda text: "slowly" not in text, input_columns="text"),
        "shuffled": plain.shuffle(seed=0),
        "sliced": plain.select(half),
        "concatenated": datasets.concatenate_datasets([plain.select(half), other.select(half)]),
        "on disk": datasets.load_from_disk(directory),
        "on disk and shuffled": datasets.load_from_disk(directory).shuffle(seed=0),
    }


def measure_dataset_encoding() -> Iterator[BenchmarkResult]:
    datasets.disable_progress_bars()
    tokenizer = CharTokenizer(get_corpus(ASCII).ours.get_vocab() | get_corpus(NON_ASCII).ours.get_vocab())
    by_dict = partial(_encode_by_dict, tokenizer.get_vocab())
    with tempfile.TemporaryDirectory() as directory:
        for kind, rows in _create_datasets(directory).items():
            ours = partial(tokenizer.encode_dataset, rows)
            peer = partial(rows.map, by_dict, remove_columns=rows.column_names, load_from_cache_file=False)
            table, peer_table = (job().with_format("arrow")[:] for job in (ours, peer))
            _require_equal([table], [peer_table.cast(table.schema)])
            name = f"`encode_dataset`, {len(rows):,} rows, {kind}"
            yield compare_with_peers(name, ours, {"`Dataset.map` with a dict": peer}, 30, rounds=3)


def measure_collation() -> Iterator[BenchmarkResult]:
    raw, tokenizer = get_corpus(ASCII).rows[:64], get_corpus(ASCII).ours
    encoded = [tokenizer.encode_example(row) for row in raw]
    for source, rows, goal in (("raw", raw, 20), ("encoded", encoded, 8), ("raw", raw[:1], 1)):
        ours, batch = partial(CommandCollator(tokenizer), rows), encoded[: len(rows)]
        peers: dict[str, Job] = {
            "`DataCollatorForSeq2Seq`": partial(DataCollatorForSeq2Seq(get_corpus(ASCII).stock), batch),
            "TRL's collator": partial(DataCollatorForLanguageModeling(tokenizer.pad_token_id), batch),
        }
        for peer in peers.values():
            _require_equal(ours(), peer())
        yield compare_with_peers(f"`CommandCollator` from {source} rows, batch {len(rows)}", ours, peers, goal)

    ours = partial(CommandCollator(tokenizer, padding_free=True), encoded)
    peer = partial(DataCollatorForLanguageModeling(tokenizer.pad_token_id, padding_free=True), encoded)
    for name in ("input_ids", "labels", "position_ids"):
        _require_equal(ours()[name], peer()[name])
    yield compare_with_peers("`CommandCollator`, padding-free, batch 64", ours, {"TRL's collator": peer})


GROUPS = {
    "tensors": measure_tensors,
    "lists": measure_lists,
    "flat": measure_flat_encoding,
    "decoding": measure_decoding,
    "splits": measure_dataset_encoding,
    "collation": measure_collation,
}


def run_benchmarks(groups: Sequence[str] = ()) -> Iterator[BenchmarkResult]:
    """Every row of the named groups, or of all of them."""
    for name in groups or GROUPS:
        yield from GROUPS[name]()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(GROUPS)}; default: all")
    groups = parser.parse_args().groups
    if set(groups) - set(GROUPS):
        parser.error(f"choose groups from: {', '.join(GROUPS)}")
    print_table(run_benchmarks(groups))
