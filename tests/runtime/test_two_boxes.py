import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import robot_sim.runtime as rt
from tests.runtime.study import TWO_BOXES, Telemetry, compiled, record, request_all, springs

REFERENCE = json.loads(Path(__file__).with_name("two_boxes.json").read_text())["rows"]


def column(table, stem):
    _, name, signal = stem.split("/")
    if signal == "length":
        line = table.vector(f"Sites/{name}_base/xpos") - table.vector(f"Sites/{name}_tip/xpos")
        return np.linalg.norm(line, axis=1)
    if signal.startswith("ke_"):
        return table[f"{stem}:{signal}"]
    return table.vector(stem, "wxyz" if signal == "quat" else "xyz")


def stroke_by_hand(preload):
    def push(length, rate, initial_length, model, data):
        stroke = length - initial_length
        return preload - 100 * stroke if 0 <= stroke <= 1 else 0

    return push


@pytest.mark.parametrize("in_python", [False, True])
def test_it_matches_mujoco_mojo(path, in_python):
    model, data = compiled(TWO_BOXES)
    with rt.RuntimeManager(rt.SignalManager(path)) as rm:
        for spring, preload in zip(springs(), (1000, 750), strict=True):
            if in_python:
                spring.magnitude_func = stroke_by_hand(preload)
            spring.register_to_rm(rm)
        request_all(rm.signal_manager)
        rm.signal_manager.record_decimation = 10
        while data.time < 2.0:
            rm.step(model, data)
    table = Telemetry(path)
    assert table.table.shape == (201, 125)
    assert data.time == pytest.approx(2.001)
    rows = [each["row"] for each in REFERENCE]
    for stem in REFERENCE[0].keys() - {"row"}:
        ours = table["time"] if stem == "time" else column(table, stem)
        theirs = [each[stem] for each in REFERENCE]
        assert_allclose(ours[rows], theirs, rtol=1e-7, atol=1e-7, err_msg=stem)


def test_the_springs_work_becomes_motion(path):
    requests = [("Bodies", "box1"), ("Bodies", "box2")]
    table = record(path, *compiled(TWO_BOXES), 1000, requests, springs())
    for side, last_push in (("pz", 0.676), ("mz", 0.867)):
        assert table["time"][table[f"Loads/{side}/force:m"] > 0][-1] == pytest.approx(last_push)
    work = 1000 + 750 - 2 * 100 / 2
    energy = table["Bodies/box1/ke_total:ke_total"] + table["Bodies/box2/ke_total:ke_total"]
    assert energy[-1] == pytest.approx(work, rel=1e-4)
    momentum = table.vector("Bodies/box1/lin_mom") + table.vector("Bodies/box2/lin_mom")
    assert_allclose(momentum, 0, atol=1e-9)
