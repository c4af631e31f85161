"""The `datasets` loading script: robot commands paired with JSON tool calls.

    import robot_commands
    dataset = robot_commands.load()  # train, val, test, test_ood

`datasets` 3.6, the last release that runs scripts, also accepts `load_dataset("robot_commands.py",
trust_remote_code=True)`. Its parser requires one import per line in this file.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import datasets
import pyarrow as pa
import xxhash

from commandset.errors import InputError
from commandset.generation.generator import load_spec
from commandset.pipeline.cache import ShardSlice, get_or_build_dataset, partition_split, read_shard_slice
from commandset.spec.loader import BUILTIN_SPEC_NAMES, DatasetSpec
from commandset.utils.row_schema import SPANS_TYPE

__all__ = ["RobotCommands", "RobotCommandsConfig", "load"]

_DEFAULT_BAYS = range(1, 61)
_MAX_MOVE_ROWS = 1200  # The number of distinct move_to sentences in `default`.


@dataclass
class RobotCommandsConfig(datasets.BuilderConfig):
    """Selects and varies the spec that `RobotCommands` builds.

    Args:
        name: The built-in spec, "default" or "robust".
        spec: The path of a spec file to use instead of the built-in one.
        seed: See `load`.
        n_move: See `load`.
        holdout: See `load`.
    """

    spec: str | None = None
    seed: int | None = None
    n_move: int | None = None
    holdout: Iterable[int] | None = None

    def create_config_id(self, config_kwargs: dict[str, Any], custom_features: Any = None) -> str:
        # The base class pickles `config_kwargs`, and `datasets` 3.6 cannot pickle a dict on Python 3.14.
        options = xxhash.xxh3_64_hexdigest(ascii(sorted(config_kwargs.items())).encode())
        return super().create_config_id({"options": options}, custom_features)

    def load_spec(self) -> DatasetSpec:
        """Return the selected spec, with `n_move` and `holdout` applied."""
        source, overrides = self.spec or self.name, dict[Any, Any]()
        if self.n_move is not None:
            if not 0 <= self.n_move <= _MAX_MOVE_ROWS:
                raise InputError(f"n_move must be between 0 and {_MAX_MOVE_ROWS}, got {self.n_move}.")
            overrides["tools", "move_to", "rows"] = self.n_move
        if self.holdout is not None:
            bays = sorted(map(int, self.holdout))
            # A small `n_move` may draw none of the bays; only bays that cannot occur are an error.
            holdout_spec = {"args": {"bay": bays}, "optional": any(bay in _DEFAULT_BAYS for bay in bays)}
            overrides["holdout",] = {"test_ood": holdout_spec} if bays else {}
        elif overrides:
            overrides["holdout", "test_ood", "optional"] = True
        if overrides and source != "default":
            raise InputError("`n_move` and `holdout` vary only `default`. Set `rows` and `holdout` in a spec.", source)
        return load_spec(source, overrides)


def _create_feature(dtype: str) -> Any:
    """Return the feature of a column whose type in the manifest is `dtype`."""
    if dtype == "spans":
        # A plain list is a list of structs in every release of `datasets`. `List` is absent from 3.6.
        return [{field.name: datasets.Value(str(field.type)) for field in SPANS_TYPE.value_type}]
    return datasets.Value(dtype)


class RobotCommands(datasets.ArrowBasedBuilder):
    """The dataset builder. It builds the spec once into `cache_dir`, and serves the splits of that build.

    Every row has `text` (the command), `target` (its call as a JSON string) and `tool`. Keyword arguments are the
    fields of `RobotCommandsConfig`.
    """

    BUILDER_CONFIG_CLASS = RobotCommandsConfig
    BUILDER_CONFIGS = [RobotCommandsConfig(name=name) for name in BUILTIN_SPEC_NAMES]  # noqa: RUF012
    DEFAULT_CONFIG_NAME = "default"

    def __init__(self, cache_dir: str | None = None, *args: Any, **kwargs: Any) -> None:
        self._build_cache = Path(cache_dir or datasets.config.HF_DATASETS_CACHE).expanduser() / "commandset"
        if kwargs.get("holdout") is not None:
            kwargs["holdout"] = sorted(kwargs["holdout"])
        super().__init__(cache_dir, *args, **kwargs)

    def _info(self) -> datasets.DatasetInfo:
        config: Any = self.config
        self._dataset_directory = get_or_build_dataset(config.load_spec(), config.seed, self._build_cache)
        manifest = self._dataset_directory.manifest
        # The cache key of `datasets` includes neither code nor file contents, so an edit would serve stale rows.
        self.hash = manifest.content_digest
        return datasets.DatasetInfo(
            description=manifest.description or "",
            license=manifest.license or "",
            features=datasets.Features({name: _create_feature(dtype) for name, dtype in manifest.features.items()}),
        )

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        return [
            datasets.SplitGenerator(name, gen_kwargs={"shard_slices": partition_split(self._dataset_directory, name)})
            for name in self._dataset_directory.manifest.splits
        ]

    def _generate_tables(self, shard_slices: list[ShardSlice]) -> Iterator[tuple[Any, pa.Table]]:
        yield from enumerate(table for shard_slice in shard_slices for table in read_shard_slice(shard_slice))


def load(
    name: str | os.PathLike[str] = "default",
    *,
    split: Any = None,
    streaming: bool = False,
    seed: int | None = None,
    n_move: int | None = None,
    holdout: Iterable[int] | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
) -> Any:
    """Build a dataset, or reuse its cached build, and return it as `datasets.load_dataset` would.

    Args:
        name: "default", "robust" or the path of a spec file.
        split: The name of one split, or None for all splits.
        streaming: Whether to return iterable datasets.
        seed: The seed of both generation and splitting. The default is the seed of the spec.
        n_move: The number of move_to rows of "default", from 0 to 1,200. The default is 1,000.
        holdout: The bays of "default" that occur only in test_ood. The default is 56 to 60.
        cache_dir: The cache directory. The default is that of `datasets`.

    Returns:
        A `DatasetDict`, or a `Dataset` if `split` is given. With `streaming`, their iterable counterparts.

    Raises:
        commandset.InputError: The spec is invalid, or `n_move` or `holdout` is invalid or used with another spec.
    """
    source: dict[str, Any] = {"config_name": name} if name in BUILTIN_SPEC_NAMES else {"spec": os.fspath(name)}
    cache = None if cache_dir is None else os.fspath(cache_dir)
    builder = RobotCommands(cache, **source, seed=seed, n_move=n_move, holdout=holdout)
    if streaming:
        return builder.as_streaming_dataset(split)
    builder.download_and_prepare()
    return builder.as_dataset(split)
