"""Supervised tokens a second through `Trainer`: `python -m benchmarks.training [FILE]`.

FILE holds real commands, such as Snips. Without it, the rows are those of the drone example.
"""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import datasets
import transformers

import commandset
from benchmarks.timing import BenchmarkResult, measure_jobs, print_table
from char_tokenizer import CharTokenizer
from collator import CommandCollator

EXAMPLE = Path(__file__).parent.parent / "examples" / "camera_drone.yaml"
ROWS, BATCH = 1600, 16


def train_epoch(rows: datasets.Dataset, collator: CommandCollator, sampling: str, work_directory: Path) -> None:
    """Every collator trains on the same rows, so the ratio of times is also that of tokens a second."""
    config = transformers.LlamaConfig(
        vocab_size=len(collator.tokenizer),
        hidden_size=128,
        intermediate_size=256,
        num_hidden_layers=2,
        num_attention_heads=4,
    )
    arguments = transformers.TrainingArguments(
        str(work_directory / "run"),
        num_train_epochs=1,
        per_device_train_batch_size=BATCH,
        train_sampling_strategy=sampling,
        save_strategy="no",
        disable_tqdm=True,
        dataloader_pin_memory=False,
    )
    trainer = transformers.Trainer(transformers.LlamaForCausalLM(config), arguments, collator, rows)
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()


def run_benchmarks(source: str | Path | None = None) -> Iterator[BenchmarkResult]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    datasets.disable_progress_bars()
    with tempfile.TemporaryDirectory() as name:
        work_directory = Path(name)
        built = commandset.build(source or EXAMPLE, output=work_directory / "data")
        train = datasets.load_dataset(str(built.folder), split="train", cache_dir=str(work_directory / "cache"))
        tokenizer = CharTokenizer.from_dataset(train)
        epoch = partial(train_epoch, tokenizer.encode_dataset(train.select(range(ROWS))), work_directory=work_directory)
        longest = built.report["max_len"]
        fixed, grouped, packed = measure_jobs(
            [
                partial(epoch, CommandCollator(tokenizer, padding="max_length", max_length=longest), "random"),
                partial(epoch, CommandCollator(tokenizer), "group_by_length"),
                partial(epoch, CommandCollator(tokenizer, padding_free=True), "random"),
            ],
            rounds=1,
        )
        against = f"padding to the longest row ({longest})"
        yield BenchmarkResult("`Trainer`, grouped by length", against, grouped, fixed, 2.5 if source else 1)
        yield BenchmarkResult("`Trainer`, padding-free", against, packed, fixed)


if __name__ == "__main__":
    print_table(run_benchmarks(*sys.argv[1:2]))
