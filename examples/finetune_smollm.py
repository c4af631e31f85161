"""Fine-tune a small pretrained model on an export, with TRL.

pip install ".[train]" trl
commandset build -o out/default
commandset export out/default --format prompt-completion -o out/sft
python examples/finetune_smollm.py out/sft -o out/smollm
commandset evaluate out/smollm out/default --limit 100

SmolLM2's chat template does not render tool calls, so this takes `prompt-completion` and not `messages`.
"""

import argparse

import torch
from datasets import load_dataset
from trl import SFTConfig, SFTTrainer

import commandset


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Fine-tune a small pretrained model on an export.")
    parser.add_argument("export", help="a folder from `commandset export --format prompt-completion`")
    parser.add_argument("-o", "--output", required=True, help="where to save the model")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--steps", type=int, default=100)
    options = parser.parse_args(arguments)

    dataset = load_dataset(options.export)
    gpu = torch.cuda.is_available()
    config = SFTConfig(
        options.output,
        max_steps=options.steps,
        learning_rate=1e-4,
        max_length=None,  # TRL's default cuts long rows, and their end token with them
        model_init_kwargs={"dtype": torch.float32},
        bf16=gpu and torch.cuda.is_bf16_supported(),
        use_cpu=not gpu,
        activation_checkpointing=False,
        save_strategy="no",
        report_to="none",
    )
    trainer = SFTTrainer(options.model, config, train_dataset=dataset["train"])
    trainer.train()
    trainer.save_model()

    # A first look. `commandset evaluate MODEL DATASET` gives every score, and the probes.
    if "val" in dataset:
        scores = commandset.evaluate(options.output, options.export, splits=["val"], limit=16, probes=False)
        exact, wording = (scores["splits"]["val"][key] for key in ("exact_match", "wording_in_training"))
        print(f"Exactly right on {exact['count']} of {exact['rows']} val rows.")
        print(f"Of those rows, {wording['count']} have a wording that was trained on.")
    print(f"Saved to {options.output}")


if __name__ == "__main__":
    main()
