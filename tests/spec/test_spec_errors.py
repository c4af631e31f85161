import pytest

from helpers import run_cli, write_file

GO = "tools:\n  go:\n    args: {bay: {type: integer, maximum: 9}}\n    sentences:\n      - "
STOP = "tools:\n  stop:\n    sentences:\n      - "
BAYS = "lists: {bay: {range: [1, 9]}}\n"
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
RULE_BOMB = "rules:\n  r0: (a|b)\n" + "".join(f"  r{n + 1}: {f'<r{n}>' * 9}\n" for n in range(20))
RULE_CHAIN = "rules:\n" + "".join(f"  r{n}: a <r{n + 1}>\n" for n in range(99)) + "  r99: a\n"

INVALID_SPECS = {
    "misspelled key": (STOP + "stop\n    row: 1", 5, "unknown key 'row'. Did you mean 'rows'?"),
    "misspelled schema keyword": ("tools:\n  go:\n    args:\n      bay: {maximun: 3}", 4, "Did you mean 'maximum'?"),
    "unknown type": ("tools:\n  go:\n    args:\n      bay: {type: int}", 4, "The types are"),
    "remote schema": ("tools:\n  go:\n    args:\n      bay: {$ref: other.json}", 4, "cannot use `$ref`"),
    "invalid default": ("tools:\n  go:\n    args:\n      bay: {type: integer, default: x}", 4, "violates its schema"),
    "unknown list": (BAYS + GO + "go {bya}", 6, "no list 'bya'. Did you mean 'bay'?"),
    "unknown rule": (STOP + "<please> stop", 4, "no rule 'please'"),
    "unknown argument": (BAYS + GO + "go {bay} {bay:aisle}", 6, "no argument 'aisle'"),
    "unknown fixed argument": (STOP + "{text: stop, args: {hard: true}}", 4, "no argument 'hard'"),
    "missing argument": (BAYS + GO + "go [{bay}]", 6, "needs the argument 'bay'"),
    "argument filled twice": (BAYS + GO + "from {bay} to {bay}", 6, "two values"),
    "range exceeds schema": ("lists: {bay: {range: [1, 10]}}\n" + GO + "go {bay}\n    rows: 1", 6, "10 is greater"),
    "value type mismatch": ("lists: {bay: [1, two]}\n" + GO + "go {bay}", 6, "'two' is not of type"),
    "list name differs from argument": (
        "lists: {pace: {values: {slowly: 0.2}}}\n"
        "tools: {go: {args: {speed: {type: number, default: 0.5}}, sentences: ['go {pace}']}}",
        2,
        "Write {pace:speed}",
    ),
    "list unbound in one sentence": (
        "lists: {pace: {values: {crawl: 0.1, race: 9}}}\ntools:\n  go:\n"
        "    args: {speed: {type: number, maximum: 1, default: 0.5}}\n"
        "    sentences:\n      - roll {pace:_}\n      - move {pace}",
        7,
        "Write {pace:speed}, with list values that are valid for that argument, or {pace:_}",
    ),
    "literal list unbound in one branch": (
        "lists: {spots: [dock, lift]}\n"
        "tools: {go: {args: {to: {default: home}}, sentences: ['(go to {spots:to}|visit {spots})']}}",
        2,
        "Write {spots:to}",
    ),
    "inline range unbound": (GO + "go {1..9}", 5, "Write {1..9:bay}"),
    "argument named _": ("tools: {go: {args: {_: string}}}", 1, "discards a value"),
    "placeholder": (
        "lists: {spot: [a]}\ntools: {go: {args: {to: {}}, sentences: [{text: 'go {spot}', args: {to: ['{spot}']}}]}}",
        2,
        "would be the label",
    ),
    "unquoted placeholder": (BAYS + GO + "{text: 'go {bay}', args: {bay: {bay}}}", 6, "would be the label"),
    "placeholder in a list": ("lists:\n  n: [1]\n  m: [{in: '{n} feet', out: '{n}'}]", 3, "would be the label"),
    "inner call violates schema": (
        GO + "go {1..2:bay}\n  sequence:\n    args: {calls: array}\n"
        "    sentences: [{text: twice, args: {calls: [{tool: go, bay: 1}, {tool: go, bay: 12}]}}]",
        8,
        "12 is greater",
    ),
    "rasa": (STOP + "stop at the [lift](place)", 4, "Rasa's"),
    "rasa with json": (STOP + """'stop at the [lift]{"entity": "place"}'""", 4, "Rasa's"),
    "rhasspy range": (STOP + "stop in (1..5) seconds", 4, "{0..100:argument}"),
    "rhasspy substitution": (STOP + "stop (hard:true|soft:false)", 4, "Rhasspy's"),
    "rhasspy list": (STOP + "stop at $places", 4, "Rhasspy's"),
    "chatito": (STOP + "stop at @[place]", 4, "Chatito's"),
    "number spelling collision": (
        "lists:\n  n: {range: [1, 20], step: 0.5, spellings: [{'.': ''}]}",
        2,
        "15 and 1.5 are both spelt '15'",
    ),
    "fraction without words": ("language: zu\nlists: {n: {range: [0, 1], step: 0.5, words: true}}", 2, "0.5 has no"),
    "incorrect rbnf spelling": ("language: sl\nlists: {n: {range: [1, 4000], words: true}}", 2, "4000 has no words"),
    "unknown form": ("language: de\nlists: {n: {range: [1, 2], words: true, forms: feminin}}", 2, "'feminine'?"),
    "misspelled key of a range": ("lists:\n  n: {range: {from: 1, to: 2, stepp: 1}}", 2, "'step'?"),
    "range without an end": ("lists:\n  n: {range: {from: 1}}", 2, "lacks the key `to`"),
    "multiplier of zero": ("lists:\n  n: {range: [1, 2], multiplier: 0}", 2, "multiplier of 0"),
    "missing list file": ("lists:\n  n:\n    file: stock.txt", 3, "no file 'stock.txt'"),
    "entry without text": ("lists:\n  n:\n    - {in: inward}\n    - {out: outward}", 4, "lacks `in`"),
    "negative at_most": (STOP + "stop\n    rows: {at_most: -1}", 5, "cannot be -1"),
    "unknown role": (STOP + "stop\n    role: halt", 5, "'none' or 'stop'"),
    "no-action tool with stop role": ("tools:\n  None:\n    role: stop", 3, "cannot have the role `stop`"),
    "no-action tool with required argument": ("tools:\n  idle:\n    role: none\n    args: {why: string}", 3, "'why'"),
    "misspelled held-out value": (BAYS + GO + "go {bay}\nholdout:\n  ood: {args: {bay: [1, 77]}}", 8, "77 matches"),
    "number sign parsed as comment": (STOP + "stop at dock #3", 4, "Put the whole text in quotes"),
    "misspelled holdout argument": (BAYS + GO + "go {bay}\nholdout:\n  ood: {args: {bay: [1], bya: [2]}}", 8, "'bya'"),
    "unclosed bracket": (STOP + "go [to", 4, "never closes its '['"),
    "unmatched closing bracket": (STOP + "go) to", 4, "unmatched ')'"),
    "alternative then permutation": (STOP + "(a|b;c)", 4, "mixes '|' and ';'"),
    "permutation then alternative": (STOP + "(a;b|c)", 4, "mixes '|' and ';'"),
    "empty template": (STOP + "''", 4, "empty"),
    "template that can be empty": (STOP + "'[stop]'", 4, "can be empty"),
    "unquoted option": (STOP + "[please] stop", 4, "must itself be in quotes"),
    "unquoted list": (BAYS + GO + "{bay}", 6, "Put the sentence in quotes"),
    "circular rule": ("rules:\n  a: x <b>\n  b: y <a>\n", 3, "includes itself (a -> b -> a)"),
    "duplicate key": (STOP + "stop\n  stop: {}", 5, "already on line 2"),
    "too many rows": (STOP + "(stop|halt)\n    rows: 3", 5, "can generate 2 distinct"),
    "negative rows": (STOP + "(stop|halt)\n    rows: -1", 5, "can generate 2 distinct"),
    "non-numeric rows": (STOP + "stop\n    rows: many", 5, "cannot be 'many'"),
    "rows omitted with too many expansions": (STOP + "a {1..99999} {1..99999}", 2, "Set `rows:`"),
    "mostly duplicate expansions": (STOP + f"a{' [a]' * 40}\n    rows: 50", 5, "produce duplicates"),
    "reserved character": (STOP + '"stop\\x01"', 4, "reserved"),
    "lone surrogate": (STOP + '"stop\\ud800"', 4, "is not YAML"),
    "split fractions above one": (STOP + "stop\nsplit: {train: 0.9, val: 0.2}", 5, "add up to 1"),
    "holdout matches no rows": (BAYS + GO + "go {bay}\nholdout:\n  ood: {args: {bay: [57]}}", 8, "matches nothing"),
    "holdout matches all rows": (GO + "go {1..1:bay}\nholdout:\n  ood: {args: {bay: [1]}}", 7, "matches everything"),
    "unknown column": (STOP + "stop\ncolumns: [bay]", 5, "no tool has an argument 'bay'"),
    "missing file": ("files: [logged.csv]", 1, "no file 'logged.csv'"),
    "language without numbers": ("language: zz\nlists:\n  n: {range: [1, 2], words: true}", 3, "no number words"),
    "newer format": ("format_version: 2\nfuture: 1", 1, "Upgrade commandset"),
    "python tag": ("name: !!python/object/apply:os.getcwd []", 1, "tags"),
    "alias bomb": (ALIAS_BOMB, 7, "aliases expanded"),
    "recursive alias": ("a: &a [*a]", 1, "no finished anchor"),
    "deep yaml": ("a: " + "[" * 100_000, 1, "nested deeper than 32"),
    "deep template": (STOP + "(" * 5000 + "a" + ")" * 5000, 4, "nested deeper than 32"),
    "deep rules": (RULE_CHAIN, 33, "nested deeper than 32"),
    "rule bomb": (RULE_BOMB, 6, "past the limit"),
    "permutation too long": (STOP + "(a;b;c;d;e;f;g;h;i;j;k;l)", 4, "at most 6 parts"),
    "long template": (STOP + "a " * 20_000, 4, "20,000 characters"),
}


@pytest.mark.parametrize(("spec", "line", "message"), INVALID_SPECS.values(), ids=INVALID_SPECS)
def test_invalid_spec_reports_line_without_output(tmp_path, spec, line, message):
    result = run_cli("build", write_file(tmp_path / "spec.yaml", spec), "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert f"spec.yaml, line {line}: " in result.stderr
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"# " + b"x" * 2**22, "4,194,304 bytes"), (b"\nname: caf\xe9", "line 2: the byte 0xe9"), (b"", "no rows")],
    ids=["too large", "not UTF-8", "empty"],
)
def test_unreadable_spec_is_rejected(tmp_path, content, message):
    (tmp_path / "spec.yaml").write_bytes(content)
    result = run_cli("build", tmp_path / "spec.yaml", "-o", tmp_path / "out")
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_terminal_output_escapes_user_text(tmp_path):
    spec = write_file(tmp_path / "spec.yaml", 'tools: {"[red]\\e[2Jx": {sentences: ["\\\\[/b\\\\] \\e(a|b) :smile:"]}}')
    for command in (["show", spec], ["build", spec, "-o", tmp_path / "out"]):
        stdout = run_cli(*command).stdout
        assert "\x1b" not in stdout
        assert "[red]" in stdout
    assert "[/b] \\x1ba :smile:" in run_cli("show", spec).stdout
