"""Drawing the teleop window: cameras, lidar, joints and the key map."""

import functools
import math
import shutil
import sys
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from robot_sim.teleop.devices.sdl import pygame
from robot_sim.teleop.feeds import Picture, SensorData, aspects_of
from robot_sim.teleop.mosaic import arrange
from robot_sim.teleop.readout import LIDAR_RANGE, Gauge, Readout, fixed, short_name

Color = tuple[int, int, int]

_BACKGROUND, _PANEL, _RAISED = (15, 18, 25), (25, 30, 41), (47, 55, 72)
_TEXT, _MUTED = (228, 233, 242), (139, 150, 171)
_MINT, _VIOLET, _AMBER, _SWEPT = (110, 235, 200), (194, 140, 250), (255, 190, 92), (31, 52, 62)
_RED = (255, 110, 110)
_FONTS = "inter,helveticaneue,notosans,liberationsans,dejavusans"
_GAP, _PAD, _HEADER, _SIDE, _ROW = 10, 14, 50, 340, 27
_SMALLEST = (1100, 680)
_LIDAR_SHOWN, _BASE_RADIUS = 4.0, 0.23  # m


class Dashboard:
    def __init__(self) -> None:
        pygame.font.init()
        # Without fontconfig pygame would warn before it fell back on its own font.
        can_search = sys.platform != "linux" or shutil.which("fc-list")
        path = pygame.font.match_font(_FONTS) if can_search else None
        self._font = functools.cache(
            lambda size: pygame.font.Font(path, size if path else size + 5)
        )
        self._render = functools.lru_cache(512)(self._render_text)
        self._screen = pygame.Surface(_SMALLEST)
        self._tiles: list[tuple[str, pygame.Surface, pygame.Rect]] = []
        self._tiled: tuple[dict[str, Picture], pygame.Rect] | None = None

    def draw(
        self,
        window: pygame.Surface,
        readout: Readout,
        sensed: SensorData,
        message: str,
        focused: bool,
    ) -> None:
        # A window too small for the layout gets a shrunken picture of it.
        zoom = max(_SMALLEST[0] / window.get_width(), _SMALLEST[1] / window.get_height(), 1)
        width, height = (round(side * zoom) for side in window.get_size())
        self._screen = window if zoom == 1 else pygame.Surface((width, height), 0, 32)
        self._screen.fill(_BACKGROUND)
        key_rows, pad_rows = _help_rows(readout)
        help_height = 2 * _PAD + (key_rows + pad_rows) * _ROW - 4 + _PAD * bool(pad_rows)
        controls = pygame.Rect(_GAP, height - _GAP - help_height, width - 2 * _GAP, help_height)
        cameras = pygame.Rect(_GAP, _HEADER, width - _SIDE - 3 * _GAP, 0)
        cameras.height = controls.top - _GAP - _HEADER
        joints = pygame.Rect(cameras.right + _GAP, _HEADER, _SIDE, cameras.height)
        if readout.robot.base:
            lidar = joints.copy()
            joints.height = 20 + (len(readout.robot.gauges) + 2) * _ROW
            joints.bottom, lidar.height = lidar.bottom, lidar.height - joints.height - _GAP
            self._lidar(lidar, sensed.lidar)
        if readout.instruction:
            banner = pygame.Rect(cameras.topleft, (cameras.width, _HEADER))
            cameras.top, cameras.height = banner.bottom + _GAP, cameras.height - _HEADER - _GAP
            self._panel(banner)
            self._text(readout.instruction, 22, _MINT, midleft=(banner.left + _PAD, banner.centery))
        self._header(readout, message, focused)
        self._cameras(cameras, sensed)
        self._joints(joints, readout)
        self._controls(controls, readout)
        if zoom != 1:
            window.blit(pygame.transform.smoothscale(self._screen, window.get_size()), (0, 0))

    def _header(self, readout: Readout, message: str, focused: bool) -> None:
        middle, robot = _HEADER // 2 + 1, readout.robot
        title = f"{readout.name} · {robot.title}" if readout.name else robot.title
        left = self._text(title[:32], 20, _TEXT, midleft=(_GAP + 4, middle)).right + 16
        badges = [(robot.mode, _VIOLET)] + [(text, _AMBER) for text in robot.alerts]
        if readout.is_recording:
            badges.append(("recording", _RED))
        if not readout.keys_are_on:
            badges.append(("keys are off", _AMBER))
        elif not focused:
            badges.append(("click here to use the keys", _AMBER))
        for text, color in badges:
            left = self._chip(text, _BACKGROUND, color, midleft=(left, middle)).right + 8
        line = readout.prompt or message
        if not line:
            facts = [readout.pad_name, f"{robot.time:.1f} s"]
            right = (self._screen.get_width() - _GAP - 4, middle)
            self._text("   ·   ".join(filter(None, facts)), 14, _MUTED, midright=right)
        self._text(line, 14, _MINT if readout.prompt else _TEXT, midleft=(left + 8, middle))

    def _cameras(self, area: pygame.Rect, sensed: SensorData) -> None:
        pictures = sensed.pictures
        if not pictures:
            self._panel(area)
            hint = "No camera is on. Name some with --cameras, or leave that out."
            self._text(hint if sensed.has_arrived else "", 15, _MUTED, center=area.center)
            return
        if self._tiled is None or self._tiled[0] is not pictures or self._tiled[1] != area:
            self._tiled, self._tiles = (pictures, area), []
            boxes = arrange(aspects_of(pictures), area.width, area.height, _GAP)
            for (name, picture), box in zip(pictures.items(), boxes, strict=True):
                frame = pygame.image.frombuffer(picture.data, picture.shape[1::-1], "RGB")
                tile = pygame.transform.smoothscale(frame.convert(32), box[2:])
                self._tiles.append((name, tile, pygame.Rect(box).move(area.topleft)))
        for name, tile, place in self._tiles:
            self._screen.blit(tile, place)
            self._chip(name, _TEXT, _BACKGROUND, topleft=(place.left + 8, place.top + 8))
        first = self._tiles[0][2]
        rate = f"{sensed.camera_fps:.0f} fps"
        self._chip(rate, _MINT, _BACKGROUND, bottomleft=(first.left + 8, first.bottom - 8))

    def _lidar(self, area: pygame.Rect, ranges: NDArray[np.float64] | None) -> None:
        """Draw the scan from above, with the robot facing up."""
        self._panel(area)
        screen, scale = self._screen, _SIDE / 2 / _LIDAR_SHOWN
        screen.set_clip(area.inflate(-6, -6))
        hits = []
        if ranges is not None:
            bearings = np.linspace(0, math.tau, len(ranges), endpoint=False)  # 0 is behind
            offsets = np.column_stack([np.sin(bearings), np.cos(bearings)]) * ranges[:, None]
            points = offsets * scale + area.center
            pygame.draw.polygon(screen, _SWEPT, points.tolist())
            hits = points[ranges < LIDAR_RANGE].tolist()
        for metres in range(1, int(_LIDAR_SHOWN) + 1):
            pygame.draw.circle(screen, _RAISED, area.center, metres * scale, 1)
        for x, y in hits:
            screen.fill(_MINT, pygame.Rect(x - 1, y - 1, 3, 3).clip(area))
        reach = 2 * _BASE_RADIUS * scale
        pygame.draw.circle(screen, _VIOLET, area.center, _BASE_RADIUS * scale)
        pygame.draw.line(screen, _TEXT, area.center, (area.centerx, area.centery - reach), 3)
        screen.set_clip(None)
        self._chip("lidar", _TEXT, _BACKGROUND, topleft=(area.left + 8, area.top + 8))
        self._text("rings 1 m apart", 12, _MUTED, bottomright=(area.right - 10, area.bottom - 8))

    def _joints(self, area: pygame.Rect, readout: Readout) -> None:
        self._panel(area)
        robot, left, right = readout.robot, area.left + _PAD, area.right - _PAD
        # A list too long for the panel scrolls with the chosen joint.
        room = (area.height - 20) // _ROW
        chosen = next((row for row, gauge in enumerate(robot.gauges) if gauge.is_chosen), 0)
        first = max(min(chosen - room // 2, len(robot.gauges) - room), 0)
        y = area.top + _PAD + 9
        for gauge in robot.gauges[first : first + room]:
            row = pygame.Rect(left, y - _ROW // 2, right - left, _ROW)
            self._gauge(row, gauge, 88 if robot.base else 136)
            y += _ROW
        for label, value in readout.base_rows():
            self._text(label, 14, _MUTED, midleft=(left, y))
            self._text(value, 14, _TEXT, midright=(right, y))
            y += _ROW

    def _gauge(self, row: pygame.Rect, gauge: Gauge, label_width: int) -> None:
        share, y = gauge.share, row.centery
        if gauge.is_chosen:
            pygame.draw.rect(self._screen, _SWEPT, row.inflate(14, 0), border_radius=5)
        color = _AMBER if gauge.is_blocked else _MINT if gauge.is_moving else _VIOLET
        bar = pygame.Rect(row.left + label_width, y - 3, row.width - label_width - 84, 6)
        pygame.draw.rect(self._screen, _RAISED, bar, border_radius=3)
        pygame.draw.rect(self._screen, color, (*bar.topleft, bar.width * share, 6), border_radius=3)
        pygame.draw.circle(self._screen, color, (bar.left + bar.width * share, y), 6)
        name = short_name(gauge.name, lambda text: self._font(14).size(text)[0] <= label_width - 8)
        self._text(name, 14, _TEXT if gauge.is_chosen else _MUTED, midleft=(row.left, y))
        self._text(fixed(gauge.position), 14, _TEXT, midright=(row.right - 30, y))
        self._text(gauge.unit, 13, _MUTED, midleft=(row.right - 24, y))

    def _controls(self, area: pygame.Rect, readout: Readout) -> None:
        self._panel(area)
        inner = area.inflate(-2 * _PAD, -2 * _PAD)
        key_rows, pad_rows = _help_rows(readout)
        self._help(inner, key_rows, readout.bindings.key_help(), readout.held_keys)
        if readout.pad_name:
            buttons = [((control,), label) for control, label in readout.bindings.pad_help.items()]
            self._help(inner.move(0, key_rows * _ROW + _PAD), pad_rows, buttons, frozenset())

    def _help(
        self,
        area: pygame.Rect,
        rows: int,
        entries: Sequence[tuple[tuple[str, ...], str]],
        held: frozenset[str],
    ) -> None:
        """List controls and their meanings in columns."""
        pitch = area.width / math.ceil(len(entries) / rows)
        for index, (controls, label) in enumerate(entries):
            left, y = area.left + round(index // rows * pitch), area.top + 11 + index % rows * _ROW
            for control in controls:
                colors = (_BACKGROUND, _MINT) if control in held else (_TEXT, _RAISED)
                name = control[0].upper() + control[1:]
                left = self._chip(name, *colors, midleft=(left, y)).right + 4
            self._text(label, 13, _MUTED, midleft=(left + 4, y))

    def _panel(self, area: pygame.Rect) -> None:
        pygame.draw.rect(self._screen, _PANEL, area, border_radius=8)

    def _chip(self, text: str, color: Color, fill: Color, **anchor: tuple[int, int]) -> pygame.Rect:
        label = self._render(text, 13, color)
        place = pygame.Rect(0, 0, 24 if len(text) == 1 else label.get_width() + 16, 22)
        for name, point in anchor.items():
            setattr(place, name, point)
        pygame.draw.rect(self._screen, fill, place, border_radius=5)
        self._screen.blit(label, label.get_rect(center=place.center))
        return place

    def _text(self, text: str, size: int, color: Color, **anchor: tuple[int, int]) -> pygame.Rect:
        label = self._render(text, size, color)
        place = label.get_rect(**anchor)
        self._screen.blit(label, place)
        return place

    def _render_text(self, text: str, size: int, color: Color) -> pygame.Surface:
        return self._font(size).render(text or " ", True, color)


def _help_rows(readout: Readout) -> tuple[int, int]:
    """Return how many rows the keys and the gamepad take, so that columns stay wide enough."""
    keys, buttons = len(readout.bindings.key_help()), len(readout.bindings.pad_help)
    return max(math.ceil(keys / 7), 3), max(math.ceil(buttons / 5), 3) * bool(readout.pad_name)
