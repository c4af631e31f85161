"""What a model learns from widened data: `python -m benchmarks.understanding WORK DATA [--base NAME]`.

DATA holds snips.jsonl, huric.jsonl, home.yaml and home_people.jsonl, which docs/widen.md describes.
A model that is already in WORK is scored again without being trained again.
"""

import argparse
import json
import time
from pathlib import Path

import commandset
from benchmarks.scoring_sets import HALVES, NAMES, EvaluationSet, load_evaluation_set
from commandset.schema.target import are_equal_values, parse_target
from commandset.schema.tool import get_tool_role

COLUMNS = (
    "Data",
    "Rows",
    "Right",
    "Right at any confidence",
    "Wrong actions withheld",
    "Stops",
    "Unrelated speech acted on",
    "Training",
)


def get_or_train_model(
    name: str, scoring: EvaluationSet, work_directory: Path, base: str | None, seed: int
) -> tuple[Path, dict]:
    model, times = (work_directory / f"{name}-{'base' if base else 'scratch'}-{seed}{end}" for end in ("", ".json"))
    if not times.exists():
        commandset.build(*scoring.sources, output=f"{model}-data", widen=True)
        start_time = time.process_time()
        result = commandset.train(f"{model}-data", output=model, seed=seed, base=base)
        times.write_text(json.dumps({"wall": result.seconds, "cpu": time.process_time() - start_time}))
    return model, json.loads(times.read_text())


def compute_scores(model: Path, rows: list[dict], unrelated: list[str]) -> list[str]:
    default_predictor, unthresholded_predictor = (
        commandset.Predictor(model),
        commandset.Predictor(model, min_confidence=0),
    )
    texts = [row["text"] for row in rows]
    expected = [default_predictor.parse_calls(row["target"]) or parse_target(row["target"], {}) for row in rows]

    def get_role(calls):
        return get_tool_role(calls[0]["tool"], default_predictor.tools) if calls else "none"

    def score_predictor(predictor):
        answers = [answer.calls for answer in predictor.answers(texts)]
        right = list(map(are_equal_values, answers, expected, strict=False))
        return right, sum(get_role(calls) != "none" and not hit for calls, hit in zip(answers, right, strict=True))

    (right, wrong), (right_unthresholded, wrong_unthresholded) = (
        score_predictor(default_predictor),
        score_predictor(unthresholded_predictor),
    )
    stops = [hit for hit, calls in zip(right, expected, strict=True) if get_role(calls) == "stop"]
    acted = sum(get_role(answer.calls) != "none" for answer in default_predictor.answers(unrelated))
    return [
        f"{len(rows):,}",
        f"{sum(right) / len(rows):.1%}",
        f"{sum(right_unthresholded) / len(rows):.1%}",
        f"{wrong_unthresholded - wrong} of {wrong_unthresholded}",
        f"{sum(stops)} of {len(stops)}" if stops else "",
        f"{acted / len(unrelated):.2%}" if unrelated else "",
    ]


def print_robust_scores(model: Path, work_directory: Path) -> None:
    default = commandset.build(output=work_directory / "default").folder
    for source, split in ((f"{model}-data", "test"), (f"{model}-data", "test_phrasing"), (default, "test_ood")):
        scores = commandset.evaluate(model, source, splits=[split])["splits"][split]
        tools = ", ".join(f"{tool} {share['rate']:.1%}" for tool, share in scores["tools"].items())
        print(f"{Path(source).name} {split}: {scores['exact_match']['rate']:.1%} ({tools})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--base", help="a pretrained encoder to start from")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--half", choices=HALVES, default="report")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    options.work.mkdir(parents=True, exist_ok=True)
    print(f"| {' | '.join(COLUMNS)} |\n|---|{'--:|' * (len(COLUMNS) - 1)}")
    for name in options.only:
        scoring = load_evaluation_set(name, options.data)
        model, seconds = get_or_train_model(name, scoring, options.work, options.base, options.seed)
        cells = compute_scores(model, scoring.scored[options.half], scoring.unrelated.get(options.half, []))
        print(f"| {name} | {' | '.join(cells)} | {seconds['wall']:.0f} s ({seconds['cpu']:.0f} s of CPU) |", flush=True)
        if name == "robust":
            print_robust_scores(model, options.work)


if __name__ == "__main__":
    main()
