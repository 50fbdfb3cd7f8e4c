"""What one trial is made of: its MJCF, its draws, its user data and its results."""

import dataclasses
import math
import warnings
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    TypeAdapter,
    ValidationError,
    field_serializer,
)
from pydantic_core import to_jsonable_python

from robot_sim.core import checks
from robot_sim.distributions import Distribution, Draws, NamedValue
from robot_sim.distributions.base import AnyDistribution
from robot_sim.distributions.design import DesignVariable, value_for
from robot_sim.distributions.draws import NOMINAL_TRIAL
from robot_sim.distributions.named_value import plain
from robot_sim.distributions.overrides import Overrides, named_values
from robot_sim.distributions.sampling import Sampling
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.mjcf import Mujoco
from robot_sim.mjcf.record import CheckedModel
from robot_sim.runtime.requirements import Verdict, as_met, check_name

T = TypeVar("T")
Scalar = bool | int | float | str | None
_Whole = Annotated[int, BeforeValidator(lambda value: checks.whole(value, "It"))]


@dataclasses.dataclass
class JobContext:
    """What a job tells a trial's model, through pydantic's `model_post_init`, and learns back."""

    sampling: Sampling
    trial_dir: Path
    draws_of: int
    """The trial whose draws this one takes. In an optimisation, designs share theirs."""
    result_units: dict[str, str] = dataclasses.field(default_factory=dict)


class UserData(BaseModel):
    """A base class for validated data that `generate` passes to `runtime` in `user_data`."""

    model_config = ConfigDict(
        extra="forbid", validate_assignment=True, arbitrary_types_allowed=True
    )


class MojoModel(CheckedModel):
    """Everything about one trial: its MJCF model, its random draws and its results.

    `generate` fills it in, and `runtime` receives the same object.
    """

    mjcf: Mujoco = Field(default_factory=Mujoco)
    """The typed model, which starts empty."""
    user_data: Any = None
    """Any object that `generate` passes to `runtime`. It is not copied when it is assigned."""
    seed: _Whole | None = None
    """The seed of the draws. A job always sets it. With None, they differ in every run."""
    trial_num: _Whole = NOMINAL_TRIAL
    named: dict[str, NamedValue] = Field(default_factory=dict)
    """The overrides, and the draws so far."""
    dists: dict[str, AnyDistribution] = Field(default_factory=dict)
    """The distribution of each draw so far."""
    design: dict[str, DesignVariable] = Field(default_factory=dict, exclude=True)
    """The design variables so far. Their values are in `named`."""
    results: dict[str, Scalar] = Field(default_factory=dict)
    """What `record_result` was given."""
    requirements: dict[str, Verdict] = Field(default_factory=dict, exclude=True)
    """What `record_requirement` was given and, after `runtime`, the manager's verdicts."""

    _sampling: Sampling = PrivateAttr(default_factory=Sampling)
    _result_units: dict[str, str] = PrivateAttr(default_factory=dict)
    _trial_dir: Path | None = PrivateAttr(None)
    _draws_of: int | None = PrivateAttr(None)

    def model_post_init(self, context: Any, /) -> None:
        if isinstance(context, JobContext):
            self._sampling, self._trial_dir = context.sampling, context.trial_dir
            self._draws_of = None if context.draws_of == self.trial_num else context.draws_of
            context.result_units = self._result_units

    @property
    def is_nominal(self) -> bool:
        """Whether this is trial 0, where a distribution gives its `nominal` value if it has one."""
        return self.trial_num == NOMINAL_TRIAL

    @property
    def draws(self) -> Draws:
        """The source of this trial's draws, as tasks take it. What it draws lands in `named`."""
        trial = self.trial_num if self._draws_of is None else self._draws_of
        return Draws(self.seed, trial, self.named, self.dists, self._sampling)

    @property
    def trial_dir(self) -> Path:
        """The folder for this trial's own files. Outside a job it is the working folder."""
        return self._trial_dir or Path.cwd()

    def with_seed(self, seed: int | None) -> Self:
        """Set the seed, to build a trial outside a job, and return this model."""
        self.seed = seed
        return self

    def with_trial_num(self, trial_num: int) -> Self:
        """Set the trial's number, to build a trial outside a job, and return this model."""
        self.trial_num = trial_num
        return self

    def with_overrides(self, overrides: Overrides) -> Self:
        """Fix the values of some draws, and return this model.

        Args:
            overrides: `{name: value}`, a list of named values or the path of a JSON file.
        """
        for name, value in named_values(overrides).items():
            self.named[name] = value
            self.dists.pop(name, None)
        return self

    def sample_dist(self, dist: Distribution, size: int = 1, force: bool = False) -> NamedValue:
        """Draw a random parameter, and record it under the distribution's name.

        The value is the name's override if it has one, the nominal value in trial 0, and otherwise
        a random one that depends only on the seed, the trial's number and the name.

        Args:
            dist: The distribution. A name that was drawn before keeps its value.
            size: The number of samples.
            force: Ignore the name's override or earlier value.

        Returns:
            A value of shape `(size, *dist.shape)`, which behaves like an array.

        Raises:
            InvalidValueError: The override does not fit, or a design variable has the name.
        """
        if (name := getattr(dist, "name", "")) in self.design:
            raise InvalidValueError(f"{name!r} is a design variable. Give the draw another name.")
        earlier = self.dists.get(name)
        if earlier is not None and not force and earlier.to_dict() != dist.to_dict():
            warnings.warn(
                f"{dist.name!r} was drawn from another distribution, and keeps that value. Give "
                "each distribution a name of its own.",
                stacklevel=2,
            )
        return self.draws.sample(dist, size, force)

    def sample_design(self, variable: DesignVariable) -> Any:
        """Return the value of a design variable in this trial, as a plain number, bool or string.

        It is the override if there is one, then the optimiser's choice, and otherwise the
        variable's `stored_value`.

        Raises:
            InvalidValueError: A draw or a different design variable has the same name.
        """
        if not isinstance(variable, DesignVariable):
            raise InvalidTypeError(
                f"Expected a design variable, such as DesignFloat(...); got {variable!r}."
            )
        name = variable.name
        if name in self.dists or self.design.get(name, variable) != variable:
            raise InvalidValueError(
                f"{name!r} is taken by a draw or another design variable. Choose another name."
            )
        given = self.named[name].item() if name in self.named else variable.stored_value
        value = value_for(variable, given)
        self.named[name], self.design[name] = NamedValue(name, [value]), variable
        return value

    def get_user_data(self, cls: type[T]) -> T:
        """Return `user_data` as an instance of `cls`, converting it by its fields if it is not one.

        Raises:
            InvalidValueError: `user_data` has not been set.
            InvalidTypeError: It cannot be converted.
        """
        data = self.user_data
        if data is None:
            raise InvalidValueError("There is no user data. Set mojo_model.user_data in generate.")
        if not isinstance(data, cls):
            try:
                self.user_data = data = TypeAdapter(cls).validate_python(_fields_of(data))
            except (ValidationError, TypeError) as error:
                raise InvalidTypeError(
                    f"user_data is a {type(data).__name__}, and no {cls.__name__}: {error}"
                ) from None
        return data

    def record_result(self, name: str, value: Any, unit: str = "") -> None:
        """Record a value for the job's tables and report.

        Args:
            name: The column's name. A later call with the same name replaces the value.
            value: One finite number, bool or string. None or NaN means that there is no value.
            unit: The unit to show with it, such as "m/s".
        """
        if not (isinstance(name, str) and name.strip() and isinstance(unit, str)):
            raise InvalidTypeError(f"A result's name and unit must be text: {name!r}, {unit!r}.")
        self.results[name] = as_result(name, value)
        self._result_units[name] = unit

    def record_requirement(self, name: str, met: Any) -> None:
        """Record a requirement that you have checked yourself, such as a task's outcome.

        Args:
            name: It must differ from those of the trial's other requirements.
            met: True or False. A number is refused.
        """
        check_name(name)
        if name in self.requirements:
            raise InvalidValueError(f"There is already a requirement {name!r}. Rename one.")
        self.requirements[name] = Verdict(as_met(name, met))

    @field_serializer("user_data", when_used="json")
    def _dump_user_data(self, data: Any) -> Any:
        try:
            return to_jsonable_python(_fields_of(data), fallback=_stand_in)
        except ValueError:  # The record is for reading, so what it cannot hold fails no trial.
            return repr(data)


def as_result(name: str, value: Any) -> Scalar:
    """Return a result in the type that JSON stores."""
    if isinstance(value, NamedValue | np.ndarray | np.generic):
        if value.size != 1:
            raise InvalidTypeError(
                f"The result {name!r} has the shape {value.shape}. Record one value for each name."
            )
        value = value.item()
    if isinstance(value, float):
        if math.isinf(value):
            raise InvalidValueError(f"The result {name!r} is {value}. Use None for no value.")
        return None if math.isnan(value) else value
    if value is None or isinstance(value, int | str):
        return value
    raise InvalidTypeError(f"The result {name!r} must be a number, bool or text, got {value!r}.")


def _stand_in(value: Any) -> Any:
    return value.to_dict() if isinstance(value, NamedValue) else plain(value)


def _fields_of(data: Any) -> Any:
    """Return the fields of a model or dataclass without copying them. Anything else is itself."""
    if isinstance(data, BaseModel):
        return dict(data)
    if dataclasses.is_dataclass(data) and not isinstance(data, type):
        return {field.name: getattr(data, field.name) for field in dataclasses.fields(data)}
    return data
