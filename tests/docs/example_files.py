"""What a page may take its reader to have: a spec, a build, a model, data files and repos on the Hub.

Each is made when an example first names it, unless the page has made or shown it.
"""

import json
import shutil
import string
from itertools import count, pairwise
from pathlib import Path

import pandas as pd

import commandset
from helpers import REPO_ROOT

SPEC = REPO_ROOT / "commandset" / "spec" / "builtin" / "default.yaml"
_WRITERS = {
    ".csv": lambda rows, path: rows.to_csv(path, index=False),
    ".tsv": lambda rows, path: rows.to_csv(path, index=False, sep="\t"),
    ".xlsx": lambda rows, path: rows.to_excel(path, index=False),
    ".parquet": lambda rows, path: rows.to_parquet(path),
    ".json": lambda rows, path: rows.to_json(path, orient="records"),
    ".jsonl": lambda rows, path: rows.to_json(path, orient="records", lines=True),
    ".log": lambda rows, path: path.write_text("\n".join(rows["text"]) + "\n", encoding="utf-8"),
}
_WRITERS[".txt"] = _WRITERS[".log"]


def _save_tiny_encoder(directory):
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{char}" for char in letters)]
    BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(directory)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(directory)


def _save_tiny_language_model(directory):
    from transformers import GPT2Config, GPT2LMHeadModel

    from char_tokenizer import CharTokenizer

    tokenizer = CharTokenizer.from_dataset([{"text": string.printable, "target": "{}"}])
    tokenizer.save_pretrained(directory)
    sizes = {"n_embd": 16, "n_layer": 1, "n_head": 1, "vocab_size": len(tokenizer)}
    GPT2LMHeadModel(GPT2Config(**sizes, bos_token_id=None, eos_token_id=1)).save_pretrained(directory)


# The loopback Hub serves tiny untrained models under these names. .ci/installs trains from the real encoder.
_PRETRAINED = {
    "sentence-transformers/all-MiniLM-L6-v2": _save_tiny_encoder,
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": _save_tiny_encoder,
    "HuggingFaceTB/SmolLM2-135M-Instruct": _save_tiny_language_model,
}


class ExampleFiles:
    def __init__(self, dataset, model, hub):
        """`dataset` is the default build, and `model()` gives a model of it."""
        self._dataset, self._model, self._hub = dataset, model, hub
        self._bays = count(100)  # No two files share a text, so that none leaks into another.

    def provide_file(self, name, words=()):
        """Makes `name` if it is something that readers have. `words` is the command that reads it."""
        path = Path(name)
        if len(name) > 100 or name in self._hub.repos or path.exists():
            return
        if name in ("out/default", "out/robot"):
            shutil.copytree(self._dataset, path)
        elif name == "out/model":
            shutil.copytree(self._model(), path)
        elif name in ("robot.yaml", "commands.yaml"):
            shutil.copy(SPEC, path)
        elif name.startswith("exported") and Path("out/exported").exists():  # the robot's copy
            shutil.copytree("out/exported", "exported", dirs_exist_ok=True)
        elif name == "probe_answers.jsonl":  # from a system that is always right
            shutil.copy("probes.jsonl", path)
        elif name == "user/repo":
            commandset.push(self._dataset, name)
        elif name in _PRETRAINED:
            _PRETRAINED[name](directory := Path(".pretrained", name))
            self._hub.create_repo(name, {file.name: file.read_bytes() for file in directory.iterdir()}, kind="model")
        elif words and name.endswith("/"):
            self.provide_file(f"{name}rows.csv", words)
        elif words and path.suffix in _WRITERS:
            path.parent.mkdir(parents=True, exist_ok=True)
            _WRITERS[path.suffix](self._generate_rows(words), path)

    def provide_pretrained(self, script):
        for name in _PRETRAINED:
            if name in script:
                self.provide_file(name)

    def _generate_rows(self, words):
        """Commands for the default robot, with the columns that the command's options name."""
        options = dict(pairwise(words))
        bays = [next(self._bays) for _ in range(20)]
        calls = [{"tool": "move_to", "bay": bay, "speed": 0.4} for bay in bays]
        rows = pd.DataFrame(calls if "--tool-column" in options else {"target": list(map(json.dumps, calls))})
        rows.insert(0, "text", [f"please go to bay {bay}" for bay in bays])
        for option in options.keys() & {"--ignore-column", "--by"}:
            rows[options[option]] = ["first", "second"] * 10
        rows = rows.rename(columns={"speed": "args.speed"})  # The texts do not have it.
        return rows.rename(columns=lambda role: options.get(f"--{role}-column", role))
