"""Plans a training run: its hyperparameters, and the sample of the train split that it uses."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commandset.generation.sampling import allocate_quota
from commandset.storage.dataset import DatasetDirectory
from commandset.utils.arrays import get_evenly_spaced_indices, group_indices_by_label, is_in_sorted
from commandset.utils.hashing import hash_with_seed
from commandset.utils.row_schema import select_columns

StratumKey = tuple[bool, str]  # (whether the rows are real rows of an augmented dataset, tool name)

_EPOCHS = 20
_MIN_STEPS = 400
_WORD_SWAP_RATE = 0.07
_NO_COPY_LOGIT_PENALTY, _PRETRAINED_LOGIT_PENALTY = 3.0, 2.0
_CHARS_PER_WORD = 5
# Real rows contain information that augmentation cannot generate, such as which names are countries. In an augmented
# dataset they are therefore oversampled, up to this factor and this fraction of the run.
_MAX_OVERSAMPLING_FACTOR, _MAX_REAL_ROW_FRACTION = 4, 0.5


@dataclass(frozen=True)
class TrainingConfig:
    """Hyperparameters that depend on the model type, and on whether its calls copy text."""

    is_pretrained: bool
    with_gpt: bool
    copies_text: bool = True  # Unknown until the rows are selected, so the default assumes the longer run.

    @property
    def words_per_batch(self) -> int:
        return 512 if self.is_pretrained else 768 if self.with_gpt else 1024

    @property
    def max_steps(self) -> int:
        """Return a step limit that keeps the longest run well under ten minutes on one core."""
        if self.is_pretrained:
            # Without text to copy the model converges quickly, and more steps only cause catastrophic forgetting.
            return 1400 if self.copies_text else 700
        return 2600 if self.with_gpt else 2200

    def compute_step_count(self, word_count: int) -> int:
        """Return the default number of steps for training rows with `word_count` words in total."""
        return min(self.max_steps, max(_MIN_STEPS, _EPOCHS * word_count // self.words_per_batch))

    @property
    def word_swap_rate(self) -> float:
        """Return the fraction of words to replace with random words.

        Without this, rare words occur only in no-action rows, and the network ignores any command that contains one.
        Copied text already adds rare words to commands, and then replacement only adds false actions.
        """
        return 0 if self.copies_text else _WORD_SWAP_RATE

    @property
    def no_action_logit_penalty(self) -> float:
        """Return the amount to subtract from the tool classifier's no-action logit for augmented data.

        Augmentation gives no-action rows far more varied phrasing than any tool, which biases unseen phrasings towards
        no action. The bias is larger if no command contains free text, and larger again with a pretrained encoder.
        """
        return _NO_COPY_LOGIT_PENALTY * (not self.copies_text) + _PRETRAINED_LOGIT_PENALTY * self.is_pretrained


def _iter_stratified_chunks(dataset: DatasetDirectory) -> Iterator[tuple[pa.Table, dict[StratumKey, np.ndarray]]]:
    """Yield each chunk of the train split of `dataset`, with the row indices of each stratum in that chunk."""
    manifest, start = dataset.manifest, 0
    row_count, augmented_count = manifest.splits["train"].rows, sum(manifest.widened.values())
    real_count = row_count - augmented_count if augmented_count and not manifest.is_generated else 0
    real_indices = get_evenly_spaced_indices(real_count, row_count)
    for table in dataset.iter_tables("train"):
        tools = table["tool"].combine_chunks().dictionary_encode()
        labels = 2 * tools.indices.to_numpy() + is_in_sorted(np.arange(start, start + len(table)), real_indices)
        groups = group_indices_by_label(labels)
        yield table, {(bool(label % 2), tools.dictionary[label // 2].as_py()): indices for label, indices in groups}
        start += len(table)


def _allocate_stratum_quotas(max_rows: int, counts: dict[StratumKey, int]) -> dict[StratumKey, int]:
    """Divide `max_rows` in proportion to the square roots of `counts`, so that small tools are retained."""
    sizes = list(counts.values())
    quotas = allocate_quota(min(max_rows, sum(sizes)), sizes, [size**0.5 for size in sizes])
    return dict(zip(counts, quotas, strict=True))


def select_training_rows(dataset: DatasetDirectory, max_words: int) -> pa.Table:
    """Return shuffled rows: the whole train split, or a stratified sample of about `max_words` words."""
    counts: Counter[StratumKey] = Counter()
    char_count = 0
    for table, strata in _iter_stratified_chunks(dataset):
        counts.update({key: len(indices) for key, indices in strata.items()})
        char_count += pc.sum(pc.utf8_length(table["text"])).as_py()
    real_counts = {key: count for key, count in counts.items() if key[0]}
    other_counts = {key: count for key, count in counts.items() if not key[0]}
    row_count, real_count = counts.total(), sum(real_counts.values())
    max_rows = min(row_count, _CHARS_PER_WORD * max_words * row_count // char_count + 1)
    real_quota = min(_MAX_OVERSAMPLING_FACTOR * real_count, int(_MAX_REAL_ROW_FRACTION * max_rows))
    real_quota = max(real_quota, -(-max_rows * real_count // row_count))
    other_quota = max_rows if max_rows == row_count else max_rows - real_quota
    quotas = _allocate_stratum_quotas(real_quota, real_counts) | _allocate_stratum_quotas(other_quota, other_counts)
    # The train split is already shuffled, so the first rows of each stratum are a random sample.
    selected: dict[bool, list[pa.Table]] = {False: [], True: []}
    for table, strata in _iter_stratified_chunks(dataset):
        for key, indices in strata.items():
            selected[key[0]].append(
                select_columns(table, ["text", "target", "spans", "augmentation"]).take(indices[: quotas[key]])
            )
            quotas[key] = max(0, quotas[key] - len(indices))
    oversampling_factor = max(1, round(real_quota / max(1, real_count)))
    rows = pa.concat_tables(selected[False] + selected[True] * oversampling_factor).combine_chunks()
    return rows.take(np.argsort(hash_with_seed(np.arange(len(rows)))))
