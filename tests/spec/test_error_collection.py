import re

import pytest

import commandset
from helpers import run_cli, write_file

# Each line that ends in "#!" must produce exactly one error, and no other line may produce any.
SPECS = {
    "all error types": """
        nmae: shed  #!
        seed: soon  #!
        rules:
          please: (please|kindly  #!
          ask: <please> now
          loop: again <loop>  #!
        lists:
          bed: {rnage: [1, 9]}  #!
          pot: {range: [1, 20]}
          tray: {range: [9, 1]}  #!
          crop:
            - basil
            - {out: mint}  #!
          pace:
            - {in: "(slow", out: 1}  #!
            - {in: "fast]", out: 2}  #!
        tools:
          water:
            args:
              bed: {type: int}  #!
              pot: {type: integer, maximum: 9}
              litres: {type: number, default: lots}  #!
            sentences:
              - <ask> water pot {pot}  # The error is in its rule.
              - water bed {bed} and {crop:_} {1..9:pot}
              - {txt: soak it}  #!
              - water pot {pot}  #!
              - rinse pot {pot}  # The same list violates the same schema.
              - drench {pto}  #!
              - sprinkle  #!
              - {text: "mist {1..3:pot}", weight: heavy}  #!
            rows: 100000
            role: boss  #!
          stop:
            sentences: [stop, halt]
            rows: 3
            rows: 2  #!
        holdout:
          test: {phrasings: 0.1}  #!
        """,
    "misspelled section causes no cascading or suppressed errors": """
        list:  #!
          bed: [1, 2]
        tools:
          water:
            arg: {bed: integer}  #!
            sentences:
              - water {bed}
              - {text: soak, args: {bed: 1}}
              - soak [it  #!
          stop:
            sentences: [stop]
            rows: 2  #!
        """,
    "invalid element in scalar list": """
        columns:
          - [a]  #!
          - [b]  #!
          - text  #!
        lists:
          n:
            range: [1, x]  #!
            words: perhaps  #!
        tools:
          stop:
            sentences:
              - "stop {n}"
              - stop at dock #3  #!
              - <nothing>  #!
        """,
}


@pytest.mark.parametrize("command", ["build", "show"])
@pytest.mark.parametrize("text", SPECS.values(), ids=SPECS)
def test_each_error_reported_once_with_line(tmp_path, text, command):
    spec = write_file(tmp_path / "spec.yaml", text)
    result = run_cli(command, spec, *(["-o", tmp_path / "out"] if command == "build" else []))
    expected_lines = [number for number, line in enumerate(spec.read_text().split("\n"), 1) if line.endswith("#!")]
    assert result.exit_code == 2
    assert [
        int(re.match(r"error: .*?, line (\d+): ", line)[1]) for line in result.stderr.splitlines()
    ] == expected_lines
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("line", ["rules: {{{}}}", "lists: {{{}}}", "{{{}}}"])
def test_error_count_is_capped(tmp_path, line):
    spec = write_file(tmp_path / "spec.yaml", line.format(", ".join(f"k{index}: <r{index}>" for index in range(500))))
    with pytest.raises(commandset.InputError) as exc_info:
        commandset.show(spec)
    lines = str(exc_info.value).split("\n")
    assert (len(lines), exc_info.value.line) == (31, 1)
    assert "more than these 30" in lines[-1]
