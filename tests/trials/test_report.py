"""The report: its statistics against known answers, and its page as a parser reads it."""

import contextlib
import re
from html.parser import HTMLParser

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import stats

import robot_sim.trials as mojo
from robot_sim.trials.folder import JobFolder
from robot_sim.trials.report.drivers import drivers_of, quantity
from robot_sim.trials.report.envelopes import envelopes
from robot_sim.trials.shares import Share
from tests.trials import throw
from tests.trials.throw import run

HOSTILE = "</title></svg><script>alert('é & \"so\"')</script><img src=x>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), [], []
        self.feed(path.read_text("utf-8"))
        paths = " ".join(value for name, value in self.attributes if name == "d")
        assert not re.search("nan|inf", paths)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.texts.append(text)

    def after(self, text):
        return self.texts[self.texts.index(text) + 1 :]


def draws_of(rng, count, names="abcd"):
    return [quantity(name, "", rng.uniform(-1, 1, count).tolist()) for name in names]


def test_shares_are_first_order_sensitivities_and_a_hump_is_found():
    rng = np.random.default_rng(0)
    a, b, c, _ = draws = draws_of(rng, 4000)
    # Sums of normal variables: the variance divides as 9 : 4 : 1, and ranks change that little.
    parts = -3 * stats.norm.ppf((a.values + 1) / 2), 2 * stats.norm.ppf(abs(b.values))
    result = sum(parts) + stats.norm.ppf((c.values + 1) / 2)
    result[0] = 1e12
    found = drivers_of(quantity("y", "", result.tolist()), draws)
    assert [(each.draw.name, each.direction, each.is_clear) for each in found[:3]] == [
        ("a", -1, True),
        ("b", 0, True),
        ("c", 1, True),
    ]
    assert [each.share for each in found] == pytest.approx([9 / 14, 4 / 14, 1 / 14, 0], abs=0.06)
    assert not found[3].is_clear


def test_a_weak_driver_shows_behind_a_strong_one_and_a_lookalike_does_not():
    rng = np.random.default_rng(3)
    strong, weak, other = draws_of(rng, 100, "swo")
    lookalike = quantity("l", "", (strong.values + other.values).tolist())
    result = quantity("y", "", (strong.values + 0.1 * weak.values).tolist())
    found = drivers_of(result, [lookalike, weak, strong])
    assert [each.draw.name for each in found if each.is_clear] == ["s", "w"]


def test_labels_drive_and_are_driven():
    rng = np.random.default_rng(1)
    a, *_ = draws = draws_of(rng, 90)
    kinds = quantity("kind", "", ["zac"[int(1.5 * (each + 1))] for each in a.values])
    assert [each.draw.name for each in drivers_of(kinds, draws) if each.is_clear] == ["a"]
    result = quantity("y", "", (kinds.values == 1).tolist())
    assert drivers_of(result, [*draws[1:], kinds])[0].share == pytest.approx(1)


@pytest.mark.parametrize("count", [8, 60])
def test_noise_is_seldom_taken_for_a_driver(count):
    rng, alarms = np.random.default_rng(2), 0
    for _ in range(100):
        noise, *draws = draws_of(rng, count, "yabcdef")
        alarms += any(each.is_clear for each in drivers_of(noise, draws))
    assert alarms <= 10


@pytest.mark.parametrize(("hits", "count"), [(0, 5), (72, 128), (9, 9)])
def test_the_confidence_interval_is_scipys(hits, count):
    expected = stats.binomtest(hits, count).proportion_ci(method="wilson")
    assert Share(hits, count).interval == pytest.approx(tuple(expected), abs=1e-6)


def test_an_envelope_holds_every_spike_and_ends_with_its_trials(tmp_path):
    files, time = [], np.linspace(0, 1, 2001)
    for trial in range(22):  # The slopes of trials 1 to 21 are 0 to 20.
        value = time * (trial - 1 if trial else 7)
        value[1003] += 500 * (trial == 5)
        columns = {"time": time, "y": value, "early": np.where(time <= 0.5, 1.0, np.inf)}
        pq.write_table(pa.table(columns), tmp_path / f"{trial}.parquet")
        files.append((trial, tmp_path / f"{trial}.parquet"))
    (slope, early), _, curves = envelopes(files, lambda name: True)
    assert slope.percentiles == pytest.approx(np.outer([1, 10, 19], slope.times))
    assert slope.nominal == pytest.approx(7 * slope.times)
    assert curves.blocks[0]["signals"][0][1] * 254 == pytest.approx(503, abs=1)
    assert slope.highest.max() == pytest.approx(502, abs=0.01)
    assert (np.isfinite(early.highest) == (early.times <= 0.5)).all()


def test_the_page_names_the_true_drivers_and_the_failures(job, tmp_path):
    for trial in (3, 5):
        (tmp_path / f"{trial}.mishap").write_text(f"no luck in {trial}")
    run(job, n_trial=40)
    page = Page(mojo.write_report(job))
    assert {"38 ran to the end ", "2 failed ", "2 × ZeroDivisionError: no luck in 3"} <= set(
        page.texts
    )
    assert page.after("range")[4:8] == ["speed", "100%", "rises as it increases", "By speed"]
    assert page.after("deep")[4] == "gravity"
    assert page.after("Bodies/ball/xpos:z")[0] == "The final value depends on: gravity 100%"
    assert "Constant: xpos:y = 0" in page.texts


def test_without_results_the_last_values_of_signals_stand_in(job):
    def runtime(model, *rest):
        throw.runtime(model, *rest).results.clear()

    run(job, runtime=runtime, n_trial=12)
    page = Page(mojo.write_report(job))
    assert "speed" in page.after("Bodies/ball/xpos:x")[:5]


def test_trials_that_vanish_or_have_not_begun_do_not_stop_the_page(job, monkeypatch):
    run(job, n_trial=10**6, trial_nums=[1, 2, 3])
    read_status = JobFolder.read_status

    def read_and_lose(folder, number):  # as when the job runs it again
        status = read_status(folder, number)
        if number == 2:
            folder.clear_trial(number)
        return status

    monkeypatch.setattr(JobFolder, "read_status", read_and_lose)
    texts = Page(mojo.write_report(job)).texts
    assert {"3 ran to the end ", "999997 not finished ", "Bodies/ball/xpos:z"} <= set(texts)


def test_a_full_page_keeps_the_curves_of_trials_that_missed_a_requirement(job, monkeypatch):
    def runtime(model, *rest):
        throw.runtime(model, *rest).record_requirement("lucky", model.trial_num != 4)

    monkeypatch.setattr("robot_sim.trials.report.curves._TRIALS_IN_A_BLOCK", 2)
    monkeypatch.setattr("robot_sim.trials.report.curves._MAX_BYTES", 1)
    run(job, runtime=runtime, n_trial=6)
    page = mojo.write_report(job).read_text()
    assert re.findall(r'"trials":(\[.*?\])', page) == ["[0,4]"]
    assert "no room for the curves of 4 trials" in page


@pytest.mark.parametrize("has_block", [False, True])
def test_a_stop_that_skips_the_end_of_runtime_raises_no_share_and_is_told(job, has_block):
    def runtime(model, manager, mj_model, mj_data):
        manager.require("safe", lambda *_: model.trial_num < 3, stop=True)
        if model.trial_num == 1:
            manager.require("only here", lambda *_: True)
        with manager if has_block else contextlib.nullcontext():
            manager.step(mj_model, mj_data)
        model.record_requirement("arrives", True)
        model.record_result("time", mj_data.time)

    run(job, runtime=runtime, n_trial=5)
    arrives = Share(4 if has_block else 2, 4)
    wanted = {"safe": Share(2, 4), "only here": Share(1, 1), "arrives": arrives}
    assert mojo.load_job(job).shares == wanted
    text = " ".join(Page(mojo.write_report(job)).texts)
    assert ("2 of the trials before they recorded 'arrives', 'time'" in text) != has_block


def test_names_stay_text_and_the_page_needs_nothing_else(tmp_path):
    def generate(model):
        choice = mojo.CategoricalDistribution(name=HOSTILE, choices=[HOSTILE, "\0"], unit=HOSTILE)
        model.record_result(HOSTILE, model.sample_dist(choice), unit=HOSTILE)
        assert model.trial_num != 1, HOSTILE

    def runtime(model, manager, mj_model, mj_data, note):
        manager.signal_manager.post(model.trial_num, HOSTILE, unit=HOSTILE)
        manager.step(mj_model, mj_data)

    job = tmp_path / "<b>job"
    run(job, generator=generate, runtime=runtime, n_trial=12, run_args=[HOSTILE])
    page = Page(mojo.write_report(job, "new/page.html"))
    assert (tmp_path / "new/page.html").read_text().count("<script") == 2  # the data, and ours
    assert not page.tags & {"img", "b", "link", "iframe"}
    assert not {name for name, _ in page.attributes} & {"src", "href"}
    assert page.texts.count(HOSTILE) >= 4
    assert "<b>job" in page.texts


@pytest.mark.parametrize(
    "values", [[0.0], [1e-300, 0], [1e308, -1e308], [1e9, 1e9 + 0.01], [None], [None, 10**30, 1]]
)
def test_extreme_values_make_a_page(job, values):
    def runtime(model, manager, mj_model, mj_data):
        value = values[model.trial_num % len(values)]
        model.record_result("y", value)
        manager.signal_manager.post(np.nan if value is None else value, "y")
        manager.step(mj_model, mj_data)

    run(job, runtime=runtime, n_trial=8)
    assert "8 ran to the end " in Page(mojo.write_report(job)).texts


def test_a_job_of_one_failed_trial_makes_a_page_but_not_over_other_files(job):
    run(job, generator=lambda model: 1 / 0, n_trial=1)
    assert "1 × ZeroDivisionError: division by zero" in Page(mojo.write_report(job)).texts
    with pytest.raises(ValueError, match=r"end its name in \.html"):
        mojo.write_report(job, job / "job.json")
