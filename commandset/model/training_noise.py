"""Adds noise to the augmented rows of a training run. A dataset stores those rows as natural sentences."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.augmentation.augmenter import Augmenter
from commandset.augmentation.lexicon import Lexicon, build_alternation
from commandset.augmentation.templates import HoldoutPhrasingMatcher, RowTemplateIndex
from commandset.runtime.preprocessing import NumberParser, TokenizedText
from commandset.schema.json_values import collect_leaves
from commandset.spec.language_packs import DEFAULT_LANGUAGE, create_number_parser
from commandset.storage.manifest import DatasetManifest

_MAX_ORIGINAL_ROWS = 14_000
_SKIPPED_KINDS = ["noise", "unknown"]  # These rows already have noise.


def _create_holdout_filter(manifest: DatasetManifest, number_parser: NumberParser) -> Callable[[str], bool]:
    """Return a predicate that is false for a text that could contain a held-out value of `manifest`."""
    values = [value for _, value in collect_leaves([split.held_out for split in manifest.splits.values()])]
    pattern = re.compile(build_alternation(str(value) for value in values), re.IGNORECASE)
    has_numbers = any(not isinstance(value, str) for value in values)
    return lambda text: not (pattern.search(text) or (has_numbers and TokenizedText(text, number_parser).numbers))


def add_training_noise(rows: pa.Table, manifest: DatasetManifest, seed: int) -> pa.Table:
    """Return the `text`, `target` and `spans` of `rows`, in order, with noise in those that augmentation made."""
    kinds, result = rows["augmentation"], rows.select(["text", "target", "spans"])
    noisy_indices = np.flatnonzero(pc.and_(kinds.is_valid(), pc.invert(pc.is_in(kinds, pa.array(_SKIPPED_KINDS)))))
    if not len(noisy_indices):
        return result
    lexicon = Lexicon(manifest.language[0] if manifest.language else DEFAULT_LANGUAGE)
    number_parser = create_number_parser(manifest.language)
    # Oversampling repeats original rows, which would hide how varied their values are.
    original_rows = {row["text"]: row for row in result.filter(kinds.is_null())[: 4 * _MAX_ORIGINAL_ROWS].to_pylist()}
    index = RowTemplateIndex(list(original_rows.values())[:_MAX_ORIGINAL_ROWS], number_parser)
    tools = {name: info.as_tool(name) for name, info in manifest.tools.items() if info.declared}
    augmenter = Augmenter(index, tools, lexicon, HoldoutPhrasingMatcher([], [], lexicon), None, seed)
    noiser = augmenter.create_noiser(_create_holdout_filter(manifest, number_parser))
    indices = np.arange(len(rows))
    indices[noisy_indices] = len(rows) + np.arange(len(noisy_indices))
    return pa.concat_tables([result, noiser.add_noise(result.take(noisy_indices))]).take(indices).combine_chunks()
