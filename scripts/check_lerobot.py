"""Run LeRobot's own programs on our datasets and tasks, with tiny settings and no network.

python3.12 -m venv lerobot-env && lerobot-env/bin/pip install ".[lerobot]" "lerobot[diffusion]"
lerobot-env/bin/python scripts/check_lerobot.py             # collect, train, eval, record, edit
lerobot-env/bin/python scripts/check_lerobot.py DATASET     # only read every item of a dataset
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Or a missing file would be looked for on the Hub.
os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "WANDB_MODE": "disabled"}

import torch
from lerobot.datasets.lerobot_dataset import LeRobotDataset

FPS, LIMIT = 5, 20  # pick_cube's, in seconds
PLUGIN = "discover_packages_path=robot_sim.lerobot_plugin"
ENV = f"--env.{PLUGIN} --env.type=robot_sim --env.task=pick_cube"
SMALL = "--policy.pretrained_backbone_weights=null --policy.n_action_steps=8"
ACT = f"--policy.type=act {SMALL} --policy.chunk_size=8 --policy.dim_model=32"
ACT += " --policy.dim_feedforward=64 --policy.n_encoder_layers=1 --policy.use_vae=false"
DIFFUSION = f"--policy.type=diffusion {SMALL} --policy.horizon=16 --policy.down_dims=[16,32]"
DIFFUSION += " --policy.num_inference_steps=2 --policy.drop_n_last_frames=7"


def run(command):
    """Run a program of this environment. Its arguments are separated by spaces."""
    program, *arguments = command.split()
    module = "robot_sim" if program == "robot-sim" else f"lerobot.scripts.{program}"
    began = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-m", module.replace("-", "_"), *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{done.stdout[-4000:]}\nThis failed: {command}")
    print(f"{time.monotonic() - began:4.0f} s  {command[:90]}", flush=True)
    return done.stdout


def read_json(path):
    return json.loads(Path(path).read_text())


def read_all(root):
    dataset = LeRobotDataset("local/check", root=root, video_backend="pyav")
    tasks = set()
    for index in range(len(dataset)):
        item = dataset[index]
        assert item["index"] == index
        for key, feature in dataset.features.items():
            shape = tuple(feature["shape"])
            if feature["dtype"] in ("video", "image"):
                shape = (shape[2], *shape[:2])
            assert tuple(item[key].shape) == (() if shape == (1,) else shape), key
            assert torch.isfinite(item[key]).all(), key
        tasks.add(item["task"])
    assert not any(task.isdigit() for task in tasks), "the instructions' text is lost"
    print(f"Read {len(dataset)} items of {dataset.num_episodes} episodes: {sorted(tasks)}")
    return dataset


def collect(out, options):
    if not Path(out).exists():
        run(f"robot-sim collect --task pick_cube --fps {FPS} --workers 1 --out {out} {options}")
    return read_all(out)


def pictures(seed=0):
    out = f"pictures{seed}"
    collect(out, f"--episodes 3 --seed {seed} --cameras head_left,head_right --size 96x64")
    return out


def train(dataset, policy, out, more=""):
    run(
        f"lerobot-train --dataset.repo_id=local/check --dataset.root={dataset} {policy} "
        "--dataset.video_backend=pyav --policy.device=cpu --policy.push_to_hub=false --steps=4 "
        f"--batch_size=2 --num_workers=0 --output_dir={out} {more}"
    )
    return f"{out}/checkpoints/last/pretrained_model"


def evaluate(checkpoint, out):
    """A policy of four steps succeeds at nothing, so each episode must last to the time limit."""
    run(f"robot-sim eval --task pick_cube --policy {checkpoint} --episodes 1 --json {out}.json")
    ours = read_json(f"{out}.json")
    (outcome,) = ours["outcomes"]
    assert (ours["fps"], outcome["seconds"], outcome["error"]) == (FPS, LIMIT, None), ours
    return ours


def evaluate_with_lerobot(checkpoint, out, ours, options):
    output = run(
        f"lerobot-eval --policy.path={checkpoint} {ENV} --seed=0 --output_dir={out} {options}"
    )
    assert f"at most {FPS * LIMIT} steps" in output, "the time limit is wrong"
    (instruction,) = read_json(f"{out}/task_descriptions.json").values()
    assert instruction == ours["outcomes"][0]["instruction"], instruction


def check_act():
    checkpoint = train(pictures(), ACT, "act")
    ours = evaluate(checkpoint, "act")
    assert ours["cameras"] == ["head_left", "head_right"], ours
    one = "--eval.n_episodes=1 --eval.batch_size=1"
    evaluate_with_lerobot(checkpoint, "act_eval", ours, f"{one} --eval.recording=true")
    seen = read_json(next(Path("act_eval").rglob("info.json")))
    assert seen["features"]["observation.images.head_left"]["shape"] == [96, 64, 3], seen
    assert (seen["fps"], seen["total_frames"]) == (FPS, FPS * LIMIT), seen


def check_diffusion():
    """Also with an evaluation during training."""
    during = f"{ENV} --env_eval_freq=4 --eval.n_episodes=1 --eval.batch_size=1"
    evaluate(train(pictures(), DIFFUSION, "diffusion", during), "diffusion")
    assert list(Path("diffusion/eval").rglob("*.mp4"))


def check_state():
    """Also with environments in processes of their own."""
    collect("state", "--episodes 3 --cameras none")
    checkpoint = train("state", ACT, "state_act")
    two = "--eval.n_episodes=2 --eval.batch_size=2 --eval.use_async_envs=true"
    evaluate_with_lerobot(checkpoint, "state_eval", evaluate(checkpoint, "state"), two)


def check_record():
    run(
        f"lerobot-record --robot.{PLUGIN} --robot.type=sim --robot.env.type=robot_sim "
        f"--robot.env.task=pick_cube --robot.env.dataset={pictures()} "
        f"--teleop.type=robot_sim_expert --dataset.fps={FPS} --dataset.repo_id=local/recorded "
        "--dataset.root=recorded --dataset.single_task=Pick --dataset.num_episodes=2 "
        "--dataset.reset_time_s=0 --dataset.push_to_hub=false --play_sounds=false"
    )
    recorded, ours = read_all("recorded"), read_json(f"{pictures()}/meta/info.json")
    assert recorded.num_episodes == 2
    assert len(recorded) < FPS * LIMIT, "the episodes did not end in success"
    assert recorded.meta.robot_type == ours["robot_type"]
    for key in ("action", "observation.state", "observation.images.head_left"):
        assert list(recorded.features[key]["shape"]) == ours["features"][key]["shape"], key
        assert list(recorded.features[key]["names"]) == ours["features"][key]["names"], key


def check_edit():
    first, second = pictures(0), pictures(1)
    run(
        "lerobot-edit-dataset --new_repo_id=local/merged --new_root=merged --operation.type=merge "
        f"--operation.repo_ids=[local/a,local/b] --operation.roots=[{first},{second}]"
    )
    run(
        f"lerobot-edit-dataset --repo_id=local/a --root={first} --new_root=parts "
        '--operation.type=split --operation.splits={"train":[0,2],"val":[1]}'
    )
    a, b, merged = read_all(first), read_all(second), read_all("merged")
    kept, held_out = read_all("parts/train"), read_all("parts/val")
    assert (len(merged), len(kept) + len(held_out)) == (len(a) + len(b), len(a))
    assert math.isfinite(merged.meta.stats["action"]["q01"].sum())
    for copy, original in ((merged[len(merged) - 1], b), (kept[len(kept) - 1], a)):
        last, key = original[len(original) - 1], "observation.images.head_left"
        assert torch.equal(copy["action"], last["action"])
        assert (copy[key] - last[key]).abs().mean() < 0.03  # a split encodes its video again
    run("robot-sim eval --task pick_cube --policy expert --episodes 1 --dataset merged")


CHECKS = {name[6:]: check for name, check in dict(globals()).items() if name.startswith("check_")}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dataset", nargs="?")
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=CHECKS)
    parser.add_argument("--keep", metavar="DIR", help="work here, and not in a temporary folder")
    options = parser.parse_args()
    if options.dataset:
        read_all(options.dataset)
        return
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(options.keep or temporary)).mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
        for name in options.only:
            CHECKS[name]()
    print("LeRobot passes.")


if __name__ == "__main__":
    main()
