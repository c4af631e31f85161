import json
import runpy
import shutil
from pathlib import Path

import datasets
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_datasets import HOSTILE, build_rows, build_spec, make_garden_spec, run_python

import commandset
from char_tokenizer import CharTokenizer
from collator import CommandCollator
from commandset.errors import InputError
from commandset.pipeline.export import export
from commandset.schema.json_values import to_json
from commandset.storage.export_formats import find_exact_literals, to_chat_messages
from helpers import read_splits, take_snapshot

EXAMPLE_SCRIPT = Path(__file__).parents[2] / "examples" / "finetune_smollm.py"
EDGE_CASE_CALLS = [
    {"tool": "move", "speed": 0.7, "to": [0.3, -52.520008, 0.1234567890123456, 1e-12, 1.0, 1e22]},
    {"tool": "move", "speed": 1, "id": 2**63 - 1},
    {"tool": "say", "text": 'it is ":0.7", \\ 7e3 é 日本語 🙂 \x1b\t\n/', "when": "2027-01-02", "code": "007"},
    {"tool": 'odd "name" \\1', "nested": {"tool": "inner", "empty": {}, "on": True, "given": None}},
    {"tool": "stop"},
]


def load_directory(directory, **options):
    return datasets.load_dataset(str(directory), **options)


def export_and_load(directory, format, tmp_path, **options):
    return load_directory(export(directory, format=format, output=tmp_path / format).folder, **options)


def create_tiny_model(tokenizer):
    from transformers import GPT2Config, GPT2LMHeadModel, set_seed

    set_seed(0)
    special_token_ids = {"bos_token_id": tokenizer.eos_token_id, "eos_token_id": tokenizer.eos_token_id}
    return GPT2LMHeadModel(GPT2Config(vocab_size=len(tokenizer), n_embd=32, n_layer=1, n_head=2, **special_token_ids))


def create_sft_trainer(rows, tokenizer, tmp_path, **settings):
    from trl import SFTConfig, SFTTrainer

    config = SFTConfig(tmp_path / "run", use_cpu=True, bf16=False, report_to="none", save_strategy="no", **settings)
    return SFTTrainer(create_tiny_model(tokenizer), config, train_dataset=rows, processing_class=tokenizer)


def read_chat_template(name):
    import trl

    return (Path(trl.__file__).with_name("chat_templates") / f"{name}.jinja").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def edge_case_dataset(tmp_path_factory):
    rows = [
        {"text": f'{index} {HOSTILE} "q" \\n \n=> \x1f é', "target": call, "split": "train"}
        for index, call in enumerate(EDGE_CASE_CALLS)
    ]
    return build_rows(tmp_path_factory.mktemp("awkward") / "out", rows).folder


@pytest.fixture(scope="module")
def pretrained_tokenizer():
    from transformers import AutoTokenizer

    try:
        return AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    except OSError:
        pytest.skip("the SmolLM2 tokenizer cannot be downloaded")


def test_prompt_completion_preserves_rows_and_order(default_directory, tmp_path):
    rows, source = export_and_load(default_directory, "prompt-completion", tmp_path), load_directory(default_directory)
    assert list(rows) == list(source)
    for split in source:
        assert list(rows[split]) == [{"prompt": r["text"] + "\n=>", "completion": r["target"]} for r in source[split]]


@pytest.mark.parametrize("use_auto_tokenizer", [False, True], ids=["CharTokenizer", "AutoTokenizer"])
def test_sft_trainer_matches_collator_labels_and_reduces_loss(default_directory, tmp_path, use_auto_tokenizer):
    from transformers import AutoTokenizer

    char_tokenizer = CharTokenizer.from_pretrained(default_directory / "tokenizer")
    tokenizer = AutoTokenizer.from_pretrained(default_directory / "tokenizer") if use_auto_tokenizer else char_tokenizer
    rows = export_and_load(default_directory, "prompt-completion", tmp_path)["train"]
    trainer = create_sft_trainer(rows, tokenizer, tmp_path, max_steps=20, learning_rate=1e-2, logging_steps=5)
    batch = trainer.data_collator(list(trainer.train_dataset))
    expected = CommandCollator(char_tokenizer)(list(load_directory(default_directory)["train"]))
    for key in ("input_ids", "attention_mask", "labels"):
        assert batch[key].tolist() == expected[key].tolist()
    assert (batch["labels"] == char_tokenizer.eos_token_id).sum(1).tolist() == [1] * len(rows)
    trainer.train()
    losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
    assert losses[-1] < 0.8 * losses[0]


def test_pretrained_tokenizer_supervises_completion_and_eos(default_directory, tmp_path, pretrained_tokenizer):
    rows = export_and_load(default_directory, "prompt-completion", tmp_path)["val"]
    for row, encoded in zip(rows, create_sft_trainer(rows, pretrained_tokenizer, tmp_path).train_dataset, strict=True):
        supervised = pretrained_tokenizer.decode([label for label in encoded["labels"] if label != -100])
        assert supervised == row["completion"] + pretrained_tokenizer.eos_token


@pytest.mark.parametrize("streaming", [False, True])
def test_messages_preserve_source_calls(edge_case_dataset, tmp_path, streaming):
    rows = export_and_load(edge_case_dataset, "messages", tmp_path, streaming=streaming)["train"]
    for row, source in zip(rows, load_directory(edge_case_dataset)["train"], strict=True):
        assert row.keys() == {"messages", "tools"}
        user, assistant = row["messages"]
        assert user == {"role": "user", "content": source["text"]}
        (call,) = (entry["function"] for entry in assistant["tool_calls"])
        # Compare as text, so that key order and 1 versus 1.0 are significant.
        assert json.dumps({"tool": call["name"], **call["arguments"]}) == json.dumps(json.loads(source["target"]))


def test_messages_preserve_tool_schemas(tmp_path):
    spec = make_garden_spec()
    spec["tools"]["water"]["args"]["litres"] = {"type": "number", "default": 0.7, "minimum": 0.3}
    result = build_spec(tmp_path / "out", spec)
    tools = export_and_load(result.folder, "messages", tmp_path)["test"][0]["tools"]
    assert {tool["type"] for tool in tools} == {"function"}
    schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in tools}
    assert schemas == {name: tool.parameters for name, tool in result.manifest.tools.items()}
    assert schemas["water"]["properties"]["litres"]["default"] == 0.7


@pytest.mark.parametrize("template", ["qwen2_5", "qwen3", "llama3_1", "mistral_nemo"])
def test_messages_render_with_tool_calling_templates(edge_case_dataset, tmp_path, template):
    tokenizer = CharTokenizer.from_pretrained(edge_case_dataset / "tokenizer")
    for row in export_and_load(edge_case_dataset, "messages", tmp_path)["train"]:
        text = tokenizer.apply_chat_template(
            row["messages"], row["tools"], chat_template=read_chat_template(template), tokenize=False, bos_token=""
        )
        call = EDGE_CASE_CALLS[int(row["messages"][0]["content"][0])]
        arguments = {key: value for key, value in call.items() if key != "tool"}
        start = max(text.rfind('"arguments": '), text.rfind('"parameters": '))
        assert json.JSONDecoder().raw_decode(text, text.index("{", start))[0] == arguments


def test_sft_trainer_receives_unrounded_arguments(tmp_path):
    rows = [{"text": f"creep {index}", "target": {"tool": "move", "speed": 0.7123456789012}} for index in range(4)]
    rows += [{"text": "stop", "target": {"tool": "stop"}}]
    directory = build_rows(tmp_path / "out", [{**row, "split": "train"} for row in rows]).folder
    tokenizer = CharTokenizer.from_dataset([{"text": "".join(map(chr, range(32, 127))), "target": "{}"}])
    tokenizer.chat_template = read_chat_template("qwen2_5")
    trainer = create_sft_trainer(
        export_and_load(directory, "messages", tmp_path)["train"], tokenizer, tmp_path, max_steps=1
    )
    decoded = [tokenizer.decode(row["input_ids"]) for row in trainer.train_dataset]
    assert sum('"arguments": {"speed": 0.7123456789012}}' in text for text in decoded) == 4
    assert not any("null" in text for text in decoded)
    assert trainer.train().training_loss > 0


@given(st.lists(st.floats(-1e300, 1e300).filter(lambda number: not 0 < abs(number) < 1e-290), min_size=1))
def test_exact_literals_round_trip_in_both_parsers(numbers):
    literals = find_exact_literals(map(repr, [*numbers, -(2**63), 2**64 - 1]))
    assert len(literals) == len(set(map(repr, numbers))) + 2
    for number, literal in literals.items():
        assert repr(json.loads(literal)) == repr(datasets.Json().decode_example(literal)) == number


JSON_VALUES = st.recursive(
    st.floats(-1e9, 1e9, width=32) | st.integers(-(2**63), 2**63) | st.text('"\\:,[0.7e\né'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('"\\0.3'), inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(st.tuples(st.text(min_size=1), JSON_VALUES), min_size=1, max_size=4))
def test_messages_round_trip_any_text_and_call(rows):
    targets = [to_json({"tool": text, "value": value}) for text, value in rows]
    table = to_chat_messages(pa.table({"text": [text for text, _ in rows], "target": targets}), pa.array(["{}"]))
    for (text, value), messages in zip(rows, table["messages"].to_pylist(), strict=True):
        user, assistant = map(json.loads, messages)
        assert user["content"] == text
        assert assistant["tool_calls"][0]["function"] == {"name": text, "arguments": {"value": value}}
        call = datasets.Json().decode_example(messages[1])["tool_calls"][0]["function"]
        assert repr(call["arguments"]["value"]) == repr(value)


MULTI_CALL_TARGETS = {
    "fetch it": [{"tool": "go", "speed": 0.7, "to": {"tool": "x},{"}}, {"tool": "grab"}, {"tool": "go", "to": [1]}],
    "grab it": {"tool": "grab"},
    "nice day": {"tool": "none"},
}


@pytest.fixture(scope="module")
def multi_call_dataset(tmp_path_factory):
    rows = [{"text": text, "target": target, "split": "train"} for text, target in MULTI_CALL_TARGETS.items()]
    return build_rows(tmp_path_factory.mktemp("errands") / "out", rows).folder


def test_messages_have_one_entry_per_action_call(multi_call_dataset, tmp_path):
    rows = export_and_load(multi_call_dataset, "messages", tmp_path)["train"]
    replies = {row["messages"][0]["content"]: row["messages"][1] for row in rows}
    assert replies["nice day"] == {"role": "assistant", "content": ""}
    entries = replies["fetch it"]["tool_calls"]
    assert [entry["id"] for entry in entries] == ["call00001", "call00002", "call00003"]
    calls = [{"tool": entry["function"]["name"], **entry["function"]["arguments"]} for entry in entries]
    assert calls == MULTI_CALL_TARGETS["fetch it"]
    assert [tool["function"]["name"] for tool in rows[0]["tools"]] == ["go", "grab"]


def test_no_action_reply_depends_on_tool_role(tmp_path):
    spec = {"tools": {"ignore": {"role": "none", "sentences": ["nice day"]}}}
    (row,) = export_and_load(build_spec(tmp_path / "out", spec).folder, "messages", tmp_path)["train"]
    assert (row["messages"][1], row["tools"]) == ({"role": "assistant", "content": ""}, [])


@pytest.fixture(scope="module")
def no_action_dataset(tmp_path_factory):
    """Return a dataset with two no-action tools, the first of which has optional arguments."""
    sentence_with_args = {"text": "nice day", "args": {"why": 'small "talk"', "sure": 0.7}}
    args = {"why": {"type": "string", "optional": True}, "sure": {"type": "number", "optional": True}}
    tools = {
        "none": {"args": args, "sentences": ["hm", sentence_with_args]},
        "skip": {"role": "none", "sentences": ["not you"]},
        "grab": {"sentences": ["grab it"]},
    }
    return build_spec(tmp_path_factory.mktemp("reasons") / "out", {"tools": tools}).folder


def test_non_plain_no_action_target_becomes_reply_content(no_action_dataset, tmp_path):
    rows = export_and_load(no_action_dataset, "messages", tmp_path)["train"]
    replies = {row["messages"][0]["content"]: row["messages"][1] for row in rows}
    assert [replies[text] for text in ("hm", "not you", "nice day")] == [
        {"role": "assistant", "content": content}
        for content in ("", '{"tool":"skip"}', r'{"tool":"none","why":"small \"talk\"","sure":0.7}')
    ]
    assert [tool["function"]["name"] for tool in rows[0]["tools"]] == ["grab"]


def test_xlam_lists_no_action_tool_only_if_called(no_action_dataset, multi_call_dataset, tmp_path):
    rows = {row["query"]: row for row in export_and_load(no_action_dataset, "xlam", tmp_path)["train"]}
    assert rows["hm"]["answers"] == "[]"
    assert json.loads(rows["nice day"]["answers"])[0]["arguments"] == {"why": 'small "talk"', "sure": 0.7}
    assert [tool["name"] for tool in json.loads(rows["hm"]["tools"])] == ["none", "skip", "grab"]
    plain = export_and_load(multi_call_dataset, "xlam", tmp_path)["train"][0]
    assert [tool["name"] for tool in json.loads(plain["tools"])] == ["go", "grab"]


def test_xlam_samples_and_shuffles_large_tool_sets(tmp_path):
    targets = [[{"tool": f"t{(index + step) % 70}"} for step in range(index % 10)] for index in range(700)]
    rows = [{"text": f"do {index}", "target": target, "split": "train"} for index, target in enumerate(targets)]
    called_indices = set()
    for row in export_and_load(build_rows(tmp_path / "out", rows).folder, "xlam", tmp_path)["train"]:
        listed, called = ([entry["name"] for entry in json.loads(row[key])] for key in ("tools", "answers"))
        assert len(listed) == len(set(listed)) == max(8, len(called))
        assert set(called) <= set(listed) and "none" not in listed
        called_indices |= {listed.index(called[0])} if len(called) == 1 else set()
    assert called_indices == set(range(8))


@pytest.mark.parametrize("format", ["prompt-completion", "messages", "xlam"])
@pytest.mark.parametrize("name", ["multi_call_dataset", "edge_case_dataset", "default_directory", "no_action_dataset"])
def test_export_rebuilds_into_identical_rows(request, tmp_path, name, format):
    def read_row_set(directory):
        splits = read_splits(directory)
        return {(split, row["text"], row["target"]) for split in splits for row in splits[split]}

    directory = request.getfixturevalue(name)
    shards = export(directory, format=format, output=tmp_path / "export").folder.glob("data/*")
    sources = [f"{shard.name.split('-')[0]}={shard}" for shard in shards]
    assert read_row_set(commandset.build(*sources, output=tmp_path / "again").folder) == read_row_set(directory)


def test_only_multi_call_targets_require_format_2(multi_call_dataset, default_directory, tmp_path):
    for directory, version in ((multi_call_dataset, 2), (default_directory, 1)):
        export(directory, format="prompt-completion", output=tmp_path / "export")
        for metadata_path in (directory / "manifest.json", tmp_path / "export" / "export.json"):
            assert json.loads(metadata_path.read_bytes())["format_version"] == version


@pytest.mark.parametrize("metadata", [{"package_version": "9", "files": {}}, {"parts": []}])
def test_export_of_newer_format_is_not_replaced(multi_call_dataset, tmp_path, metadata):
    (tmp_path / "export.json").write_text(json.dumps(metadata | {"format_version": 99}), encoding="utf-8")
    before = take_snapshot(tmp_path)
    with pytest.raises(InputError, match=r"export\.json: this has format version 99.*Upgrade commandset"):
        export(multi_call_dataset, format="messages", output=tmp_path)
    assert take_snapshot(tmp_path) == before


def test_unloadable_number_fails_without_output(tmp_path):
    directory = build_rows(tmp_path / "out", [{"text": "count", "target": {"tool": "count", "to": 10**30}}]).folder
    with pytest.raises(InputError, match=f"{10**30}.*prompt-completion"):
        export(directory, format="messages", output=tmp_path / "export")
    assert not list((tmp_path / "export").rglob("*.parquet"))


def test_repeated_export_refreshes_rows_and_keeps_user_files(tmp_path):
    output, holdout_spec = tmp_path / "export", make_garden_spec(holdout={"test_ood": {"args": {"bed": [7]}}})
    steps = [
        (holdout_spec, 0, "messages"),
        (make_garden_spec(), 0, "prompt-completion"),
        (make_garden_spec(), 1, "prompt-completion"),
    ]
    for step, (spec, seed, format) in enumerate(steps):
        directory = build_spec(tmp_path / "out", spec, seed).folder
        export(directory, format=format, output=output)
        assert load_directory(output).num_rows == load_directory(directory).num_rows
        if step:
            assert list(load_directory(output)["test"]["completion"]) == list(
                load_directory(directory)["test"]["target"]
            )
        else:
            (output / "notes.txt").write_text("mine", encoding="utf-8")
            with (output / "README.md").open("a", encoding="utf-8") as card:
                card.write("\nMy note.\n")
    assert not list(output.glob("data/test_ood*"))
    assert (output / "notes.txt").exists()
    assert (output / "README.md").read_text(encoding="utf-8").endswith("\nMy note.\n")


def test_export_does_not_replace_dataset_directory(default_directory, tmp_path):
    directory = Path(shutil.copytree(default_directory, tmp_path / "copy"))
    with pytest.raises(InputError):
        export(directory, format="messages", output=directory)
    assert (directory / "README.md").read_bytes() == (default_directory / "README.md").read_bytes()


def test_export_rejects_corrupt_shard(default_directory, tmp_path):
    directory = Path(shutil.copytree(default_directory, tmp_path / "copy"))
    (directory / "data/val-00000-of-00001.parquet").write_bytes(b"damaged")
    with pytest.raises(InputError, match="val-00000"):
        export(directory, format="prompt-completion", output=tmp_path / "export")


def test_export_command_prints_sizes_and_suggests_format(default_directory, tmp_path):
    def run_export(format):
        arguments = "export", default_directory, "--format", format, "-o", tmp_path / "export"
        return run_python("from commandset.cli.app import main; main()", *arguments)

    failure, success = run_export("prompt_completion"), run_export("prompt-completion")
    assert failure.returncode == 2
    assert "Did you mean 'prompt-completion'?" in failure.stderr
    assert (success.returncode, success.stdout.split()[:4]) == (0, ["split", "rows", "train", "773"])


def test_dataset_export_imports_no_inference_code(default_directory, tmp_path):
    script = """
import sys, commandset
commandset.export(sys.argv[1], format="messages", output=sys.argv[2])
print(*sys.modules)
"""
    result = run_python(script, default_directory, tmp_path / "export")
    assert result.returncode == 0, result.stderr
    modules = set(result.stdout.split())
    assert modules.isdisjoint({"torch", "transformers", "datasets", "huggingface_hub", "onnxruntime"})
    assert modules.isdisjoint({"commandset.model.predictor", "commandset.runtime.inference"})


def test_fine_tuning_example_runs(default_directory, tmp_path, capsys):
    tokenizer = CharTokenizer.from_pretrained(default_directory / "tokenizer")
    for component in (tokenizer, create_tiny_model(tokenizer)):
        component.save_pretrained(tmp_path / "tiny")
    directory = export(default_directory, format="prompt-completion", output=tmp_path / "export").folder
    arguments = [directory, "-o", tmp_path / "tuned", "--model", tmp_path / "tiny", "--steps", 2]
    runpy.run_path(EXAMPLE_SCRIPT)["main"](list(map(str, arguments)))
    assert "of 16 val rows" in capsys.readouterr().out
    assert (tmp_path / "tuned" / "model.safetensors").exists()


@pytest.fixture(scope="module")
def augmented_directory(tmp_path_factory):
    return build_spec(tmp_path_factory.mktemp("augmented") / "out", make_garden_spec(widen={"rows": 300})).folder


@pytest.mark.parametrize("format", ["prompt-completion", "messages", "xlam"])
def test_export_drops_annotations_and_records_augmented_rows(augmented_directory, tmp_path, format):
    assert {"augmentation", "spans"} <= set(load_directory(augmented_directory)["train"].column_names)
    assert not {"augmentation", "spans"} & set(export_and_load(augmented_directory, format, tmp_path)["train"].features)
    with pytest.raises(InputError, match="augmented from one another"):
        commandset.build(tmp_path / format, output=tmp_path / "rebuilt", resplit=True)
