"""Serialize rows in each file format and read them back, for the tests and the fuzzer."""

import csv
import io
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from commandset.files.options import ReadOptions
from commandset.files.reading import read_file
from commandset.utils.row_schema import ROW_SCHEMA


def to_csv_bytes(grid, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **dialect).writerows(grid)
    return text.getvalue().encode(errors="surrogatepass")


def to_xlsx_bytes(grid=None, sheets=None, edit=None):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in (sheets or {"Sheet1": grid}).items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(workbook.worksheets[0])
    workbook.save(data := io.BytesIO())
    return data.getvalue()


def rewrite_zip_parts(data, transforms):
    """Return the ZIP archive `data` with each part named in `transforms` passed through its function."""
    with zipfile.ZipFile(io.BytesIO(data)) as source_zip, zipfile.ZipFile(buffer := io.BytesIO(), "w", 8) as output_zip:
        for name in dict.fromkeys([*source_zip.namelist(), *transforms]):
            content = source_zip.read(name) if name in source_zip.namelist() else b""
            output_zip.writestr(name, transforms.get(name, bytes)(content))
    return buffer.getvalue()


def to_parquet_bytes(table, **options):
    pq.write_table(table, data := io.BytesIO(), **options)
    return data.getvalue()


def to_jsonl_bytes(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def serialize_grid(grid, suffix):
    records = [dict(zip(grid[0], row, strict=True)) for row in grid[1:]]
    return {
        "csv": lambda: to_csv_bytes(grid),
        "tsv": lambda: to_csv_bytes(grid, "\t"),
        "xlsx": lambda: to_xlsx_bytes(grid),
        "jsonl": lambda: to_jsonl_bytes(records),
        "json": lambda: json.dumps(records, indent=1).encode(),
        "parquet": lambda: to_parquet_bytes(pa.Table.from_pylist(records)),
    }[suffix]()


def collect_rows(tables):
    tables = list(tables)
    assert all(table.select(ROW_SCHEMA.names).schema == ROW_SCHEMA for table in tables)
    return [row for table in tables for row in table.to_pylist()]


def write_and_read(directory, name, content, tools=(), **options):
    (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return collect_rows(read_file(directory / name, ReadOptions(**options), {tool.name: tool for tool in tools}))


def get_column(rows, name):
    return [row[name] for row in rows]


def get_text_target_pairs(rows):
    return [(row["text"], row["target"]) for row in rows]
