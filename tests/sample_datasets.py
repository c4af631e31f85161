"""Datasets for the tests of the card, the page, push and export."""

import json
import os
import subprocess
import sys

import commandset

HOSTILE = "<script>alert(1)</script> {{ 7*7 }} | `tick` ``` --- [x](javascript:y) <img src=x onerror=z> $a$ -->"


def build_spec(directory, spec, seed=0):
    path = directory.with_name("spec.yaml")
    path.write_text(json.dumps(spec, ensure_ascii=False), encoding="utf-8")
    return commandset.build(path, output=directory, seed=seed)


def build_rows(directory, rows):
    path = directory.with_name("logged.jsonl")
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return commandset.build(path, output=directory)


def make_garden_spec(beds=40, **more):
    water = {"args": {"bed": {"type": "integer"}}, "sentences": ["(water|soak|spray) bed {bed}"]}
    stop = {"sentences": ["[please] (stop|halt|freeze) [now]"]}
    lists = {"bed": {"range": [1, beds]}}
    return {"name": "garden", "lists": lists, "tools": {"water": water, "stop": stop}, **more}


def make_many_tools_spec(count):
    verbs = ["open", "close", "lift", "lower", "inspect", "calibrate"]
    parts = ["valve", "gripper", "conveyor_belt", "north_loading_door", "camera"]
    args = {"unit": {"type": "integer"}, "pace": {"type": "string"}}
    tools = {}
    for n in range(count):
        name = f"{verbs[n % 6]}_{parts[n // 6 % 5]}_{'abcdefghijklmnop'[n // 30]}"
        sentence = f"[please] {name.replace('_', ' ')} {{unit}} {{pace}}"
        tools[name] = {"args": args, "sentences": [sentence], "rows": 4 + 300 // (n + 1)}
    lists = {"unit": {"range": [1, 99]}, "pace": {"values": ["slowly", "quickly"]}}
    return {"name": "factory floor", "lists": lists, "tools": tools}


def build_hostile(directory):
    """Markup in every place that a user's text can reach."""
    target = {"tool": HOSTILE, HOSTILE: HOSTILE}
    rows = [{"text": f"{HOSTILE}\n---\n# {n} \x1b[31m\u202e", "target": target} for n in range(6)]
    rows += [rows[0], {"text": f"é {HOSTILE}", "target": target, "split": "test"}]
    data = directory.with_name("{{ 7_7 }} `rows`.jsonl")
    data.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    prose = f"{HOSTILE}\n---\nlicense: mit\n\n---\n\n# heading\n\n1. item\n\n    code\n\n```\n<!--"
    spec = make_garden_spec(
        name=HOSTILE, description=prose, license=HOSTILE, limitations=[prose], files=[{"path": data.name}]
    )
    spec["tools"]["water"]["description"] = prose
    spec["tools"]["water"]["args"]["bed"]["description"] = prose
    return build_spec(directory, spec)


def run_python(code, *args, cwd=None, **environment):
    command = [sys.executable, "-c", code, *map(str, args)]
    return subprocess.run(
        command, cwd=cwd, env={**os.environ, **environment}, capture_output=True, encoding="utf-8", check=False
    )
