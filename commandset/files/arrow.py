"""Read Parquet files, Arrow streams and Python objects (mappings, datasets, tables, data frames) as records.

Decoded sizes are bounded, so that a small file cannot exhaust memory.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from commandset.errors import InputError, quote_value
from commandset.files import limits
from commandset.files.base import (
    ColumnBatch,
    NumberedRecords,
    RecordSection,
    flatten_batches,
    is_json_type,
    should_use_batch,
)
from commandset.files.chat import drop_null_fields
from commandset.files.column_mapping import normalize_column, resolve_columns
from commandset.files.limits import CHUNK_BYTES, MAX_PARQUET_ROWS, create_size_error, get_decompression_limit
from commandset.files.options import ReadOptions
from commandset.files.review import REVIEW_COLUMNS, is_review_record
from commandset.schema.json_values import describe_value, parse_json
from commandset.utils.row_schema import CHUNK_ROWS

_STRING_TYPES = (pa.string(), pa.large_string(), pa.string_view())
_LIST_TYPES = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


def select_used_columns(schema: pa.Schema, options: ReadOptions, source: str) -> list[str]:
    """Return the used columns of `schema`, possible split columns included. Others, such as audio, stay undecoded."""
    try:
        mapping = resolve_columns(tuple(schema.names), options)
    except InputError as error:
        raise error.with_location(source) from None
    used_names = {mapping.text, mapping.call, mapping.split, mapping.tools, *mapping.extras}
    used_names |= {argument.column for argument in mapping.arguments}
    used_names |= {
        name
        for name in schema.names
        if normalize_column(name) in REVIEW_COLUMNS and is_review_record(dict.fromkeys(schema.names))
    }
    for field in schema if mapping.split is None and not options.resplit else ():
        data_type = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        is_text = data_type in _STRING_TYPES or _has_json_type(data_type) or field.name in _get_class_labels(schema)
        if is_text or (pa.types.is_struct(data_type) and "split" in data_type.names):
            used_names.add(field.name)
    return [name for name in dict.fromkeys(schema.names) if name in used_names]


def iter_arrow_records(schema: pa.Schema, batches: Iterable[pa.Table | pa.RecordBatch], source: str) -> NumberedRecords:
    """Yield the rows of `batches`, numbered from 1, as a `ColumnBatch` where possible and as records otherwise."""
    labels, line = _get_class_labels(schema), 1
    for batch in batches:
        slice_length = max(1, min(CHUNK_ROWS, len(batch) * CHUNK_BYTES // (compute_batch_bytes(batch) + 1)))
        has_labels = not labels.keys().isdisjoint(batch.column_names)
        for start in range(0, len(batch), slice_length):
            table = _decode_span_dictionaries(pa.table(batch.slice(start, slice_length)))
            if should_use_batch(len(table)) and not has_labels and all(map(is_json_type, table.schema.types)):
                columns = {name: table[name].combine_chunks() for name in table.column_names}
                yield line, ColumnBatch(line + np.arange(len(table)), columns, partial(_take_records, table, source))
            else:
                records = enumerate(_iter_table_records(table, labels, source), line)
                yield from _decode_json_columns(records, table.schema, source)
            line += len(table)


def _decode_span_dictionaries(table: pa.Table) -> pa.Table:
    """Return `table` without dictionary encoding in a `spans` column, which would rule out a `ColumnBatch`."""
    if (index := table.schema.get_field_index("spans")) < 0 or not pa.types.is_list(table[index].type):
        return table
    return table.set_column(index, "spans", table[index].cast(_normalize_type(table[index].type, pa.float32())))


def _take_records(table: pa.Table, source: str, row_indices: Sequence[int]) -> Iterable[dict[str, Any]]:
    return _iter_table_records(table.take(pa.array(row_indices, pa.int64())), {}, source)


def _iter_table_records(table: pa.Table, labels: dict[str, list[str]], source: str) -> Iterable[dict[str, Any]]:
    names, columns = table.column_names, []
    for name, column in zip(names, table.columns, strict=True):
        try:
            is_shared = _is_tools_dictionary(name, column)
            columns.append(_to_shared_values(column) if is_shared else _to_python_values(column, labels.get(name)))
        except (ValueError, OverflowError, KeyError, RecursionError, pa.ArrowException) as error:
            problem = f"the column {quote_value(name)} cannot be read ({quote_value(str(error))})."
            raise InputError(f"{problem} Store it as text.", source) from None
    return map(dict, map(zip, repeat(names), zip(*columns, strict=True)))


def _has_json_type(data_type: pa.DataType) -> bool:
    """Return whether `data_type` is or contains Arrow's JSON extension type, which `datasets.Json` writes."""
    child_types = (data_type.field(index).type for index in range(data_type.num_fields))
    return isinstance(data_type, pa.JsonType) or any(map(_has_json_type, child_types))


def _decode_json_columns(records: NumberedRecords, schema: pa.Schema, source: str) -> NumberedRecords:
    """Yield `records` with their values of the JSON extension type parsed."""
    # The text of a `tools` column is the key under which its parsed definitions are cached.
    types = {
        field.name: field.type
        for field in schema
        if _has_json_type(field.type) and not (field.name == "tools" and isinstance(field.type, pa.JsonType))
    }
    for line, record in records:
        for name, data_type in types.items():
            try:
                record[name] = _decode_json_value(record[name], data_type)
            except InputError as error:
                raise InputError(f"in the column {quote_value(name)}, {error.problem}", source, line) from None
        yield line, record


def _decode_json_value(value: Any, data_type: pa.DataType) -> Any:
    if isinstance(data_type, pa.JsonType) and isinstance(value, str):
        return parse_json(value)
    if isinstance(value, list) and data_type.num_fields:
        return [_decode_json_value(item, data_type.value_type) for item in value]
    if isinstance(value, dict) and data_type.num_fields:
        is_map = pa.types.is_map(data_type)
        return {
            key: _decode_json_value(item, data_type.item_type if is_map else data_type.field(key).type)
            for key, item in value.items()
        }
    return value


def _get_class_labels(schema: pa.Schema) -> dict[str, list[str]]:
    """Return the names of each ClassLabel column. `datasets` stores integers, with the names in `schema` metadata."""
    try:
        features = json.loads((schema.metadata or {})[b"huggingface"])["info"]["features"]
        return {name: list(feature["names"]) for name, feature in features.items() if "names" in feature}
    except KeyError, ValueError, TypeError, AttributeError, RecursionError:
        return {}


def _to_python_values(column: pa.Array | pa.ChunkedArray, labels: list[str] | None) -> list[Any]:
    if column.type != (data_type := _normalize_type(column.type, pa.float64())):
        # Casting through string keeps a float32 0.7 at 0.7.
        column = column.cast(_normalize_type(column.type, pa.string())).cast(data_type)
    if pa.types.is_nested(data_type):
        return list(map(drop_null_fields, column.to_pylist(maps_as_pydicts="strict")))
    values = column.to_pylist()
    return list(map(dict(enumerate(labels)).get, values)) if labels and pa.types.is_integer(data_type) else values


def _normalize_type(data_type: pa.DataType, float_type: pa.DataType) -> pa.DataType:
    """Return `data_type` without dictionary encoding, with plain lists, and with `float_type` instead of float32."""
    if pa.types.is_dictionary(data_type):
        return _normalize_type(data_type.value_type, float_type)
    if pa.types.is_struct(data_type):
        return pa.struct([field.with_type(_normalize_type(field.type, float_type)) for field in data_type])
    if pa.types.is_map(data_type):
        key_type = _normalize_type(data_type.key_type, float_type)
        return pa.map_(key_type, _normalize_type(data_type.item_type, float_type))
    if isinstance(data_type, _LIST_TYPES):
        return pa.list_(data_type.value_field.with_type(_normalize_type(data_type.value_type, float_type)))
    if pa.types.is_null(data_type):  # Arrow corrupts a list of nulls when casting it to the same type.
        return pa.string()
    return float_type if data_type == pa.float32() else data_type


def _is_tools_dictionary(name: str, column: pa.Array | pa.ChunkedArray) -> bool:
    """Return whether `column` is a dictionary-encoded `tools` column. Its long values are never copied per row."""
    data_type = column.type.value_type if pa.types.is_list(column.type) else column.type
    return name == "tools" and pa.types.is_dictionary(data_type) and data_type.value_type == pa.string()


def _to_shared_values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    if isinstance(column, pa.ChunkedArray):
        return [value for chunk in column.chunks for value in _to_shared_values(chunk)]
    if pa.types.is_list(column.type):
        items = iter(_to_shared_values(column.flatten()))
        return [list(islice(items, length or 0)) for length in column.value_lengths().to_pylist()]
    used_indices = column.indices.unique()
    strings = dict(zip(used_indices.to_pylist(), column.dictionary.take(used_indices).to_pylist(), strict=True))
    return list(map(strings.__getitem__, column.indices.to_pylist()))


def compute_batch_bytes(batch: pa.Table | pa.RecordBatch) -> int:
    return sum(
        column.nbytes if _is_tools_dictionary(name, column) else compute_decoded_bytes(column)
        for name, column in zip(batch.column_names, batch.columns, strict=True)
    )


def compute_decoded_bytes(column: pa.Array | pa.ChunkedArray) -> int:
    """Return the size of `column` in bytes after dictionary decoding."""
    data_type = column.type
    if isinstance(column, pa.ChunkedArray):
        return sum(map(compute_decoded_bytes, column.chunks))
    if pa.types.is_dictionary(data_type) and data_type.value_type in (pa.string(), pa.binary(), pa.large_string()):
        lengths = pc.binary_length(column.dictionary).take(column.indices)
        return 4 * len(column) + pc.sum(lengths, min_count=0).as_py()
    if pa.types.is_struct(data_type):
        return sum(map(compute_decoded_bytes, column.flatten()))
    if isinstance(data_type, _LIST_TYPES):
        return compute_decoded_bytes(column.values if pa.types.is_map(data_type) else column.flatten())
    return column.nbytes


def read_parquet(source: str, options: ReadOptions) -> Iterator[RecordSection]:
    yield RecordSection(_read_parquet_records(source, options))


def read_arrow(source: str, options: ReadOptions) -> Iterator[RecordSection]:
    """Read `source` in the Arrow IPC streaming format, which `Dataset.save_to_disk` writes."""
    yield RecordSection(_read_ipc_records(source, options))


def _read_ipc_records(source: str, options: ReadOptions) -> NumberedRecords:
    with Path(source).open("rb") as file:
        try:
            stream = pa.ipc.open_stream(file)
            columns = select_used_columns(stream.schema, options, source)
            batches = (batch.select(columns) for batch in stream)
            yield from iter_arrow_records(stream.schema, _validate_batches(batches, source), source)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            problem = f"it cannot be read as an Arrow stream ({quote_value(str(error))}). Save it as Parquet."
            raise InputError(problem, source) from None


def _read_parquet_records(source: str, options: ReadOptions) -> NumberedRecords:
    with Path(source).open("rb") as file:
        try:
            parquet = _open_parquet(file, set())
            schema = parquet.schema_arrow
            columns = select_used_columns(schema, options, source)
            dictionary_paths, batch_size = _plan_bounded_read(parquet, columns, source)
            flat_columns = dictionary_paths.intersection(columns) - {"tools"}
            dictionary_paths -= _find_short_string_columns(_open_parquet(file, flat_columns), flat_columns)
            batches = _open_parquet(file, dictionary_paths).iter_batches(batch_size, columns=columns, use_threads=False)
            yield from iter_arrow_records(schema, _validate_batches(batches, source), source)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            problem = f"it cannot be read as Parquet ({quote_value(str(error))}). Export it again."
            raise InputError(problem, source) from None


def _open_parquet(file: BinaryIO, dictionary_paths: set[str]) -> pq.ParquetFile:
    return pq.ParquetFile(file, read_dictionary=list(dictionary_paths), pre_buffer=False, buffer_size=2**20)


def _plan_bounded_read(parquet: pq.ParquetFile, columns: list[str], source: str) -> tuple[set[str], int]:
    """Return the paths of the `columns` to keep dictionary-encoded, and the batch size in rows.

    One stored string may decode to a million copies. A dictionary can stay encoded until its size is measured. With
    DELTA_BYTE_ARRAY, where a string is the prefix of the next, only a small batch size bounds memory.
    """
    metadata, limit = parquet.metadata, get_decompression_limit(source)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    if (row_count := max(metadata.num_rows, sum(group.num_rows for group in groups))) > MAX_PARQUET_ROWS:
        raise InputError(f"it has {row_count:,} rows; the limit is {MAX_PARQUET_ROWS:,}. Split it.", source)
    if sum(group.total_byte_size for group in groups) > limit:
        raise create_size_error(source)
    # This raises on a corrupt footer, on which `group.column` below would abort the process. It retains no data.
    parquet.scan_contents(columns, batch_size=32)
    prefixes = tuple(f"{name}." for name in columns)
    paths = [metadata.schema.column(index).path for index in range(metadata.num_columns)]
    used_paths = {index: path for index, path in enumerate(paths) if f"{path}.".startswith(prefixes)}
    chunks = [(path, group.column(index)) for group in groups if group.num_rows for index, path in used_paths.items()]
    if sum(chunk.num_values for _, chunk in chunks) > limit:
        raise create_size_error(source)
    dictionary_paths = {path for path, chunk in chunks if chunk.has_dictionary_page}
    dictionary_paths -= {path for path, chunk in chunks if any("DELTA" in name for name in chunk.encodings)}
    return dictionary_paths, 32 if any("DELTA_BYTE_ARRAY" in chunk.encodings for _, chunk in chunks) else CHUNK_ROWS


def _find_short_string_columns(parquet: pq.ParquetFile, columns: set[str]) -> set[str]:
    """Return the `columns` whose dictionary entries are short enough to decode directly, which is faster."""
    for group_index in range(parquet.num_row_groups if columns else 0):
        # Reading the first row loads the entire dictionary of its row group.
        for batch in islice(parquet.iter_batches(1, [group_index], sorted(columns), use_threads=False), 1):
            for name, column in zip(batch.column_names, batch.columns, strict=True):
                max_length = pa.types.is_dictionary(column.type) and pc.max(pc.binary_length(column.dictionary)).as_py()
                if (max_length or 0) * CHUNK_ROWS > limits.MAX_DECOMPRESSED_BYTES:
                    columns = columns - {name}
    return columns


def _validate_batches(batches: Iterator[pa.RecordBatch], source: str) -> Iterator[pa.RecordBatch]:
    total_bytes, limit = 0, get_decompression_limit(source)
    for batch in batches:
        batch.validate(full=True)
        total_bytes += compute_batch_bytes(batch)
        if total_bytes > limit:
            raise create_size_error(source)
        yield batch


def iter_python_records(rows: Any, name: str, options: ReadOptions) -> NumberedRecords:
    return flatten_batches(iter_python_batches(rows, name, options))


def iter_python_batches(rows: Any, name: str, options: ReadOptions) -> NumberedRecords:
    """Return the records of `rows`, batched where `rows` is backed by Arrow. `name` identifies it in errors."""
    is_dataset = hasattr(rows, "with_format") and hasattr(rows, "features")
    if is_dataset and not hasattr(rows, "data"):
        return _iter_streaming_dataset(rows)
    if is_dataset and rows.format["type"] == "custom":
        # The Arrow stream of a Dataset bypasses `with_transform`, which only row iteration applies.
        return enumerate(rows, 1)
    if is_dataset:
        # `iter` applies `select`, `shuffle` and `filter`, which `data` does not.
        schema, tables = rows.features.arrow_schema, rows.with_format("arrow").iter(CHUNK_ROWS)
    elif hasattr(rows, "__arrow_c_stream__"):
        try:
            tables = [pa.table(rows)]
        except (pa.ArrowException, ValueError) as error:
            problem = f"a column mixes types or occurs twice ({quote_value(str(error))}). Pass a list of dicts."
            raise InputError(problem, name) from None
        schema = tables[0].schema
    elif isinstance(rows, Mapping | str | bytes) or not isinstance(rows, Iterable):
        raise InputError(f"expected rows such as a list of dicts or one Dataset, not {describe_value(rows)}.", name)
    else:
        return enumerate(rows, 1)
    column_indices = [schema.names.index(column) for column in select_used_columns(schema, options, name)]
    return iter_arrow_records(schema, (table.select(column_indices) for table in tables), name)


def _iter_streaming_dataset(dataset: Any) -> NumberedRecords:
    labels = {name: feature.names for name, feature in (dataset.features or {}).items() if hasattr(feature, "names")}
    for line, row in enumerate(dataset.with_format(None), 1):
        decoded_labels = {name: dict(enumerate(names)).get(row[name]) for name, names in labels.items()}
        yield line, {name: drop_null_fields(value) for name, value in row.items()} | decoded_labels
