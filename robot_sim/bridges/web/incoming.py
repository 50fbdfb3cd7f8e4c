"""The messages that a page sends. Each is a JSON object, and is checked before it is used."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from robot_sim.teleop.pad_controls import Pad
from robot_sim.teleop.request import Click

_PRINTABLE = r"^\P{C}*$"  # a pad's name and typed keys are printed in the terminal

_Key = Annotated[str, Field(min_length=1, max_length=len("backspace"), pattern=_PRINTABLE)]
_Keys = Annotated[tuple[_Key, ...], Field(max_length=32)]
_Share = Annotated[float, Field(ge=0, le=1)]
_Tilt = Annotated[float, Field(ge=-1, le=1)]
_BUTTONS = ("a", "b", "x", "y", "lb", "rb", "lt", "rt", "back", "start")


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class PadState(_Message):
    name: Annotated[str, Field(min_length=1, max_length=80, pattern=_PRINTABLE)]
    sticks: dict[Literal["left", "right", "dpad"], tuple[_Tilt, _Tilt]]
    buttons: Annotated[tuple[_Share, ...], Field(max_length=len(_BUTTONS))] = ()
    """In the order of the browser's standard gamepad."""

    def as_pad(self) -> Pad:
        buttons = dict.fromkeys(_BUTTONS, 0.0) | dict(zip(_BUTTONS, self.buttons, strict=False))
        return Pad(self.name, {str(name): tilt for name, tilt in self.sticks.items()}, buttons)


class PictureClick(_Message):
    purpose: Literal["drive", "reach"]
    camera: str
    across: _Share
    down: _Share

    def as_click(self) -> Click:
        return Click(self.purpose, self.camera, self.across, self.down)


class Input(_Message):
    """What the person is doing. A page sends it at each change, and 20 times a second."""

    type: Literal["input"]
    epoch: int
    """The latest that the page has heard of. See `Seat`."""
    is_visible: bool = True
    is_stalled: bool = False
    """Whether the page has heard nothing from us for a while, so that the person drives blind."""
    lost_focus: bool = False
    held: _Keys = ()
    pressed: _Keys = ()
    buttons: _Keys = ()
    """The page's buttons that were clicked, each named by the key that does the same."""
    pad: PadState | None = None
    click: PictureClick | None = None

    @property
    def is_active(self) -> bool:
        return self.is_visible and not self.is_stalled


class Acknowledgement(_Message):
    """The page has shown the last message of a stream, and is ready for the next."""

    type: Literal["ack"]
    stream: str


class TakeControl(_Message):
    type: Literal["take_control"]


Message = Input | Acknowledgement | TakeControl
MESSAGES: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])
