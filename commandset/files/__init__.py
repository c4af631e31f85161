"""Read labelled commands from data files and Python objects into Arrow tables of validated rows.

A reader (`csv`, `json`, `arrow`, `xlsx`, `nlu`) decodes one file format into records, `column_mapping` identifies the
text and target columns, and `row_parser` turns the records into rows. `reading` is the entry point.
`annotations` validates the optional `spans` and `augmentation` columns.

- To add a file format, write a reader and register it in `reading._READERS`. The docstring of `reading` has the steps.
- To add a set of column names, in any file format, add a `RecordLayout` to `column_mapping.RECORD_LAYOUTS`.
"""
