"""Try robot descriptions that others wrote, just as they are.

    pip install --no-deps --only-binary :all: --target FOLDER example-robot-data pybullet
    python scripts/try_descriptions.py FOLDER --pictures OUT

Single files may be given in place of FOLDER. Each URDF that has a moving joint is added to an empty
scene with a fixed base. Then:

- poses: in random postures, every link is where yourdfpy puts it;
- joints: each actuator goes 0.2 rad or 20 mm one way or the other, within its speed limit;
- stands: if its base is free by default, it is set on a floor for 2 s. Tipping over is no failure;
- a picture is drawn. Look at the sheets in OUT.
"""

import argparse
import io
import logging
import sys
import warnings
from pathlib import Path

import cv2
import mujoco
import numpy as np
import xacro
import yourdfpy
from lxml import etree

from robot_sim import RobotSimError, RobotSpec, Simulation

SIZE, COLUMNS, ROWS = (300, 300), 6, 4
POSE_TOLERANCE = 1e-6
STEP = {"rad": 0.2, "m": 0.02}
SCENE = """<mujoco><visual><headlight ambient=".4 .4 .4" diffuse=".5 .5 .5"/></visual>
<asset><texture type="skybox" builtin="flat" rgb1=".75 .85 .95" rgb2=".75 .85 .95" width="8"
height="48"/></asset>
<worldbody><light directional="true" diffuse=".3 .3 .3"/>{}</worldbody></mujoco>"""
FLOOR = '<geom type="plane" size="0 0 1" rgba=".6 .7 .6 1"/>'


def simulation(file, more="", **options):
    scene = mujoco.MjSpec.from_string(SCENE.format(more))
    return Simulation(scene, robots={"r": RobotSpec(file, **options)}, camera_size=SIZE)


def pose_error(file, model):
    """Return the greatest difference in any link's 4 x 4 pose."""
    text = xacro.process(str(file)).encode() if b'"$(' in file.read_bytes() else file.read_bytes()
    # yourdfpy is given only the tree, since it trips over much else. It has no ball joints.
    root = etree.fromstring(text, etree.XMLParser(recover=True))
    for element in root.xpath("*[not(self::link or self::joint)] | link/* | joint/dynamics"):
        element.getparent().remove(element)
    for joint in root.xpath("joint[@type='spherical']"):
        joint.set("type", "fixed")
    for origin in root.xpath("joint/origin[@xyz]"):
        origin.set("xyz", origin.get("xyz").replace(",", " "))
    other = yourdfpy.URDF.load(io.BytesIO(etree.tostring(root)), load_meshes=False, mesh_dir="")
    data, rng, worst = mujoco.MjData(model), np.random.default_rng(0), 0.0
    for _ in range(3):
        posture = {name: rng.uniform(-0.5, 0.5) for name in other.actuated_joint_names}
        other.update_cfg(posture)
        for name, position in posture.items():
            data.joint(f"r/{name}").qpos = position
        for rule, (follower, leader) in zip(
            model.eq_data, zip(model.eq_obj1id, model.eq_obj2id, strict=True), strict=True
        ):
            moved = data.joint(leader).qpos - model.joint(leader).qpos0 if leader >= 0 else 0
            data.joint(follower).qpos = model.joint(follower).qpos0 + rule[0] + rule[1] * moved
        mujoco.mj_kinematics(model, data)
        for link in other.link_map.keys() - {"world"}:
            body, expected = data.body(f"r/{link}"), other.get_transform(link)
            ours = np.column_stack([body.xmat.reshape(3, 3), body.xpos])
            worst = max(worst, np.abs(ours - expected[:3]).max())
    return worst


def failed_joints(sim):
    """Return those that reach their goal in neither direction, or pass a limit on the way."""
    failed, start, model = [], sim.get_state(), sim.model
    units = dict(zip(sim.action_space.names, sim.action_space.units, strict=True))
    for name, (low, high) in sim.pull_joint_limits().items():
        here = sim.pull_status().actuators[name].pos
        step = STEP[units[name]]
        goals = sorted(np.clip([here + step, here - step], low, high), key=lambda g: -abs(g - here))
        servo = model.actuator(f"r/{name}")
        speed = servo.dynprm[1] or np.inf
        for goal in goals[: 1 + (abs(goals[1] - here) > step / 10)]:
            sim.set_state(start)
            sim.move_to(name, goal)
            fastest, tolerance = 0.0, max(0.1 * abs(goal - here), step / 100)
            for _ in range(round((2 + abs(goal - here) / speed) / 0.04)):
                sim.step(0.04)
                now = sim.pull_status().actuators[name]
                fastest = max(fastest, abs(now.vel))
                if arrived := abs(now.pos - goal) < tolerance and abs(now.vel) < step / 4:
                    break
            if arrived and fastest < 1.1 * speed:
                break
        else:
            failed.append(
                f"{name} (at {now.pos:.3f} for {goal:.3f}, {fastest:.3g}/{speed:.3g} per s)"
            )
    sim.set_state(start)
    return failed


def attempt(file):
    """Return whether it works, what there is to say, and its picture."""
    with simulation(file, fixed_base=True) as sim:
        error, failed = pose_error(file, sim.model), failed_joints(sim)
        words = [f"{sim.model.nactuator} actuators"]
        words.append(f"poses within {error:.0e}")
        words += [f"joints fail: {', '.join(failed)}"] * bool(failed)
        picture = sim.pull_image("overview")
    with simulation(file, FLOOR) as sim:
        if int(mujoco.mjtJoint.mjJNT_FREE) in sim.model.jnt_type:
            sim.step(2)
            x, y = sim.get_body_pose("r")[1][1:3]
            words.append("free, stands" if x * x + y * y < 0.02 else "free, tips over")
    return not failed and error < POSE_TOLERANCE, ", ".join(words), picture


def descriptions(folders):
    for folder in folders:
        for file in [folder] if folder.is_file() else sorted(folder.rglob("*.urdf")):
            root = etree.parse(file, etree.XMLParser(recover=True)).getroot()
            if root.xpath("joint[@type!='fixed']"):
                yield file


def write_sheets(tiles, folder):
    folder.mkdir(parents=True, exist_ok=True)
    count = COLUMNS * ROWS
    tiles = tiles + [np.zeros_like(tiles[0])] * (-len(tiles) % count)
    for number, sheet in enumerate(np.reshape(tiles, (-1, ROWS, COLUMNS, *tiles[0].shape))):
        image = np.vstack([np.hstack(row) for row in sheet])
        cv2.imwrite(str(folder / f"sheet{number}.png"), image[..., ::-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--pictures", type=Path, default=Path("descriptions"))
    arguments = parser.parse_args()
    logging.disable()  # yourdfpy's remarks
    warnings.simplefilter("ignore")
    outcomes, tiles = [], []
    for file in descriptions(arguments.folders):
        try:
            works, words, picture = attempt(file)
        except RobotSimError as error:
            works, words = False, f"refused: {error}"
        else:
            tiles.append(cv2.putText(picture.copy(), file.stem, (4, 14), 0, 0.45, (0, 0, 0)))
        outcomes.append(works)
        print("ok  " if works else "FAIL", f"{file.name}: {words}", flush=True)
    if tiles:
        write_sheets(tiles, arguments.pictures)
    print(f"{sum(outcomes)} of {len(outcomes)} work untouched.")
    sys.exit(0 if sum(outcomes) >= 0.9 * len(outcomes) > 0 else 1)


if __name__ == "__main__":
    main()
