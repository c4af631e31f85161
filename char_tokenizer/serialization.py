"""Read and write tokenizer files, which `PreTrainedTokenizerFast` loads without this package.

This module imports only the standard library, so that writing the files adds no start-up time.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from char_tokenizer.format import END, PAD, RESERVED, UNK, build_vocabulary

FORMAT_KEY, FORMAT_VERSION = "char_tokenizer_format", 1
CHAT_TEMPLATE = Path(__file__).with_name("chat_template.jinja").read_text(encoding="utf-8")
SPECIAL_TOKENS = {"pad_token": PAD, "eos_token": END, "unk_token": UNK}

SPECIAL_TOKEN_FLAGS = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
RESERVED_ADDED_TOKENS = [{"id": index, "content": token, **SPECIAL_TOKEN_FLAGS} for index, token in enumerate(RESERVED)]


def build_tokenizer_json(
    tokens: Sequence[str], added_tokens: Sequence[Mapping[str, Any]] = RESERVED_ADDED_TOKENS
) -> dict[str, Any]:
    """Return the content of tokenizer.json for `tokens`. BPE without merges is a character tokenizer."""
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [dict(sorted(entry.items())) for entry in added_tokens],
        "normalizer": None,
        "pre_tokenizer": None,
        "post_processor": None,
        "decoder": {"type": "Fuse"},
        "model": {
            "type": "BPE",
            "unk_token": UNK,
            "fuse_unk": False,
            "vocab": {token: index for index, token in enumerate(tokens)},
            "merges": [],
        },
    }


def parse_vocabulary(tokenizer_json: Mapping[str, Any], source: object) -> list[str]:
    """Return the tokens of `tokenizer_json` in id order. `source` names the file in errors."""
    model = tokenizer_json.get("model", {})
    ids = model["vocab"] if model.get("type") == "BPE" else {}
    tokens = build_vocabulary(ids)
    if (
        ids != {token: index for index, token in enumerate(tokens)}
        or tokenizer_json.get("normalizer")
        or tokenizer_json.get("pre_tokenizer")
        or (tokenizer_json.get("post_processor") or {}).get("special_tokens")
    ):
        raise ValueError(
            f"{source} is not a character tokenizer (PAD, END, UNK, then sorted characters). "
            "Load the `tokenizer` directory of a built dataset, or use CharTokenizer.from_dataset."
        )
    return tokens


def build_tokenizer_config(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return tokenizer_config.json for `settings`. It omits `auto_map`, which would require `trust_remote_code`."""
    merged = {
        "clean_up_tokenization_spaces": False,
        "model_input_names": ["input_ids", "attention_mask"],
        **settings,
        "tokenizer_class": "PreTrainedTokenizerFast",
        FORMAT_KEY: FORMAT_VERSION,
    }
    return dict(sorted(merged.items()))


def validate_tokenizer_version(version: object, source: object) -> None:
    if not isinstance(version, int) or version > FORMAT_VERSION:
        raise ValueError(
            f"{source} is a tokenizer of format {version!r}; this release reads up to {FORMAT_VERSION}. "
            "Upgrade commandset, or load it with AutoTokenizer."
        )


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    path.write_text(json.dumps(content, ensure_ascii=False, indent=2) + "\n", encoding="utf-8", newline="\n")


def write_tokenizer(characters: Iterable[str], directory: Path, *, no_action_tool: str = "none") -> None:
    """Write a tokenizer for `characters`, in any order, to `directory`.

    The chat template renders a reply without calls or content as a call of `no_action_tool`.
    """
    tokenizer_json = build_tokenizer_json(build_vocabulary(characters))
    # A JSON string is also a Jinja string, so this escapes any tool name.
    template = CHAT_TEMPLATE.replace('"none"', json.dumps(no_action_tool, ensure_ascii=False))
    directory.mkdir(parents=True, exist_ok=True)
    write_json(directory / "tokenizer.json", tokenizer_json)
    write_json(directory / "tokenizer_config.json", build_tokenizer_config(SPECIAL_TOKENS))
    (directory / "chat_template.jinja").write_text(template, encoding="utf-8", newline="\n")
