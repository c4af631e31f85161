"""Encodes training rows as network inputs and labels, and groups them into batches of similar length."""

import copy
import json
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from char_tokenizer.format import IGNORE
from commandset.errors import InputError, quote_value
from commandset.limits import MAX_MODEL_VALUES, MAX_MODEL_WORDS
from commandset.model.training_config import TrainingConfig
from commandset.runtime.grammar import COPY_SLOT_KEY, END_TOKEN_ID, TEXT_COPY_KINDS, OutputVocabulary
from commandset.runtime.preprocessing import (
    NUMBER_FEATURE_OFFSET,
    FeatureExtractor,
    NumberParser,
    TokenizedText,
    extract_char_ngrams,
)
from commandset.schema.alignment import MAPPED, ValueAligner, ValueSpan
from commandset.schema.json_values import to_json
from commandset.schema.target import ToolCall, are_equal_values, to_call_list
from commandset.schema.tool import Tool, get_tool_role
from commandset.utils.arrays import Indices, Mask, group_indices_by_label
from commandset.utils.hashing import hash_with_seed, to_unit_interval

MAX_CHAR_NGRAMS = 30_000
NGRAM_DROPOUT = 0.15  # Makes the network robust to words with partly unknown n-grams.
_ALIGNER_SAMPLE_SIZE = 20_000  # rows from which the aligner learns how numbers are expressed
_DEFAULT_MAX_CALLS = 8  # A model trained on multi-call targets may emit at least this many calls.


class RaggedArray:
    """Variable-length integer rows in one flat buffer."""

    def __init__(self) -> None:
        self._values, self._offsets = array("q"), array("q", [0])

    def append_row(self, row: Sequence[int]) -> None:
        self._values.extend(row)
        self._offsets.append(len(self._values))

    @property
    def values(self) -> Indices:
        return np.frombuffer(self._values, np.int64)

    @property
    def lengths(self) -> Indices:
        return np.diff(np.frombuffer(self._offsets, np.int64)).astype(np.int64, copy=False)

    def pad_rows(self, row_indices: Indices, pad_value: int, width: int) -> Indices:
        offsets = np.frombuffer(self._offsets, np.int64)
        indices = offsets[row_indices, None] + np.arange(width)
        return np.where(indices < offsets[row_indices + 1, None], self.values.take(indices, mode="clip"), pad_value)


def _insert_copy_slots(value: Any, spans: Sequence[ValueSpan]) -> Any:
    """Return a copy of `value` with a copy slot at the key path of each of `spans`."""
    root: Any = [copy.deepcopy(value) if isinstance(value, dict | list) else value]
    for span in spans:
        parent, (*parent_keys, last_key) = root, (0, *span.key_path[1:])
        for key in parent_keys:
            parent = parent[key]
        parent[last_key] = {COPY_SLOT_KEY: span.copy_kind}
    return root[0]


def _sort_spans_by_key_path(value: Any, spans: list[ValueSpan]) -> list[ValueSpan]:
    def get_index_path(span: ValueSpan) -> list[int]:
        indices, node = [], value
        for key in span.key_path[1:]:
            indices.append(list(node).index(key) if isinstance(node, dict) else int(key))
            node = node[key]
        return indices

    return sorted(spans, key=get_index_path) if len(spans) > 1 else spans


class EncodedExamples:
    """The word ids, shape features, word tags and output ids of each of `rows`, and their vocabularies."""

    def __init__(self, rows: pa.Table, tools: Mapping[str, Tool], number_parser: NumberParser) -> None:
        self.rows, self.number_parser, self.texts = rows, number_parser, rows["text"].to_pylist()
        self.word_ids, self.shape_features = RaggedArray(), RaggedArray()
        self.tag_ids, self.output_ids = RaggedArray(), RaggedArray()
        self.word_vocabulary = {"": 0}
        self.max_calls = 1
        self._tools = tools
        self._tool_token_ids = {name: token for token, name in enumerate(tools, start=1)}
        self._argument_token_ids: dict[tuple[str, str], int] = {}
        self._argument_tokens_by_tool: dict[str, set[int]] = {name: set() for name in tools}
        self._integral_float_args: set[tuple[str, str]] = set()
        targets = rows["target"].to_pylist()
        stride = -(-len(targets) // _ALIGNER_SAMPLE_SIZE)
        sample = zip(self.texts[::stride], targets[::stride], strict=True)
        aligner = ValueAligner(
            (TokenizedText(text, number_parser), to_call_list(json.loads(target))) for text, target in sample
        )
        for text, target, spans in zip(self.texts, targets, rows["spans"].to_pylist(), strict=True):
            tokenized, calls = TokenizedText(text, number_parser), to_call_list(json.loads(target))
            # Every alignment of a row without spans yields the same target, so the likeliest one suffices.
            value_spans = (
                aligner.find_spans(tokenized, calls) if spans is None else aligner.bind_spans(tokenized, calls, spans)
            )
            self._add_example(tokenized, calls, [span for span in value_spans if span.copy_kind != MAPPED])
        self.argument_tokens = [[arg, json.loads(value)] for arg, value in self._argument_token_ids]
        self.output_vocabulary = vocabulary = OutputVocabulary(list(tools), self.argument_tokens)
        # Pointer ids follow the token ids, so they are stored as -1 - word index until the vocabulary size is known.
        output_ids, tag_ids = self.output_ids.values, self.tag_ids.values
        output_ids[output_ids < 0] = vocabulary.size - 1 - output_ids[output_ids < 0]
        tag_ids[:] = np.array([vocabulary.tag_ids.get(token, 0) for token in range(vocabulary.size)])[tag_ids]

    def _register_argument_token(self, tool_name: str, arg: str, value: Any) -> int:
        token_ids = self._argument_token_ids
        token = token_ids.setdefault((arg, to_json(value)), 1 + len(self._tools) + len(token_ids))
        if len(token_ids) > MAX_MODEL_VALUES:
            raise InputError(
                f"the rows contain over {MAX_MODEL_VALUES:,} values that do not appear in their texts, "
                f"such as {quote_value(value)} for {quote_value(arg)}. This model needs an output token for each: "
                "write values as they appear in the texts, or export the rows and fine-tune a language model."
            )
        self._argument_tokens_by_tool[tool_name].add(token)
        return token

    def _add_example(self, text: TokenizedText, calls: list[ToolCall], spans: list[ValueSpan]) -> None:
        words, vocabulary = text.words, self.word_vocabulary
        if len(words) > MAX_MODEL_WORDS:
            raise InputError(
                f"the text {quote_value(words.text, 40)} has {len(words):,} words and punctuation marks, and the limit "
                f"is {MAX_MODEL_WORDS:,}. Shorten it, or export the rows and fine-tune a language model."
            )
        tags, output_ids = [END_TOKEN_ID] * len(words), []
        for call_index, call in enumerate(calls):
            name, encoded_args = call["tool"], []
            defaults = self._tools[name].defaults
            for arg, value in call.items():
                arg_spans = [span for span in spans if span.call_index == call_index and span.key_path[0] == arg]
                if arg == "tool" or (not arg_spans and arg in defaults and are_equal_values(value, defaults[arg])):
                    continue
                if type(value) is float and value.is_integer():
                    self._integral_float_args.add((name, arg))
                tokens = [self._register_argument_token(name, arg, _insert_copy_slots(value, arg_spans))]
                for span in _sort_spans_by_key_path(value, arg_spans):
                    first, last = span.first_index, span.last_index
                    tokens += [-1 - first, -1 - last] if span.copy_kind in TEXT_COPY_KINDS else [-1 - first]
                    tags[first : last + 1] = tokens[:1] * (last + 1 - first)
                # Arguments are emitted in text order, so that the decoder makes a single pass over the text.
                encoded_args.append((min((span.first_index for span in arg_spans), default=len(words)), arg, tokens))
            output_ids.append(self._tool_token_ids[name])
            output_ids += [token for *_, tokens in sorted(encoded_args) for token in tokens]
        self.max_calls = max(self.max_calls, len(calls))
        self.word_ids.append_row([vocabulary.setdefault(word, len(vocabulary)) for word in words.lowercased])
        self.shape_features.append_row(text.get_shape_features())
        self.tag_ids.append_row(tags)
        self.output_ids.append_row([*output_ids, END_TOKEN_ID])

    def select_char_ngrams(self) -> list[str]:
        """Return the most frequent character n-grams. Above MAX_CHAR_NGRAMS, singletons are dropped as noise."""
        counts: Counter[str] = Counter()
        for word, count in zip(self.word_vocabulary, np.bincount(self.word_ids.values).tolist(), strict=True):
            for ngram in extract_char_ngrams(word):
                counts[ngram] += count
        min_count = 2 if len(counts) > MAX_CHAR_NGRAMS else 1
        return sorted(ngram for ngram, count in counts.most_common(MAX_CHAR_NGRAMS) if count >= min_count)

    def get_inference_settings(self) -> dict[str, Any]:
        """Return the entries of caller.json that define the model's valid inputs and outputs."""
        return {
            "tools": {
                name: {
                    "parameters": tool.parameters,
                    "role": get_tool_role(name, self._tools),
                    "fields": sorted(self._argument_tokens_by_tool[name]),
                    "pointed": sorted(arg for tool_name, arg in self._integral_float_args if tool_name == name),
                }
                for name, tool in self._tools.items()
            },
            "fields": self.argument_tokens,
            "most_calls": max(self.max_calls, _DEFAULT_MAX_CALLS) if self.max_calls > 1 else 1,
            "numbers": asdict(self.number_parser),
            "characters": "".join(sorted(set("".join(self.word_vocabulary)))),
            "longest_text": max(1024, *map(len, self.texts)),
        }


def _round_up_to_multiple(sizes: Any, multiple: Any) -> Any:
    return -(-sizes // multiple) * multiple


def _create_epoch_batches(widths: Indices, max_words: int, *seed_parts: int) -> list[Indices]:
    """Partition the rows into shuffled batches of up to `max_words` words, each with one value of `widths`."""
    order, batches = np.argsort(hash_with_seed(np.arange(len(widths)), *seed_parts)), []
    for width, indices in group_indices_by_label(widths[order]):
        batch_size = max(1, max_words // width)
        batches += np.split(order[indices], range(batch_size, len(indices), batch_size))
    return [batches[index] for index in np.argsort(hash_with_seed(np.arange(len(batches)), "order", *seed_parts))]


class BatchDataset:
    """A dataset for `Trainer` in which each item is a whole batch. `seed` determines all items."""

    def __init__(
        self, examples: EncodedExamples, extractor: FeatureExtractor, count: int, config: TrainingConfig, seed: int
    ) -> None:
        self.examples, self.feature_extractor, self.seed = examples, extractor, seed
        self._word_swap_rate = config.word_swap_rate
        # CPU kernels are compiled for each batch shape, which costs more than a little padding.
        lengths = examples.word_ids.lengths
        multiples = np.select([lengths <= 4, lengths <= 16, lengths <= 32], [4, 2, 4], 16)
        self.padded_lengths = _round_up_to_multiple(lengths, multiples)
        self.output_lengths = examples.output_ids.lengths
        # Rows with these argument tokens get no word swaps: the swapped word could be what determines the value.
        self._constant_tokens = [token for token, slots in examples.output_vocabulary.copy_slots.items() if not slots]
        self.batch_indices: list[Indices] = []
        while len(self.batch_indices) < count:
            self.batch_indices += _create_epoch_batches(
                self.padded_lengths, config.words_per_batch, seed, len(self.batch_indices)
            )
        del self.batch_indices[count:]

    def __len__(self) -> int:
        return len(self.batch_indices)

    @cached_property
    def _ngram_ids(self) -> Indices:
        return self.feature_extractor.encode_ngrams(list(self.examples.word_vocabulary))

    def _draw_uniform_like(self, array: Indices, *seed_parts: object) -> Any:
        return to_unit_interval(hash_with_seed(np.arange(array.size), self.seed, *seed_parts)).reshape(array.shape)

    def _build_noisy_inputs(self, index: int, word_ids: Indices, is_swappable: Mask) -> dict[str, Any]:
        """Return the n-gram inputs of `FeatureExtractor.build_inputs` for batch `index`, with swaps and dropout."""
        random_ids = 1 + self._draw_uniform_like(word_ids, index, "for") * (len(self.examples.word_vocabulary) - 1)
        is_swapped = is_swappable & (self._draw_uniform_like(word_ids, index, "swap") < self._word_swap_rate)
        word_ids = np.where(is_swapped, random_ids.astype(np.int64), word_ids)
        unique_ids = np.union1d(word_ids, [0])
        ngram_ids = self._ngram_ids[np.pad(unique_ids, (0, -len(unique_ids) % 64))]
        ngram_ids = ngram_ids * (self._draw_uniform_like(ngram_ids, index) >= NGRAM_DROPOUT)
        return {"word_ids": np.searchsorted(unique_ids, word_ids), "ngram_ids": ngram_ids}

    def __getitem__(self, index: int) -> dict[str, Any]:
        examples, rows = self.examples, self.batch_indices[index]
        width, vocab_size = self.padded_lengths[rows[0]], examples.output_vocabulary.size
        word_ids = examples.word_ids.pad_rows(rows, 0, width)
        shape_features = examples.shape_features.pad_rows(rows, 0, width)
        output_width = _round_up_to_multiple(self.output_lengths[rows].max(), 2)
        output_ids = examples.output_ids.pad_rows(rows, IGNORE, output_width)
        previous_ids = np.pad(output_ids[:, :-1].clip(min=END_TOKEN_ID), [(0, 0), (1, 0)], constant_values=END_TOKEN_ID)
        last_pointer_steps = np.maximum.accumulate((previous_ids >= vocab_size) * np.arange(output_width), axis=1)
        if tokenizer := self.feature_extractor.tokenizer:
            texts = [TokenizedText(examples.texts[row], examples.number_parser, tokenizer) for row in rows]
            inputs = {"word_ids": word_ids} | self.feature_extractor.build_subword_inputs(texts, width)
        else:
            allows_swaps = ((word_ids > 0).sum(1) >= 3) & ~np.isin(output_ids, self._constant_tokens).any(1)
            is_swappable = allows_swaps[:, None] & (word_ids > 0) & (shape_features < NUMBER_FEATURE_OFFSET)
            inputs = self._build_noisy_inputs(index, word_ids, is_swappable)
        return inputs | {
            "row_indices": rows,
            "shape_features": shape_features,
            "tag_ids": examples.tag_ids.pad_rows(rows, IGNORE, width),
            "output_ids": output_ids,
            "previous_ids": previous_ids,
            "cursor": (np.take_along_axis(previous_ids, last_pointer_steps, 1) - vocab_size).clip(min=-1),
        }
