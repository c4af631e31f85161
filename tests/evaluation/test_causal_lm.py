"""Tests `evaluate` on tiny causal language models that memorize four exported rows."""

import shutil

import datasets
import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast, set_seed

import commandset
from commandset import InputError
from helpers import make_row, run_cli, write_rows

ROWS = [
    make_row("dig 1", "dig", split="train", bed=1),
    make_row("dig bed 2", "dig", split="train", bed=2),
    make_row("hello", "none", split="train"),
    make_row("rest", "rest", split="train"),
]
OVERLONG_ROW = make_row("dig " * 40, "dig", split="train", bed=1)
CHAT_TEMPLATE = (
    "{% for tool in tools or [] %}{{ tool.function.name }};{% endfor %}"
    "{% for message in messages %}{% if message.role == 'user' %}<user>{{ message.content }}<bot>{% else %}"
    "{% for call in message.tool_calls %}<tool_call>{{ call.function | tojson }}</tool_call>{% endfor %}<end>"
    "{% endif %}{% endfor %}"
)


def create_tokenizer():
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({char: index for index, char in enumerate(alphabet)}, []))
    backend.pre_tokenizer, backend.decoder = (pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel())
    backend.add_special_tokens(["<user>", "<bot>", "<tool_call>", "</tool_call>"])
    # As in real vocabularies, one token spans the end of the prompt and the start of the completion.
    backend.add_tokens(["=>", '=>{"', '{"name":', '"arguments":', 'tool":"'])
    return PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="<end>", chat_template=CHAT_TEMPLATE)


@pytest.fixture(scope="module")
def dataset_directory(tmp_path_factory):
    return commandset.build(ROWS, output=tmp_path_factory.mktemp("rows") / "out").folder


@pytest.fixture(scope="module", params=["prompt-completion", "messages"])
def finetuned_model(request, dataset_directory, tmp_path_factory):
    directory, tokenizer = tmp_path_factory.mktemp("tuned"), create_tokenizer()
    commandset.export(dataset_directory, format=request.param, output=directory / "export")
    texts = [
        row["prompt"] + row["completion"] + "<end>"
        if "prompt" in row
        else tokenizer.apply_chat_template(row["messages"], tools=row["tools"], tokenize=False)
        for row in datasets.load_dataset(str(directory / "export"))["train"]
    ]
    input_ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(tokenizer.encode(text)) for text in texts], True, -100)
    set_seed(0)
    sizes = {"n_embd": 48, "n_layer": 1, "n_head": 4, "n_positions": 96, "vocab_size": len(tokenizer)}
    special_token_ids = {"bos_token_id": None, "eos_token_id": tokenizer.eos_token_id}
    model = GPT2LMHeadModel(GPT2Config(**sizes, **special_token_ids)).eval()
    optimizer = torch.optim.Adam(model.parameters(), 5e-3)
    for _ in range(150):
        model(input_ids.clamp(0), labels=input_ids).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.generation_config.update(do_sample=True, temperature=50.0)  # Evaluation must ignore these.
    for component in (model, tokenizer):
        component.save_pretrained(directory / "model")
    return request.param, directory / "model", directory / "export"


def test_prompt_format_is_detected_for_both_exports(finetuned_model, dataset_directory):
    prompt_format, model, export_directory = finetuned_model
    for source in (dataset_directory, export_directory):
        result = commandset.evaluate(model, source, limit=4)
        scores = result["splits"]["train"]
        assert (result["format"], scores["exact_match"]["count"], scores["seen_in_training"]) == (prompt_format, 4, 4)
        assert scores["thresholds"][1]["coverage"]["count"] == 4
        assert ("skipped" in result["probes"]["unrelated_speech"]) == (source == export_directory)


def test_messages_format_requires_tool_definitions(finetuned_model, tmp_path):
    prompt_format, model, _ = finetuned_model
    path = write_rows(tmp_path / "rows.jsonl", [*ROWS, OVERLONG_ROW])
    result = run_cli("evaluate", model, path)
    assert (result.exit_code, "--dataset" in result.stderr) == (
        (2, True) if prompt_format == "messages" else (0, False)
    )


def test_prompt_longer_than_context_is_invalid(finetuned_model, dataset_directory, tmp_path):
    _, model, _ = finetuned_model
    path = write_rows(tmp_path / "rows.jsonl", [*ROWS, OVERLONG_ROW])
    scores = commandset.evaluate(model, path, dataset=dataset_directory, probes=False)["splits"]["train"]
    assert (scores["exact_match"]["count"], scores["invalid"]["count"]) == (4, 1)


def test_response_template_parses_calls(finetuned_model, dataset_directory, tmp_path):
    format, model, _ = finetuned_model
    tokenizer = AutoTokenizer.from_pretrained(model_copy := shutil.copytree(model, tmp_path / "model"))
    call = {"type": "function", "function": {"name": "rest", "arguments": {}}}  # Every call is parsed as this.
    field = {"open": "<tool_call>", "close": "</tool_call>", "repeats": True, "content": "json", "transform": call}
    tokenizer.response_template = {"start_anchor": "<bot>", "fields": {"tool_calls": field}}
    tokenizer.save_pretrained(model_copy)
    scores = commandset.evaluate(model_copy, dataset_directory, format=format, probes=False)["splits"]["train"]
    assert scores["confusion"]["dig"] == {"rest" if format == "messages" else "dig": 2}
    assert scores["confusion"]["none"] == {"none": 1}


def test_pickled_weights_and_remote_code_are_rejected(dataset_directory, tmp_path):
    model = GPT2LMHeadModel(GPT2Config(n_embd=8, n_layer=1, n_head=1, vocab_size=300))
    for component in (model.config, create_tokenizer()):
        component.save_pretrained(tmp_path)
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="safetensors"):
        commandset.evaluate(tmp_path, dataset_directory)
    model.save_pretrained(tmp_path)
    auto_map = '{"AutoConfig": "custom.Config", "AutoModelForCausalLM": "custom.Model"}'
    (tmp_path / "config.json").write_text(f'{{"model_type": "custom", "auto_map": {auto_map}}}')
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="not a causal language model"):
        commandset.evaluate(tmp_path, dataset_directory)
    assert not (tmp_path / "ran").exists()
