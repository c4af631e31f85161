import json
import re
import string

import pytest

import commandset
from char_tokenizer import CharTokenizer
from helpers import read_splits

# "sixtyy-one" and "sixty-fie" are typos of 61 and 65, which are not held out.
HOLDOUT_PATTERN = re.compile(
    r"(?<![\d.:])(5[6-9]|60)(?!\d)|"
    r"(?<!hundred )(?<!hundred and )(?<!hundred & )"
    r"(fifty[- ]?(six|seven|eight|nine)\b|"
    r"sixty(?!y?-[a-z]|y? ?(one|two|three|four|five|six|seven|eight|nine)))",
    re.IGNORECASE,
)


@pytest.mark.slow
def test_robust_config_has_expected_splits_and_coverage(tmp_path):
    directory = commandset.build("robust", output=tmp_path).folder
    splits = read_splits(directory)
    assert set(splits) == {"train", "val", "test", "test_ood", "test_phrasing"}
    for name in ("train", "val", "test", "test_phrasing"):
        assert {row["tool"] for row in splits[name]} == {"move_to", "emergency_stop", "get_battery", "say", "none"}
        assert [row["text"] for row in splits[name] if HOLDOUT_PATTERN.search(row["text"])] == []
    assert {row["bay"] for row in splits["test_ood"] if row["tool"] == "move_to"} >= set(range(56, 61))
    # Typos may hide a few of the spelled numbers from the pattern.
    assert sum(bool(HOLDOUT_PATTERN.search(row["text"])) for row in splits["test_ood"]) > 0.95 * len(splits["test_ood"])

    calls = [(row["text"], json.loads(row["target"])) for row in splits["train"]]
    moves = [call for _, call in calls if call["tool"] == "move_to"]
    assert {call["bay"] for call in moves} == set(range(1, 200)) - set(range(56, 61))
    assert {call["speed"] for call in moves} == {0.2, 0.4, 0.5, 0.8}
    assert all(call["text"] in text for text, call in calls if call["tool"] == "say")

    tokenizer = CharTokenizer.from_pretrained(directory / "tokenizer")
    assert tokenizer.unk_token_id not in tokenizer(string.printable[:95])["input_ids"]
