"""Model predictive path integral control (Williams et al., 2017), over the knots of a spline."""

import math
import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.checks import numbers
from robot_sim.core.plant import INPUTS, AnyModel, Plant, control_size, control_spec_of
from robot_sim.core.rollout import Batch, Lane, Stop, roll_out
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnsupportedError
from robot_sim.planning.config import MppiConfig
from robot_sim.planning.spline import check_order, make_spline
from robot_sim.planning.traces import Samples

Floats = NDArray[np.float64]
CostFn = Callable[[Floats, Floats, Floats], ArrayLike]


class MppiPlanner:
    """Model predictive control that improves a plan by averaging sampled rollouts of it.

    The plan is a spline of controls over a receding horizon. It covers `ctrl`, followed in orbit by
    the devices' commands. Below, K is `config.num_rollouts`, and T is the number of physics steps
    in the horizon.

    Args:
        model: A `mujoco.MjModel` or an `MjoModel`. The `data` that you pass to the methods must
            belong to it. With `sim.dynamics()` as the model, the plan consists of actions, and
            `data` is `sim.get_state()`.
        config: The settings.
        cost_fn: `cost_fn(states, sensors, controls)` gets three (K, T, n) arrays, laid out as in
            `rollout`, and returns (K,) costs. A sample whose cost is not finite is dropped.
        ctrl_low: The lower bounds of the controls, as a number or (ncontrol,). By default there are
            none.
        ctrl_high: The upper bounds, in the same form.
    """

    def __init__(
        self,
        model: AnyModel,
        config: MppiConfig,
        cost_fn: CostFn,
        *,
        ctrl_low: ArrayLike | None = None,
        ctrl_high: ArrayLike | None = None,
    ) -> None:
        if not isinstance(config, MppiConfig):
            raise InvalidTypeError(f"config must be an MppiConfig, got {config!r}.")
        if not callable(cost_fn):
            raise InvalidTypeError(f"cost_fn must be a function, got {cost_fn!r}.")
        self.model, self.config, self.cost_fn = model, config, cost_fn
        self._width = control_size(model, control_spec_of(model))
        self._check_config()
        self._low = self._per_control(-math.inf if ctrl_low is None else ctrl_low, "ctrl_low")
        self._high = self._per_control(math.inf if ctrl_high is None else ctrl_high, "ctrl_high")
        if not (
            (self._low <= self._high) & (self._low < math.inf) & (self._high > -math.inf)
        ).all():
            raise InvalidValueError(
                f"ctrl_low must not exceed ctrl_high, got {self._low} and {self._high}."
            )
        seed = None if config.seed is None else checks.whole(config.seed, "seed")
        self._rng = np.random.default_rng(seed)
        self._lanes: list[Lane] = []
        self._samples: Samples | None = None
        self.last_costs: Floats | None = None
        """The (K,) costs of the last update."""
        self.last_weights: Floats | None = None
        """The (K,) weights of the last update. They sum to one, or to zero if all were dropped."""
        self._adopt(self._knot_times(0.0), np.zeros((config.num_nodes, self._width)))

    def reset(self, data: object, nominal_knots: ArrayLike | None = None) -> None:
        """Start a new plan at the time of `data`.

        Args:
            data: The present state.
            nominal_knots: The plan's (num_nodes, ncontrol) knots. By default they are zeros.
        """
        now = Plant.of(self.model, data).data.time
        self._check_config()
        shape = self.config.num_nodes, self._width
        knots = (
            np.zeros(shape) if nominal_knots is None else numbers(nominal_knots, "nominal_knots")
        )
        if knots.shape != shape:
            raise InvalidValueError(f"nominal_knots must have shape {shape}, got {knots.shape}.")
        self._adopt(self._knot_times(now), knots.copy())
        self.last_costs = self.last_weights = self._samples = None

    def action(self, time: float) -> Floats:
        """Return the plan's (ncontrol,) control at a time. Beyond its ends it is constant."""
        control: Floats = self._spline(checks.finite(time, "time"))
        return control.clip(self._low, self._high)

    def update_action(self, data: object) -> Floats:
        """Improve the plan from the present state.

        Args:
            data: The present state. It gets a forward pass and is otherwise unchanged. Its applied
                forces, mocap poses and equalities hold throughout the samples.

        Returns:
            The (K,) costs of the samples. One whose physics became unstable costs infinity. If no
                cost is finite, the plan is unchanged and you get a `RuntimeWarning`.

        Raises:
            InvalidValueError: A setting is out of range, or the costs have another shape.
        """
        plant, config = Plant.of(self.model, data), self.config
        noise = self._check_config()
        plant.forward()
        times = self._knot_times(plant.data.time)
        knots = np.repeat(self._spline(times)[np.newaxis], config.num_rollouts, axis=0)
        knots[1:] += noise * self._rng.standard_normal(knots[1:].shape)
        knots.clip(self._low, self._high, out=knots)

        batch, stops = self._roll_out(plant, times, knots)
        costs = numbers(self.cost_fn(batch.state, batch.sensordata, batch.control), "The costs")
        if costs.shape != (len(knots),):
            raise InvalidValueError(
                f"cost_fn must return shape {(len(knots),)}, one cost a sample, got {costs.shape}."
            )
        costs = costs.copy()
        costs[[stop.rollout for stop in stops]] = math.inf
        weights = mppi_weights(costs, config.temperature)
        self.last_costs, self.last_weights = costs, weights
        self._samples = Samples(plant.model, batch, costs)
        if weights.any():
            self._adopt(times, np.tensordot(weights, knots, 1))
        else:
            cause = f" A rollout stopped: {stops[0].cause}" if stops else ""
            message = f"No sample had a finite cost, so the plan is unchanged.{cause}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return costs.copy()

    def paths(self, name: str, count: int = 16) -> Floats:
        """Return the paths of a site or a body in the cheapest samples of the last update.

        Args:
            name: A site, or else a body.
            count: The most samples to return. Those that were dropped are left out.

        Returns:
            (samples, points, 3) metres in the world, the cheapest first, as `show_paths` takes
                them.

        Raises:
            UnsupportedError: There has been no update since the last reset.
        """
        if self._samples is None:
            raise UnsupportedError("There are no samples yet. Call update_action first.")
        return self._samples.paths(name, checks.whole(count, "count", 1))

    def _roll_out(self, plant: Plant, times: Floats, knots: Floats) -> tuple[Batch, list[Stop]]:
        config, timestep = self.config, plant.model.opt.timestep
        steps = max(math.ceil(config.horizon / timestep - 1e-9), 1)
        # A spline is linear in its knots, so one small basis serves every sample.
        basis = make_spline(times, np.eye(len(times)), config.spline_order)
        controls = basis(times[0] + timestep * np.arange(steps)) @ knots
        lanes = plant.lanes(min(config.nthread, len(knots)), self._lanes, own_first=False)
        state = plant.state()
        batch = Batch(
            initial_state=state[np.newaxis],
            initial_warmstart=plant.data.qacc_warmstart[np.newaxis].copy(),
            control=np.ascontiguousarray(controls.clip(self._low, self._high, out=controls)),
            control_spec=control_spec_of(self.model),
            state=np.empty((len(knots), steps, len(state))),
            sensordata=np.empty((len(knots), steps, plant.model.nsensordata)),
            held=plant.read(INPUTS),
            held_spec=INPUTS,
        )
        return batch, roll_out(batch, lanes)

    def _adopt(self, times: Floats, knots: Floats) -> None:
        self._spline = make_spline(times, knots, self.config.spline_order)
        self.times = times
        """The (num_nodes,) times of the knots, in seconds."""
        self.nominal_knots = knots
        """The plan's (num_nodes, ncontrol) knots. To set them, call `reset`."""

    def _knot_times(self, now: float) -> Floats:
        return now + np.linspace(0.0, self.config.horizon, self.config.num_nodes)

    def _check_config(self) -> Floats:
        """Return the standard deviation of each knot's noise."""
        config = self.config
        checks.positive(config.horizon, "horizon")
        checks.positive(config.temperature, "temperature")
        checks.whole(config.num_rollouts, "num_rollouts", 2)
        checks.whole(config.nthread, "nthread", 1)
        check_order(config.spline_order, count := checks.whole(config.num_nodes, "num_nodes", 2))
        sigma = self._per_control(config.sigma, "sigma")
        if not (np.isfinite(sigma) & (sigma >= 0)).all():
            raise InvalidValueError(f"sigma must be finite and not negative, got {config.sigma}.")
        if not config.use_noise_ramp:
            return sigma
        ramp = checks.non_negative(config.noise_ramp, "noise_ramp")
        return np.outer(ramp * np.arange(1, count + 1) / count, sigma)

    def _per_control(self, value: ArrayLike, name: str) -> Floats:
        array = numbers(value, name)
        if array.shape not in ((), (self._width,)):
            raise InvalidValueError(
                f"{name} must be a number or have shape {(self._width,)}, got {array.shape}."
            )
        return np.full(self._width, array)


def mppi_weights(costs: Floats, temperature: float) -> Floats:
    """Map (K,) costs to weights that sum to one, with none on a cost that is not finite."""
    weights, kept = np.zeros(len(costs)), np.isfinite(costs)
    if kept.any():
        with np.errstate(over="ignore", under="ignore"):
            weights[kept] = np.exp((costs[kept].min() - costs[kept]) / temperature)
        weights /= weights.sum()
    return weights
