"""A gamepad of any brand, through SDL's controller mappings."""

from collections.abc import Callable

from robot_sim.teleop.devices.sdl import controller, pygame, settings
from robot_sim.teleop.pad_controls import Pad

_FULL = 32767
_BUTTONS = {
    "a": pygame.CONTROLLER_BUTTON_A,
    "b": pygame.CONTROLLER_BUTTON_B,
    "x": pygame.CONTROLLER_BUTTON_X,
    "y": pygame.CONTROLLER_BUTTON_Y,
    "lb": pygame.CONTROLLER_BUTTON_LEFTSHOULDER,
    "rb": pygame.CONTROLLER_BUTTON_RIGHTSHOULDER,
    "back": pygame.CONTROLLER_BUTTON_BACK,
    "start": pygame.CONTROLLER_BUTTON_START,
}
_TRIGGERS = {"lt": pygame.CONTROLLER_AXIS_TRIGGERLEFT, "rt": pygame.CONTROLLER_AXIS_TRIGGERRIGHT}
_STICKS = {
    "left": (pygame.CONTROLLER_AXIS_LEFTX, pygame.CONTROLLER_AXIS_LEFTY),
    "right": (pygame.CONTROLLER_AXIS_RIGHTX, pygame.CONTROLLER_AXIS_RIGHTY),
}
_DPAD = (
    (pygame.CONTROLLER_BUTTON_DPAD_RIGHT, pygame.CONTROLLER_BUTTON_DPAD_LEFT),
    (pygame.CONTROLLER_BUTTON_DPAD_UP, pygame.CONTROLLER_BUTTON_DPAD_DOWN),
)


class Gamepad:
    """The first pad that is plugged in, now or later. It needs no window."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._pad: controller.Controller | None = None
        self._mapped: set[str] = set()
        self._unusable: set[str] = set()
        # Both stay on afterwards: the host program or another teleop may be using them.
        with settings():
            pygame.joystick.init()
            controller.init()

    def read(self) -> Pad | None:
        controller.update()
        if self._pad is not None and not self._pad.attached():
            self.close()
            return None  # even if there is another, so that the loss is noticed
        pad = self._pad or self._open_first()
        if pad is None:
            return None
        sticks = {
            name: (pad.get_axis(x) / _FULL, -pad.get_axis(y) / _FULL)
            for name, (x, y) in _STICKS.items()
            if f"{name}x" in self._mapped
        }
        if "dpup" in self._mapped:
            x, y = (float(pad.get_button(plus) - pad.get_button(minus)) for plus, minus in _DPAD)
            sticks["dpad"] = x, y
        buttons = {name: float(pad.get_button(button)) for name, button in _BUTTONS.items()}
        buttons |= {name: pad.get_axis(axis) / _FULL for name, axis in _TRIGGERS.items()}
        return Pad(pad.name, sticks, buttons)

    def close(self) -> None:
        if self._pad is not None:
            self._pad.quit()
            self._pad = None

    def _open_first(self) -> controller.Controller | None:
        for index in range(controller.get_count()):
            try:
                if controller.is_controller(index):
                    pad = controller.Controller(index)
                    # A mapping may give the halves of an axis apart, as "+leftx" and "-leftx".
                    self._mapped = {name.lstrip("+-") for name in pad.get_mapping()}
                    self._pad = pad
                    return pad
                problem = (
                    f"SDL does not know the layout of {pygame.joystick.Joystick(index).get_name()}"
                    ". Put a mapping for it in SDL_GAMECONTROLLERCONFIG."
                )
            except (pygame.error, controller.error) as error:  # type: ignore[attr-defined]
                problem = f"A gamepad cannot be opened: {error}."
            if problem not in self._unusable:
                self._unusable.add(problem)
                self._say(problem)
        return None
