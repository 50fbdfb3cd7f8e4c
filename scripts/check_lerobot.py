"""Read every item of a dataset with LeRobot itself, and train a small ACT policy on it.

LeRobot needs Python 3.12 and pins other versions of PyAV and OpenCV, so give it an environment of
its own:

    python3.12 -m venv lerobot-env && lerobot-env/bin/pip install "lerobot[dataset]==0.7.1"
    lerobot-env/bin/python scripts/check_lerobot.py DATASET
"""

import os
import sys

os.environ["HF_HUB_OFFLINE"] = "1"  # or a missing file would be looked for on the Hub

import torch
from lerobot.configs.types import FeatureType
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from lerobot.policies.act.configuration_act import ACTConfig
from lerobot.policies.factory import make_policy, make_pre_post_processors

CHUNK, STEPS = 10, 30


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
    return dataset.meta


def train(root, meta):
    torch.manual_seed(0)
    config = ACTConfig(
        chunk_size=CHUNK,
        n_action_steps=CHUNK,
        dim_model=64,
        dim_feedforward=128,
        n_encoder_layers=1,
        use_vae=False,
        pretrained_backbone_weights=None,
        device="cpu",
    )
    make_policy(config, ds_meta=meta)  # which fills in the features
    config.input_features = {
        key: feature
        for key, feature in config.input_features.items()
        if key == "observation.state"
        or (feature.type is FeatureType.VISUAL and feature.shape[0] == 3)
    }
    policy = make_policy(config, ds_meta=meta)
    prepare, _ = make_pre_post_processors(config, dataset_stats=meta.stats)
    future = {"action": [frame / meta.fps for frame in range(CHUNK)]}
    dataset = LeRobotDataset(
        "local/check", root=root, delta_timestamps=future, video_backend="pyav"
    )
    sampler = torch.utils.data.RandomSampler(dataset, num_samples=4 * STEPS)
    optimizer, losses = torch.optim.AdamW(policy.parameters(), lr=1e-3), []
    for batch in torch.utils.data.DataLoader(dataset, batch_size=4, sampler=sampler):
        loss, _ = policy.forward(prepare(batch))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    first, last = sum(losses[:5]) / 5, sum(losses[-5:]) / 5
    print(f"Trained {len(losses)} steps: loss {first:.3f} to {last:.3f}")
    assert last < first


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    train(sys.argv[1], read_all(sys.argv[1]))
