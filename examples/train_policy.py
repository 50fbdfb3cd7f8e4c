"""Train a small policy on a dataset, on the CPU. It needs PyTorch: pip install ".[train]"

    robot-sim collect --task pick_cube --episodes 300 --fps 10 --action-noise 1 \\
        --cameras gripper --size 96x60 --out data/pick
    python examples/train_policy.py data/pick pick.pt
    robot-sim eval --task pick_cube --policy examples.train_policy:load --weights pick.pt \\
        --dataset data/pick

The policy sees what the dataset holds: pictures, or the task's state with `--cameras none`.
"""

import argparse
import json
import time
from pathlib import Path

import av
import numpy as np
import pyarrow.parquet as pq
import torch
from torch import nn

CHUNK = 4  # actions predicted at once
TAKEN = 2  # of which so many are executed before the policy looks again
KEYPOINTS, WIDTH = 16, 128
RATE, DECAY = 0.01, 0.05
STATE, TASK_STATE = "observation.state", "observation.environment_state"


def read_dataset(root):
    """Return the features, and every row's observations and action. Videos are decoded once."""
    features = json.loads((root / "meta/info.json").read_text())["features"]
    table = pq.read_table(sorted(map(str, root.glob("data/*/*.parquet"))))
    rows = {
        key: torch.tensor(np.array(table[key].to_pylist()), dtype=torch.float32)
        for key in (STATE, TASK_STATE, "action", "episode_index")
        if key in features
    }
    for key, feature in features.items():
        if feature["dtype"] == "video":
            frames = []
            for path in sorted(root.glob(f"videos/{key}/*/*.mp4")):
                with av.open(path) as video:
                    frames += [each.to_ndarray(format="rgb24") for each in video.decode(video=0)]
            rows[key] = torch.from_numpy(np.stack(frames))
    return features, rows


def block(inputs, outputs, size=3, stride=1):
    convolution = nn.Conv2d(inputs, outputs, size, stride, int(size == 3), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Keypoints(nn.Module):
    """A small CNN with a spatial softmax: it answers with places in the picture."""

    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(
            block(3, 16, size=4, stride=4),
            block(16, 32, stride=2),
            block(32, 32),
            block(32, 32),
            nn.Conv2d(32, KEYPOINTS, 1),
        )

    def forward(self, pictures):
        maps = self.layers(pictures.permute(0, 3, 1, 2) / 255 - 0.5)
        places = torch.cartesian_prod(*(torch.linspace(-2, 2, n) for n in maps.shape[2:]))
        return (maps.flatten(2).softmax(-1) @ places).flatten(1)


class Policy(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.cameras = [key for key, each in features.items() if each["dtype"] == "video"]
        self.vectors = [key for key in (STATE, TASK_STATE) if key in features]
        # A joint's goal is learnt as an offset from where it is, which a camera can tell.
        state, action = features[STATE]["names"], features["action"]["names"]
        relative = [[a == s and not a.startswith(("base", "grip")) for a in action] for s in state]
        self.register_buffer("anchor", torch.tensor(relative).float())
        width = sum(features[key]["shape"][0] for key in self.vectors)
        # Shown the base's velocity, the policy would repeat it instead of looking for the cube.
        hidden = [index for index, name in enumerate(state) if name.startswith("base_")]
        self.shown = [index for index in range(width) if index not in hidden]
        self.register_buffer("input_scale", torch.ones(2, len(self.shown)))  # mean and spread
        self.register_buffer("output_scale", torch.ones(2, len(action)))
        self.encoders = nn.ModuleList(Keypoints() for _ in self.cameras)
        self.head = nn.Sequential(
            nn.Linear(len(self.shown) + 2 * KEYPOINTS * len(self.cameras), WIDTH),
            nn.GELU(),
            nn.Linear(WIDTH, WIDTH),
            nn.GELU(),
            nn.Linear(WIDTH, WIDTH),
            nn.GELU(),
            nn.Linear(WIDTH, CHUNK * len(action)),
        )

    def numbers(self, batch):
        return torch.cat([batch[key] for key in self.vectors], 1)[:, self.shown]

    def fit_scales(self, rows):
        inputs = self.numbers(rows)
        outputs = rows["action"] - rows[STATE] @ self.anchor
        for scale, values in ((self.input_scale, inputs), (self.output_scale, outputs)):
            scale.copy_(torch.stack([values.mean(0), values.std(0).clamp(min=0.01)]))

    def forward(self, batch):
        """Return (batch, CHUNK, n) actions."""
        mean, spread = self.input_scale
        parts = [(self.numbers(batch) - mean) / spread]
        parts += [each(batch[key]) for key, each in zip(self.cameras, self.encoders, strict=True)]
        output = self.head(torch.cat(parts, 1)).unflatten(1, (CHUNK, -1))
        mean, spread = self.output_scale
        return output * spread + mean + (batch[STATE] @ self.anchor)[:, None]


def recolor(pictures):
    """Shuffle each picture's colour channels and change its brightness, so that shape counts.

    Leave this out for a task in which a colour tells what to do.
    """
    count = len(pictures)
    mix = torch.eye(3)[torch.rand(count, 3).argsort()] * (0.7 + 0.5 * torch.rand(count, 1, 1))
    return (pictures.flatten(1, 2).float() @ mix).view(pictures.shape)


class Muon(torch.optim.Optimizer):
    """Momentum whose singular values are evened out. Here it needs far fewer steps than Adam.

    PyTorch's own takes no convolutions, and works in bfloat16, which most CPUs lack.
    """

    def __init__(self, weights):
        super().__init__(weights, {"lr": RATE})

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            update = weight.grad.lerp(momentum.lerp_(weight.grad, 0.1), 0.9).flatten(1)
            update /= update.norm() + 1e-7
            for _ in range(5):  # the Newton-Schulz iteration
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            update *= 0.2 * max(update.shape) ** 0.5  # as large as a step of Adam
            weight -= group["lr"] * (update.reshape(weight.shape) + DECAY * weight)


def train(policy, rows, steps, batch_size):
    episodes = rows["episode_index"]
    last = torch.searchsorted(episodes, episodes, right=True) - 1
    future = torch.minimum(torch.arange(len(last))[:, None] + torch.arange(CHUNK), last[:, None])
    optimizers = [
        Muon([each for each in policy.parameters() if each.ndim > 1]),
        torch.optim.AdamW([each for each in policy.parameters() if each.ndim == 1], RATE),
    ]
    losses = []
    for step in range(1, steps + 1):
        chosen = torch.randint(len(last), (batch_size,))
        batch = {key: rows[key][chosen] for key in policy.vectors}
        batch |= {key: recolor(rows[key][chosen]) for key in policy.cameras}
        error = policy(batch) - rows["action"][future[chosen]]
        loss = (error / policy.output_scale[1]).abs().mean()
        policy.zero_grad()
        loss.backward()
        for optimizer in optimizers:  # a short rise, then a straight fall
            optimizer.param_groups[0]["lr"] = RATE * min(20 * step / steps, 1 - (step - 1) / steps)
            optimizer.step()
        losses.append(loss.item())
        if step % max(steps // 10, 1) == 0:
            print(f"step {step} of {steps}: loss {np.mean(losses):.3f}", flush=True)
            losses.clear()


def load(path):
    """Return the function that `robot-sim eval` asks for actions."""
    saved = torch.load(path)
    policy = Policy(saved["features"]).eval()
    policy.load_state_dict(saved["weights"])

    @torch.inference_mode()
    def act(observation):
        keys = policy.vectors + policy.cameras
        return policy({key: torch.from_numpy(observation[key])[None] for key in keys})[0, :TAKEN]

    return act


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dataset", type=Path)
    parser.add_argument("out", type=Path, help="the file for the weights")
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--batch-size", type=int, default=64)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    features, rows = read_dataset(options.dataset)
    policy = Policy(features).to(memory_format=torch.channels_last)
    policy.fit_scales(rows)
    print(
        f"Training on {len(rows['action'])} rows of {', '.join(policy.vectors + policy.cameras)}."
    )
    train(policy, rows, options.steps, options.batch_size)
    torch.save({"features": features, "weights": policy.state_dict()}, options.out)
    print(f"Wrote {options.out}, after {time.process_time():.0f} s of processor time.")


if __name__ == "__main__":
    main()
