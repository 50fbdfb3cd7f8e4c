"""A link's visual and collision shapes as geoms, with the assets that those use."""

import re
from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element

from robot_sim.loading.meshes.geoms import HIDDEN
from robot_sim.loading.urdf.assets import Assets
from robot_sim.loading.urdf.description import Link, Shape
from robot_sim.loading.urdf.elements import add, update

_VISUAL = 1
_HULL_VERTICES = 2000  # good to 0.2% of a ball's radius; a scan's whole hull takes seconds
_GREY, _WHITE = (0.7, 0.7, 0.7, 1), (1, 1, 1, 1)


class Geoms:
    """Writes them into one model, whose <asset> element is `listed`."""

    def __init__(self, listed: Element, assets: Assets, *, mesh_inertia: str = "shell") -> None:
        """Unlike a volume, a shell can be computed of any mesh."""
        self._listed, self._assets, self._mesh_inertia = listed, assets, mesh_inertia
        self._known: dict[str, str] = {}
        self._names: Counter[tuple[str, str]] = Counter()

    def add_collision(self, body: Element, shape: Shape, link: Link, *, is_shown: bool) -> None:
        for file in self._assets.meshes[shape.mesh]["pieces"] if shape.mesh else [None]:
            geom = self._geom(body, shape, file)
            if is_shown:
                update(geom, rgba=shape.rgba)
            else:
                update(geom, group=HIDDEN)
            if (friction := link.friction) is not None:
                # Without a priority the greater friction counts, and no caster would slide.
                update(geom, friction=max(friction, 0), priority=int(friction < 1))
                update(geom, condim=1 if friction < 1e-3 else None)

    def add_visual(self, body: Element, shape: Shape) -> None:
        """As in RViz, a mesh's own materials come before that of the URDF."""
        image = self._assets.textures.get(shape.texture)
        usual = shape.rgba if shape.rgba is not None else _WHITE if image else _GREY
        parts: list[Any] = self._assets.meshes[shape.mesh]["parts"] if shape.mesh else [{}]
        for part in parts:
            geom = self._geom(body, shape, part.get("file"))
            update(geom, group=_VISUAL, contype=0, conaffinity=0)
            texture, rgba = part.get("texture") or image, part.get("rgba") or usual
            if len(parts) == 1 and not texture and _is_exporters_grey(shape, rgba):
                rgba = usual
            if texture:
                name = self._asset("texture", _stem(shape), type="2d", file=texture)
                tint = usual if texture == image else rgba
                update(geom, material=self._asset("material", name, texture=name, rgba=tint))
            else:
                update(geom, rgba=rgba)

    def _geom(self, body: Element, shape: Shape, file: str | None) -> Element:
        name = self._unique("geom", shape.name) if shape.name else None
        geom = add(
            body, "geom", name=name, type=shape.kind, pos=shape.pose.pos, quat=shape.pose.quat
        )
        if file is None:
            return update(geom, size=shape.size)
        settings = {"file": file, "scale": shape.size.tolist(), "inertia": self._mesh_inertia}
        settings["maxhullvert"] = _HULL_VERTICES
        return update(geom, mesh=self._asset("mesh", _stem(shape), **settings))

    def _asset(self, tag: str, name: str, **attributes: Any) -> str:
        if (key := repr((tag, attributes))) not in self._known:
            self._known[key] = self._unique(tag, name)
            add(self._listed, tag, name=self._known[key], **attributes)
        return self._known[key]

    def _unique(self, tag: str, name: str) -> str:
        self._names[tag, name] += 1
        return (
            name if (count := self._names[tag, name]) == 1 else self._unique(tag, f"{name}_{count}")
        )


def _is_exporters_grey(shape: Shape, rgba: Any) -> bool:
    """Exporters give every OBJ a material, and PyBullet's models colour over it."""
    is_obj = shape.rgba is not None and shape.mesh.lower().endswith(".obj")
    return is_obj and bool(0.4 <= rgba[0] == rgba[1] == rgba[2])


def _stem(shape: Shape) -> str:
    return re.split(r"[/\\]", shape.mesh or shape.texture)[-1].rpartition(".")[0] or shape.kind
