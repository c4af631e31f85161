import json

import pytest

import commandset
from helpers import run_cli, write_rows


def make_multi_call_row(text, *calls, split=None):
    """Return a row whose target lists `calls`, each a tool name or a call dict."""
    target = [{"tool": call} if isinstance(call, str) else call for call in calls]
    return {"text": text, "target": json.dumps(target)} | ({"split": split} if split else {})


DOCK, YARD = {"tool": "go", "place": "dock"}, {"tool": "go", "place": "yard"}


def test_report_counts_row_once_per_called_tool():
    report = commandset.dataset_report(
        {
            "train": [make_multi_call_row("dock, yard, lift", DOCK, YARD, "lift"), make_multi_call_row("dock", DOCK)],
            "test": [make_multi_call_row("yard and beep", YARD, "beep")],
        }
    )
    assert report["tools_by_split"] == {"train": {"go": 2, "lift": 1}, "test": {"beep": 1, "go": 1}}
    assert report["several_calls"] == {"train": 1, "test": 1}
    assert report["calls"] == {"go": 4, "beep": 1, "lift": 1}
    assert report["audit"]["missing_tools"] == {"train": ["beep"], "test": ["lift"]}


def test_argument_is_required_only_if_always_present(tmp_path):
    rows = [
        make_multi_call_row("dock and yard", DOCK, YARD),
        make_multi_call_row("up, then up 3", "lift", {"tool": "lift", "by": 3}),
    ]
    tools = commandset.build(rows, output=tmp_path / "out").manifest.tools
    assert {name: tool.parameters["required"] for name, tool in tools.items()} == {"go": ["place"], "lift": []}


@pytest.mark.parametrize("seed", range(5))
def test_second_call_tool_covers_all_splits_or_train(tmp_path, seed):
    rows = [make_multi_call_row(f"dock {n}", DOCK) for n in range(40)]
    rows += [make_multi_call_row(f"dock and beep {n}", DOCK, "beep") for n in range(3)]
    rows += [make_multi_call_row(f"dock and rare {n}", DOCK, f"rare{n}") for n in range(9)]
    missing_tools = commandset.build(rows, output=tmp_path / "out", seed=seed).report["audit"]["missing_tools"]
    rare_tools = [f"rare{n}" for n in range(9)]
    assert missing_tools == {"train": [], "val": rare_tools, "test": rare_tools}


@pytest.mark.parametrize("seed", range(10))
def test_moving_rare_tool_preserves_cooccurring_tool_coverage(tmp_path, seed):
    rows = [make_multi_call_row(f"beep {n}", "beep") for n in range(3)]
    rows += [make_multi_call_row(f"beep and rare {n}", "beep", f"rare{n}") for n in range(20)]
    by_split = commandset.build(rows, output=tmp_path / "out", seed=seed).report["tools_by_split"]
    assert {name: counts["beep"] for name, counts in by_split.items()} == {"train": 21, "val": 1, "test": 1}


def test_variant_tool_spelling_raises_in_any_call(tmp_path):
    rows = [
        make_multi_call_row("a", "lift_up"),
        make_multi_call_row("b", "lift_up"),
        make_multi_call_row("c", DOCK, "Lift Up"),
    ]
    with pytest.raises(commandset.InputError, match="line 3: the tool 'Lift Up' is spelt 'lift_up'"):
        commandset.build(rows, output=tmp_path / "out")


def test_summary_and_show_include_multi_call_rows(tmp_path):
    rows = [
        *(make_multi_call_row(f"dock {n}", DOCK) for n in range(50)),
        make_multi_call_row("dock and beep", DOCK, "beep"),
    ]
    summary = run_cli("build", write_rows(tmp_path / "log.jsonl", rows), "-o", tmp_path / "out").stdout
    assert "Rows with several calls: 1." in summary
    target = '[{"tool":"go","place":"dock"},{"tool":"beep"}]'
    assert {"text": "dock and beep", "target": target, "tool": "go"} in commandset.show(tmp_path / "out", rows=2)
