"""Print how close `CpuRenderer` comes to `mujoco.Renderer` on the given MJCF files.

Each model is drawn from its free camera and its first fixed one. Set MUJOCO_GL, as for MuJoCo.
"""

import argparse
from typing import Any

import mujoco
import numpy as np

from robot_sim.render import CpuRenderer


def draw(kind: Any, model: mujoco.MjModel, camera: int) -> list[Any]:
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    with kind(model, 240, 320) as renderer:
        renderer.update_scene(data, camera)
        renderer.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
        images = [renderer.render()]
        for enable in (renderer.enable_depth_rendering, renderer.enable_segmentation_rendering):
            enable()
            images.append(renderer.render())
    return images


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    rows = []
    for file in parser.parse_args().files:
        model = mujoco.MjModel.from_xml_path(file)
        model.vis.quality.offsamples = 0
        for camera in range(-1, min(model.ncam, 1)):
            ours, theirs = (draw(kind, model, camera) for kind in (CpuRenderer, mujoco.Renderer))
            colour = np.abs(ours[0].astype(int) - theirs[0]).mean()
            depth = np.isclose(ours[1], theirs[1], rtol=0.01).mean()
            objects = (ours[2] == theirs[2]).all(axis=-1).mean()
            rows.append((colour, depth, objects))
            print(f"{file}, camera {camera}: {colour:.2f}, {depth:.2%}, {objects:.2%}", flush=True)
    colour, depth, objects = np.array(rows).T
    print(
        f"{len(rows)} views. Mean colour error {colour.mean():.2f}, at worst {colour.max():.2f}. "
        f"At worst, depth within 1% on {depth.min():.1%}, the same object on {objects.min():.1%}."
    )


if __name__ == "__main__":
    main()
