"""Size limits of the file readers. docs/limits.md lists them for users."""

from pathlib import Path

from commandset.errors import InputError

MAX_COLUMNS = 2_000
MAX_TITLE_ROWS = 100  # rows above a table's header
MAX_PARQUET_ROWS = 50_000_000
# A file may decompress to MAX_DECOMPRESSED_BYTES or to MAX_COMPRESSION_RATIO times its size, whichever is larger.
MAX_DECOMPRESSED_BYTES = 256 * 2**20
MAX_COMPRESSION_RATIO = 200
# A sheet may span this many cells, blanks included, or 20 times its non-empty cells, whichever is larger.
MAX_SHEET_CELLS = 5_000_000

CHUNK_BYTES = 16 * 2**20  # A chunk of long rows ends at this size, before it reaches CHUNK_ROWS.
BLOCK_LINES = 25_000  # approximate number of text lines that Arrow parses at a time
MIN_BATCH_ROWS = 200  # Fewer rows are faster to read as individual records.


def get_decompression_limit(source: str) -> int:
    return max(MAX_DECOMPRESSED_BYTES, MAX_COMPRESSION_RATIO * Path(source).stat().st_size)


def create_size_error(source: str) -> InputError:
    problem = f"it decompresses to more than the limit of {get_decompression_limit(source):,} bytes."
    return InputError(f"{problem} Split it, or save it as CSV or JSON Lines.", source)
