"""Fine-tune a language model on the text task with TRL, and evaluate it before and after.

    pip install trl
    python examples/language_model.py --model HuggingFaceTB/SmolLM2-135M-Instruct

A small model never names a legal line at first, so rewards alone would teach it nothing. It first
learns from the dataset's best answers, and then by GRPO from the exact rewards.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import torch
from datasets import load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from doublecross.adapters.text import TextPlayer, reward
from doublecross.arena import evaluate

REPLY_TOKENS = 10  # enough for an answer. Raise it for a model that reasons first.


def message(role, text):
    return [{"role": role, "content": text}]


def player_of(model, tokenizer, board):
    def ask(prompts):
        inputs = tokenizer.apply_chat_template(
            [message("user", prompt) for prompt in prompts],
            add_generation_prompt=True,
            padding=True,
            return_tensors="pt",
        ).to(model.device)
        with torch.autocast(model.device.type, torch.bfloat16, enabled=options.bf16):
            tokens = model.eval().generate(
                **inputs, max_new_tokens=REPLY_TOKENS, do_sample=False, use_cache=True
            )
        replies = tokens[:, inputs["input_ids"].shape[1] :]
        return tokenizer.batch_decode(replies, skip_special_tokens=True)

    return TextPlayer(board, ask, batch=16)


def report(stage, player):
    found = evaluate(player, options.board, games=2, exploit=False)
    rate = "{blunder_rate:.1%} ({blunder_rate_low:.1%} to {blunder_rate_high:.1%})".format_map
    legal = f"{found['positions'] - found['failed_moves']} of {found['positions']}"
    among_legal = rate(found["legal_moves"]) if found["legal_moves"] else "none"
    print(f"{stage}: legal in {legal}; blunders {rate(found.summary)}; when legal {among_legal}")


def main():
    set_seed(options.seed)
    file = options.out / "positions.jsonl"
    command = "dataset", "--board", options.board, "--count", "2000", "--smallest", "2"
    subprocess.run([sys.executable, "-m", "doublecross.cli", *command, "--out", file], check=True)
    rows = load_dataset("json", data_files=str(file), split="train").map(
        lambda row: {
            "prompt": message("user", row["prompt"]),
            "completion": message("assistant", row["completion"]),
        }
    )
    tokenizer = AutoTokenizer.from_pretrained(options.model, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.float32)
    player = player_of(model, tokenizer, options.board)
    report("random", "random")
    report("before", player)

    shared = {
        "output_dir": options.out,
        "bf16": options.bf16,
        "use_cpu": not torch.cuda.is_available(),
        "activation_checkpointing": False,
        "save_strategy": "no",
        "report_to": "none",
        "seed": options.seed,
    }
    supervised = SFTConfig(
        max_steps=options.supervised_steps,
        learning_rate=2e-4,
        per_device_train_batch_size=4,
        **shared,
    )
    SFTTrainer(model, supervised, train_dataset=rows, processing_class=tokenizer).train()
    report("SFT", player)

    by_reward = GRPOConfig(
        max_steps=options.grpo_steps,
        learning_rate=1e-5,
        max_completion_length=REPLY_TOKENS,
        **shared,
    )
    trainer = GRPOTrainer(model, reward, by_reward, train_dataset=rows, processing_class=tokenizer)
    trainer.train()
    report("GRPO", player)
    trainer.save_model(options.out / "model")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Fine-tune a language model on dots and boxes.")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--board", default="2x2")
    parser.add_argument("--supervised-steps", type=int, default=80)
    parser.add_argument("--grpo-steps", type=int, default=20)
    parser.add_argument("--bf16", action="store_true", help="faster, where the processor has it")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/language-model"))
    options = parser.parse_args()
    main()
