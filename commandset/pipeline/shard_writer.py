"""Write splits as Parquet shards with their derived columns, collecting statistics from the written rows."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from commandset.errors import InputError, quote_value, suggest_name
from commandset.reporting.statistics import ChunkStatistics, DatasetStatistics, HoldoutValues
from commandset.schema.argument_table import JSON_TYPES, ParsedTargets, get_json_type_ids
from commandset.spec.loader import ROW_COLUMNS, DatasetSpec
from commandset.storage.manifest import compute_file_digest
from commandset.storage.row_store import RowStore, SplitIndex

ARROW_TYPES = {"string": pa.string(), "int64": pa.int64(), "float64": pa.float64(), "bool": pa.bool_()}
_DICTIONARY_COLUMNS = ["tool", "augmentation", "spans.list.element.argument"]
_DTYPE_BY_JSON_TYPES = {
    ("integer",): "int64",
    ("number",): "float64",
    ("integer", "number"): "float64",
    ("boolean",): "bool",
}


def _collect_argument_types(store: RowStore) -> dict[str, set[str]]:
    types: dict[str, set[str]] = {}
    for _, table in store.iter_chunks():
        entries = ParsedTargets(table["target"]).entries
        for pair in np.unique(
            entries.name_ids * len(JSON_TYPES) + get_json_type_ids(entries.values)[entries.value_ids]
        ).tolist():
            name, json_type = divmod(pair, len(JSON_TYPES))
            types.setdefault(entries.names[name], set()).add(JSON_TYPES[json_type])
    return types


def infer_column_dtypes(spec: DatasetSpec, store: RowStore, *, generated_only: bool) -> dict[str, str]:
    """Return the `datasets` dtype of each column. Mixed or nested values give a string column."""
    declared = [
        (arg, tool.args[arg].get("type"))
        for arg in spec.model.columns
        for tool in spec.tools.values()
        if arg in tool.args
    ]
    is_fully_declared = {arg for arg, _ in declared} == set(spec.model.columns) and all(
        json_type in JSON_TYPES for _, json_type in declared
    )
    types = {} if not spec.model.columns or (is_fully_declared and generated_only) else _collect_argument_types(store)
    for arg, json_type in declared:
        types.setdefault(arg, set()).update([json_type] if json_type in JSON_TYPES else [])
    for index, arg in enumerate(spec.model.columns):
        if arg not in types:
            known = {*types, *(arg for tool in spec.tools.values() for arg in tool.args)}
            problem = (
                f"no tool has an argument {quote_value(arg)} to make a column of. {suggest_name(arg, sorted(known))}"
            )
            raise spec.document.create_error(problem, ("columns", index))
    return dict.fromkeys(ROW_COLUMNS, "string") | {
        arg: _DTYPE_BY_JSON_TYPES.get(tuple(sorted(types[arg] - {"null"})), "string") for arg in spec.model.columns
    }


def _build_argument_column(arguments: ParsedTargets, arg: str, dtype: str, row_count: int) -> pa.Array:
    """Return the value of `arg` per row: null if no call has it, or if the calls of the row disagree."""
    entries = arguments.entries
    if arg not in entries.names:
        return pa.nulls(row_count, ARROW_TYPES[dtype])
    is_argument = entries.name_ids == entries.names.index(arg)
    is_null = get_json_type_ids(entries.values)[entries.value_ids] == JSON_TYPES.index("null")
    entry_indices = np.flatnonzero(is_argument & ~is_null)
    values = entries.values.take(entries.value_ids[entry_indices])
    if dtype == "string":
        values = pa.array(
            [json.loads(value) if value[0] == '"' else value for value in values.to_pylist()], pa.string()
        )
    try:
        values = values.cast(ARROW_TYPES[dtype])
    except pa.ArrowInvalid as error:
        raise InputError(
            f"{quote_value(arg)} does not fit an {dtype} column ({error}). Take it out of `columns`."
        ) from None
    index = np.full(row_count, -1)
    row = entries.row_indices[entry_indices]
    index[row] = np.arange(len(entry_indices))
    if arguments.is_list.any():
        # Compared after the cast, as one tool may write 1 where another writes 1.0.
        codes = values.dictionary_encode().indices.to_numpy()
        index[row[codes != codes[index[row]]]] = -1
        index[entries.row_indices[is_argument & is_null]] = -1
    return values.take(pa.array(index, mask=index < 0))


def append_derived_columns(
    table: pa.Table, arguments: ParsedTargets, dtypes: dict[str, str], annotation_names: Sequence[str]
) -> pa.Table:
    """Append the `tool` column and the argument columns of `dtypes` to `table`, before `annotation_names`."""
    codes, tools = arguments.row_tool_ids, arguments.tool_names
    table = table.append_column("tool", pa.array(tools, pa.string()).take(codes))
    for arg, dtype in list(dtypes.items())[len(ROW_COLUMNS) :]:
        if arg not in annotation_names:
            table = table.append_column(arg, _build_argument_column(arguments, arg, dtype, len(table)))
    return table.select(list(dtypes))


@dataclass
class SplitFileInfo:
    memory_bytes: int = 0
    file_bytes: int = 0
    file_digests: dict[str, str] = field(default_factory=dict)  # By relative path.


def _write_shard(tables: Iterator[pa.Table], path: Path) -> None:
    """Write `tables` to `path`. Arrow releases the GIL, so each is written while the next is computed."""
    first = next(tables)
    with (
        pq.ParquetWriter(path, first.schema, use_dictionary=_DICTIONARY_COLUMNS, write_statistics=False) as file,
        ThreadPoolExecutor(1) as writer,
    ):
        pending_write = writer.submit(file.write_table, first)
        for table in tables:
            pending_write.result()
            pending_write = writer.submit(file.write_table, table)
        pending_write.result()


def write_shards(
    splits: SplitIndex,
    dtypes: dict[str, str],
    holdout_values: HoldoutValues,
    languages: list[str],
    directory: Path,
    on_progress: Callable[[int], None],
) -> tuple[DatasetStatistics, dict[str, SplitFileInfo]]:
    (directory / "data").mkdir()
    statistics = DatasetStatistics(splits, holdout_values=holdout_values, languages=languages)
    file_infos = {name: SplitFileInfo() for name in splits.row_indices}

    def build_table(chunk: ChunkStatistics) -> pa.Table:
        rows = append_derived_columns(chunk.table, chunk.parsed_targets, dtypes, splits.columns[2:])
        file_infos[chunk.split].memory_bytes += rows.nbytes
        on_progress(statistics.row_count)
        return rows

    for (name, index), chunks in groupby(statistics.scan_chunks(), lambda chunk: (chunk.split, chunk.shard_index)):
        file = f"data/{name}-{index:05}-of-{splits.count_shards(name):05}.parquet"
        _write_shard(map(build_table, chunks), directory / file)
        file_infos[name].file_digests[file] = compute_file_digest(directory / file)
        file_infos[name].file_bytes += (directory / file).stat().st_size
    return statistics, file_infos
