"""Generate the rows that a spec's tools request."""

import os
import random
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from commandset.errors import InputError, quote_value
from commandset.generation.ambiguity import AmbiguityDetector
from commandset.generation.compiler import CompiledSentence, TemplateCompiler, describe_unbound_slot
from commandset.generation.sampling import ToolSampler, render_rows
from commandset.limits import MAX_GENERATED_ROWS, MAX_SHUFFLED_ROWS
from commandset.schema.json_values import KeyPath
from commandset.schema.spans import append_spans
from commandset.spec.loader import DatasetSpec, read_spec
from commandset.utils.arrays import get_sorted_unique, is_in_sorted
from commandset.utils.hashing import Hashes, hash_strings
from commandset.utils.row_schema import CHUNK_ROWS

# Several expansions can render the same text. The search for distinct texts stops after this many extra ones.
_MAX_EXTRA_EXPANSIONS = 1_000_000


class SpecRowGenerator:
    """Compiles `spec`, raising all of its errors at once. `max_rows_per_tool` selects preview mode."""

    def __init__(
        self, spec: DatasetSpec, seed: int, *, max_rows_per_tool: int | None = None, with_spans: bool = False
    ) -> None:
        self.spec, self.seed, self.is_preview = spec, seed, max_rows_per_tool is not None
        model = spec.model
        compiler = TemplateCompiler(spec)
        compiler.validate_rules_and_lists()
        self.sentences: dict[str, list[CompiledSentence]] = {name: [] for name in model.tools}
        self.requested_row_counts: dict[str, int] = {}
        all_sentences: list[CompiledSentence] = []
        for name, tool in model.tools.items():
            for index in range(len(tool.sentences)):
                with spec.document.collect_errors(("tools", name, "sentences", index)):
                    all_sentences.append(CompiledSentence(compiler, spec.tools[name], index, len(all_sentences)))
                    self.sentences[name].append(all_sentences[-1])
            if not any(spec.document.find_error("tools", name, key) for key in ("sentences", "rows")):
                with spec.document.collect_errors(("tools", name, "rows")):
                    self.requested_row_counts[name] = self._resolve_row_count(name, max_rows_per_tool)
        spec.document.raise_errors()
        self.vocabulary = compiler.vocabulary
        self.notes = [note for sentences in self.sentences.values() if (note := describe_unbound_slot(sentences))]
        # Span markers locate a held-out value that fills no argument and is adjacent to other letters.
        has_unbound_slots = any(slot.name not in s.tool.args for s in all_sentences for slot in s.node.slots)
        holdouts = model.holdout.values()
        self.use_markers = bool(model.noise.rates) or any(h.phrasings or has_unbound_slots for h in holdouts)
        self._with_spans = with_spans
        # The tool and name of each argument that a list fills with a value other than its text.
        self.mapped_arguments = {
            (sentence.tool.name, slot.name)
            for sentence in all_sentences
            for slot in sentence.node.slots
            if slot.has_mapped_values and slot.list_name in model.lists and not model.lists[slot.list_name].range
        }

    def _count_expansions(self, tool_name: str) -> int:
        return sum(sentence.node.expansion_count for sentence in self.sentences[tool_name])

    def _resolve_row_count(self, tool_name: str, max_rows: int | None) -> int:
        rows, capacity = self.spec.model.tools[tool_name].rows, self._count_expansions(tool_name)
        if rows.exactly is not None and not 0 <= rows.exactly <= capacity:
            raise self._create_row_count_error(tool_name, capacity)
        row_count = min(limit for limit in (capacity, rows.exactly, rows.at_most, max_rows) if limit is not None)
        if sum(self.requested_row_counts.values()) + row_count > MAX_GENERATED_ROWS:
            raise self.spec.document.create_error(
                f"{quote_value(tool_name)} requests {row_count:,} rows, and a spec may generate {MAX_GENERATED_ROWS:,} "
                "in total. Set `rows:` to take a sample.",
                ("tools", tool_name),
            )
        return row_count

    def _has_exact_row_count(self, tool_name: str) -> bool:
        return self.spec.model.tools[tool_name].rows.exactly is not None

    def _has_unsampled_expansions(self, tool_name: str) -> bool:
        return self.requested_row_counts[tool_name] < self._count_expansions(tool_name)

    def _is_sampled(self, tool_name: str) -> bool:
        """Return whether `tool_name` gets a set number of distinct texts, instead of all of its expansions."""
        return self._has_exact_row_count(tool_name) or self._has_unsampled_expansions(tool_name)

    def _create_row_count_error(self, tool_name: str, capacity: int, reason: str = "can generate") -> InputError:
        return self.spec.document.create_error(
            f"`rows` of {quote_value(tool_name)} is {self.spec.model.tools[tool_name].rows.exactly}, but its sentences "
            f"{reason} {capacity} distinct texts. Set it between 0 and {capacity}, add sentences, "
            "or write `rows: {at_most: N}`.",
            ("tools", tool_name, "rows"),
        )

    def create_ambiguity_detector(self) -> AmbiguityDetector:
        """Return a detector for the sampled tools. Every possible row of the other tools is generated anyway."""
        tool_names = [] if self.is_preview else filter(self._has_unsampled_expansions, self.sentences)
        sentences = [sentence for name in tool_names for sentence in self.sentences[name]]
        return AmbiguityDetector(sentences, use_markers=self.use_markers)

    def generate_tables(self) -> Iterator[pa.Table]:
        """Yield the requested rows and the unsampled rows that conflict with them, so any seed reveals a conflict."""
        if self.spec.model.sampling == "shuffle" and not self.is_preview:
            tables = self._generate_shuffled()
        else:
            tables = chain.from_iterable(map(self._generate_balanced, self.sentences))
        detector = self.create_ambiguity_detector()
        for table in tables:
            rows = table.drop_columns("sentence")
            if self._with_spans:
                rows = append_spans(rows, rows["marked"].combine_chunks())
                rows = rows if self.use_markers else rows.drop_columns("marked")
            yield rows
            yield from detector.observe_table(table)
        yield from detector.flush_batch()

    def _generate_all(self, tool_name: str) -> Iterator[pa.Table]:
        samples = ((sentence, np.arange(sentence.node.expansion_count)) for sentence in self.sentences[tool_name])
        return render_rows(samples, use_markers=self.use_markers or self._with_spans)

    def _generate_balanced(self, tool_name: str) -> Iterator[pa.Table]:
        if not self._is_sampled(tool_name):
            yield from self._generate_all(tool_name)
            return
        requested_count = self.requested_row_counts[tool_name]
        sampler = ToolSampler(self.sentences[tool_name], self.seed)

        def sample_tables(row_count: int) -> Iterator[pa.Table]:
            return render_rows(sampler.take_samples(row_count), use_markers=self.use_markers or self._with_spans)

        if self.is_preview:
            yield from sample_tables(requested_count)
            return
        # Duplicate texts in the first sample are yielded too: deduplication needs them to detect conflicts.
        hashes: list[Hashes] = [np.empty(0, np.uint64)]
        for table in sample_tables(requested_count):
            hashes.append(hash_strings(table["text"]))
            yield table
        seen_hashes = get_sorted_unique(np.concatenate(hashes))
        del hashes

        budget, oversampling_factor = _MAX_EXTRA_EXPANSIONS + 10 * requested_count, 1
        while (missing_count := requested_count - len(seen_hashes)) and any(sampler.remaining_counts) and budget > 0:
            row_count = min(missing_count * oversampling_factor, _MAX_EXTRA_EXPANSIONS)
            budget, oversampling_factor = budget - row_count, oversampling_factor * 2
            tables = list(sample_tables(row_count))
            hashes = [hash_strings(table["text"]) for table in tables]
            unique_hashes = get_sorted_unique(np.concatenate(hashes))
            new_hashes = unique_hashes[~is_in_sorted(unique_hashes, seen_hashes)][:missing_count]
            for table, table_hashes in zip(tables, hashes, strict=True):
                if (is_new := is_in_sorted(table_hashes, new_hashes)).any():
                    yield table.filter(is_new)
            seen_hashes = np.sort(np.concatenate([seen_hashes, new_hashes]), kind="stable")
        if missing_count and self._has_exact_row_count(tool_name):  # `at_most` allows fewer rows.
            if not any(sampler.remaining_counts):
                raise self._create_row_count_error(tool_name, len(seen_hashes))
            raise self._create_row_count_error(tool_name, len(seen_hashes), "produce duplicates, and sampling found")

    def _generate_shuffled(self) -> Iterator[pa.Table]:
        """Enumerate each tool, shuffle and truncate the sampled ones, then shuffle all rows, using one RNG."""
        if sum(map(self._count_expansions, self.sentences)) > MAX_SHUFFLED_ROWS:
            problem = f"`sampling: shuffle` enumerates every expansion, and supports at most {MAX_SHUFFLED_ROWS:,}."
            raise self.spec.document.create_error(f"{problem} Remove the line.", ("sampling",))
        rng, tool_tables = random.Random(self.seed), []
        for tool_name in self.sentences:
            if not (tables := list(self._generate_all(tool_name))):
                continue
            table, requested_count = pa.concat_tables(tables), self.requested_row_counts[tool_name]
            if self._is_sampled(tool_name):
                order = list(range(len(table)))
                rng.shuffle(order)
                table = table.take(order)
                hashes = hash_strings(table["text"])
                first_rows = np.sort(np.unique(hashes, return_index=True)[1])
                if len(first_rows) < requested_count and self._has_exact_row_count(tool_name):
                    raise self._create_row_count_error(tool_name, len(first_rows))
                table = table.filter(is_in_sorted(hashes, np.sort(hashes[first_rows[:requested_count]])))
            tool_tables.append(table)
        if order := list(range(sum(map(len, tool_tables)))):
            rng.shuffle(order)
            shuffled = pa.concat_tables(tool_tables).take(order)
            yield from (shuffled.slice(start, CHUNK_ROWS) for start in range(0, len(order), CHUNK_ROWS))


def load_spec(source: str | os.PathLike[str], overrides: Mapping[KeyPath, Any] | None = None) -> DatasetSpec:
    """Read the spec at `source` with `overrides` applied. If it is invalid, raise all of its errors at once."""
    spec = read_spec(source, overrides)
    if spec.document.errors:
        SpecRowGenerator(spec, 0)  # This adds the template errors and raises them with the others.
    return spec
