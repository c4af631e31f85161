"""Size limits, above which input is rejected immediately. docs/limits.md lists them for users."""

MAX_ROW_CHARACTERS = 100_000  # a text, or a target
MAX_RECORD_BYTES = 4 * 2**20  # one line or record of a data file, other columns included
MAX_NESTING = 32  # JSON values, YAML, and template brackets and rules
MAX_SPEC_BYTES = 4 * 2**20
MAX_LIST_FILE_BYTES = 16 * 2**20
MAX_SPEC_VALUES = 500_000  # counted with aliases expanded
MAX_SPEC_ERRORS = 30  # errors reported per run
MAX_TEMPLATE_CHARACTERS = 20_000
MAX_TEMPLATE_PARTS = 200_000  # one sentence, with its rules and permutations expanded
MAX_PERMUTED_PARTS = 6
MAX_INFLECTED_NUMBERS = 1000  # the numbers of one range, nearest to zero, that get every gender and case
MAX_GENERATED_ROWS = 50_000_000
MAX_SHUFFLED_ROWS = 1_000_000  # total expansions of all sentences, with `sampling: shuffle`
MAX_SEQUENCE_STEPS = 8
MAX_SPLITS = 100
MAX_MODEL_WORDS = 1000  # words and punctuation marks per training text
MAX_MODEL_VALUES = 20_000  # distinct values in the output vocabulary, which are not copied from the text
