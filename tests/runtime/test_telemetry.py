import tracemalloc

import mujoco
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import robot_sim.runtime as rt
from robot_sim.errors import InvalidValueError, UnknownNameError, UnsupportedError
from robot_sim.runtime import table as table_module
from tests.runtime.study import TREES, TWO_BOXES, Telemetry, compiled, record, run, tumbling

NAN = np.nan


@pytest.mark.parametrize(("decimation", "steps"), [(1, 5), (7, 21), (7, 22), (50, 3)])
def test_a_row_holds_the_state_before_its_step(path, decimation, steps):
    (model, data), (_, plain) = tumbling(), tumbling()
    table = record(path, model, data, steps, [("Joints", "elbow")], decimation=decimation)
    states = []
    for _ in range(steps):
        states.append((plain.time, plain.joint("elbow").qpos[0]))
        mujoco.mj_step(model, plain)
    assert list(zip(table["time"], table["Joints/elbow/qpos"], strict=True)) == states[::decimation]


def test_columns_are_in_the_order_of_their_first_request(path):
    requests = [
        ("Joints", "rail", "qvel"),
        ("Bodies", "hand", ["ke_rot", "xpos", "ke_rot"]),
        ("Joints", "rail"),
    ]
    table = record(path, *tumbling(), 1, requests)
    assert table.names == [
        *("time", "Joints/rail/qvel", "Bodies/hand/ke_rot:ke_rot"),
        *(f"Bodies/hand/xpos:{each}" for each in "xyzm"),
        "Joints/rail/qpos",
    ]
    assert set(table.table.schema.types) == {pa.float64()}


def test_posts_go_into_the_next_row(path):
    model, data = tumbling()
    with rt.RuntimeManager(signals := rt.SignalManager(path, 2)) as rm:
        signals.register_sampler(lambda m, d: signals.post(d.energy[1], "Energy", unit="J"))
        for step in range(8):
            signals.post(step, "Counts", ("all", "steps"), attr="n")
            if step == 3:
                signals.post(np.array([0.5]), "Rare", "once")
            rm.step(model, data)
    table = Telemetry(path)
    assert table["Counts/all/steps:n"].tolist() == [0, 2, 4, 6]
    assert_array_equal(table["Rare/once"], [NAN, NAN, 0.5, NAN])
    assert_allclose(table["Energy"], data.energy[1], rtol=1e-3)
    assert (table.unit("Energy"), table.unit("Rare/once")) == ("J", "")


def test_a_post_cannot_overwrite_a_signal(path):
    with rt.RuntimeManager(signals := rt.SignalManager(path)) as rm:
        signals.request("Joints", "rail")
        rm.step(*tumbling())
        for column in (("time",), ("Joints", ("rail", "qpos"))):
            with pytest.raises(InvalidValueError, match="already recorded"):
                signals.post(1, *column)
        with pytest.raises(InvalidValueError, match="one number"):
            signals.post([1, 2], "Pair")


def test_a_load_that_comes_and_goes_between_rows_logs_zero(path):
    model, data = tumbling()
    with rt.RuntimeManager(rt.SignalManager(path, 10)) as rm:
        run(rm, model, data, 3)
        rt.VectorForce(name="it", action_site="tip", fx=1).register_to_rm(rm)
        rm.signal_manager.request("Loads", "it")
        run(rm, model, data, 3)
        rm.remove_load("it")
        run(rm, model, data, 5)
    assert_array_equal(Telemetry(path)["Loads/it/force:x"], [NAN, 0])


@pytest.mark.parametrize("seed", range(4))
def test_columns_may_begin_at_any_row_of_a_streamed_file(path, monkeypatch, seed):
    monkeypatch.setattr(table_module, "_BLOCK_VALUES", 100)
    starts = np.random.default_rng(seed).integers(0, 300, 8)
    model, data = compiled("<mujoco/>")
    with rt.RuntimeManager(rt.SignalManager(path)) as rm:
        for step in range(300):
            for index in np.flatnonzero(starts <= step):
                rm.signal_manager.post(step + index, f"c{index}", unit=f"u{index}")
            rm.step(model, data)
    table, steps = Telemetry(path), np.arange(300)
    assert_allclose(table["time"], steps * model.opt.timestep)
    for index, start in enumerate(starts):
        assert_array_equal(table[f"c{index}"], np.where(steps < start, NAN, steps + index))
        assert table.unit(f"c{index}") == f"u{index}"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.slow
def test_rows_do_not_pile_up_in_memory(path):
    sites = "".join(f'<site name="{index}"/>' for index in range(64))
    model, data = compiled(f"<mujoco><worldbody>{sites}</worldbody></mujoco>")
    with rt.RuntimeManager(rt.SignalManager(path)) as rm:
        for index in range(64):
            rm.signal_manager.request("Sites", str(index))
        run(rm, model, data, 1100)
        tracemalloc.start()
        before = pa.total_allocated_bytes()
        run(rm, model, data, 4000)  # 33 MB
        kept = tracemalloc.get_traced_memory()[0] + pa.total_allocated_bytes() - before
        tracemalloc.stop()
        assert kept < 2e6
    assert pq.read_metadata(path).num_rows == 5100


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_the_file_appears_whole_even_after_an_error(path, error):
    def study():
        with rt.RuntimeManager(rt.SignalManager(path)) as rm:
            run(rm, *tumbling(), 4)
            assert path.read_text() == "earlier"
            raise error

    path.write_text("earlier")
    with pytest.raises(error):
        study()
    assert len(Telemetry(path)["time"]) == 4
    assert list(path.parent.iterdir()) == [path]


def test_odd_names_and_paths_stay_as_they_are(tmp_path, monkeypatch):
    name, file = "épaule 左 <b>.x", "new folder/résumé #1?.parquet"
    model, data = compiled(TREES.replace("elbow", name.replace("<", "&lt;")))
    monkeypatch.chdir(tmp_path)
    with rt.RuntimeManager(rt.SignalManager(file)) as rm:
        rm.signal_manager.request("Joints", name, ["qpos"])
        monkeypatch.chdir(tmp_path.parent)
        rm.step(model, data)
    assert Telemetry(tmp_path / file).names == ["time", f"Joints/{name}/qpos"]


def test_a_run_of_no_steps_leaves_an_empty_table(path):
    assert record(path, *tumbling(), 0).table.shape == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("Body", "box1"), "mean 'Bodies'"),
        (("Bodies", "box1", ["ke_totl"]), "mean 'ke_total'"),
        (("Sites", "pz_tip", ["pe"]), "No signal of Sites"),
        (("Bodies", "boxx1"), "mean 'box1'"),
        (("Loads", "nothing"), "No load 'nothing'"),
    ],
)
def test_a_misspelt_request_is_refused(path, arguments, message):
    with pytest.raises(UnknownNameError, match=message):
        record(path, *compiled(TWO_BOXES), 1, [arguments])


def test_bad_settings_are_refused(path):
    for decimation in (0, -1, 2.5, "10"):
        with pytest.raises(InvalidValueError, match="record_decimation"):
            rt.SignalManager(path, decimation)
    with pytest.raises(InvalidValueError, match="is a folder"):
        rt.SignalManager(path.parent)
    path.touch()
    with pytest.raises(InvalidValueError, match="Cannot write"):
        rt.SignalManager(path / "inside a file.parquet")


@pytest.mark.parametrize(
    ("make", "field"),
    [
        (rt.SignalManager, "record_decimaton"),
        (lambda _: rt.RuntimeManager(), "playback_sped"),
        (lambda path: rt.VideoRecorder(path.with_suffix(".gif"), "static"), "show_load"),
    ],
)
def test_a_misspelt_setting_is_refused(path, make, field):
    with pytest.raises(AttributeError, match=field):
        setattr(make(path), field, 1)


def test_a_closed_manager_takes_no_more(path):
    signals = rt.SignalManager(path)
    signals.close()
    with pytest.raises(UnsupportedError, match="closed"):
        signals.post(1, "Late")


def test_requests_that_never_met_a_step_are_pointed_out(tmp_path):
    signals = rt.SignalManager(tmp_path / "run.parquet")
    signals.request("Bodies", "box1")
    with pytest.warns(UserWarning, match="rm.step"):
        signals.close()


@pytest.mark.filterwarnings("error")
def test_an_error_before_the_first_step_comes_without_that_warning(path):
    def study():
        with rt.RuntimeManager(rt.SignalManager(path)) as rm:
            rm.signal_manager.request("Bodies", "box1")
            rt.VectorForce(name="it", action_site="misspelt").register_to_rm(rm)
            rm.step(*compiled(TWO_BOXES))

    with pytest.raises(UnknownNameError, match="misspelt"):
        study()
    assert Telemetry(path).table.shape == (0, 1)
