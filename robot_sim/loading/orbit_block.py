"""Moving an `<mjorbit>` block between XML and a spec. `robot_sim.orbit` reads what it says."""

import difflib
from xml.etree.ElementTree import Element

import mujoco

from robot_sim.core.orbits import BLOCK, EARTH, SUN
from robot_sim.errors import ModelError
from robot_sim.loading.xml_text import parse, place_of, to_text

TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
"""The ways in which the block's flags may be written."""

_PLUGIN = "mjorbit.orbit"
_WITHOUT_A_BODY = ("orbit", "central_body")
_EARTH_TEXELS, _SKY_TEXELS = 768, 512  # along the edge of a cube


def take_block(root: Element) -> Element | None:
    """Remove from a tree what only mjorbit understands, and return its block if it has one."""
    for child in root:
        tag = child.tag.lower()
        is_suspect = child.tag != BLOCK and ("mj" in tag or "rbi" in tag)
        if is_suspect and difflib.get_close_matches(tag, [BLOCK], cutoff=0.75):
            raise refusal(child, f"there is no tag <{child.tag}>. Did you mean <{BLOCK}>?")
    had_plugin = _drop_plugin(root)
    blocks = [each for each in root.iter(BLOCK) if each is not root]
    for custom in root.findall("custom"):
        for text in custom.findall(f"text[@name='{BLOCK}']"):  # as MuJoCo saves a spec
            custom.remove(text)
            blocks.append(parse_block(text.get("data") or text.text or ""))
            root.append(blocks[-1])
    if not blocks:
        return Element(BLOCK) if had_plugin else None
    if len(blocks) > 1:
        raise refusal(blocks[1], f"there is already a block, at {place_of(blocks[0])}. Join them.")
    if blocks[0] not in list(root):
        raise refusal(blocks[0], f"<{BLOCK}> must be directly inside <mujoco>.")
    root.remove(blocks[0])
    return blocks[0]


def parse_block(text: str) -> Element:
    return parse(text, f"the model's <{BLOCK}> block")


def put_block(spec: mujoco.MjSpec, block: Element) -> None:
    """Have a spec hold a block in place of any other, with the options and assets that it needs."""
    (spec.text(BLOCK) or spec.add_text(name=BLOCK)).data = to_text(block).strip()
    make_weightless(spec.option)
    if any(each.tag not in _WITHOUT_A_BODY for each in block):
        spec.compiler.fusestatic = False  # MuJoCo cannot see which bodies the block needs
    if _is_set(block, "show_earth") != bool(spec.material(EARTH)):
        _toggle_earth(spec)
    if not _is_set(block, "show_sunlight"):
        if light := spec.light(SUN):
            spec.delete(light)
    elif not spec.light(SUN):
        spec.worldbody.add_light(
            name=SUN, type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, active=False
        )


def make_weightless(option: mujoco.MjOption) -> None:
    """Set the options that an orbit needs. Under Euler's method a tumbling body gains energy."""
    option.gravity = 0.0, 0.0, 0.0
    if option.integrator == mujoco.mjtIntegrator.mjINT_EULER:
        option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST


def refusal(node: Element, cause: object) -> ModelError:
    return ModelError(f"Cannot read {place_of(node)}: {cause}")


def _is_set(block: Element, flag: str) -> bool:
    return TRUTH.get(block.get(flag, "").strip().lower(), False)


def _toggle_earth(spec: mujoco.MjSpec) -> None:
    """A compiled model cannot gain a texture, so it gets a blank one for viewers to paint."""
    if material := spec.material(EARTH):
        spec.delete(material)
        spec.delete(spec.texture(EARTH))
        return
    kinds, flat = mujoco.mjtTexture, mujoco.mjtBuiltin.mjBUILTIN_FLAT
    size = {"width": _EARTH_TEXELS, "height": 6 * _EARTH_TEXELS}
    spec.add_texture(name=EARTH, type=kinds.mjTEXTURE_CUBE, builtin=flat, **size)
    spec.add_material(name=EARTH).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = EARTH
    if not any(each.type == kinds.mjTEXTURE_SKYBOX for each in spec.textures):
        size = {"width": _SKY_TEXELS, "height": 6 * _SKY_TEXELS}
        stars = {"mark": mujoco.mjtMark.mjMARK_RANDOM, "markrgb": [0.7] * 3, "random": 0.0008}
        black = {"rgb1": (0, 0, 0), "rgb2": (0, 0, 0)}
        spec.add_texture(type=kinds.mjTEXTURE_SKYBOX, builtin=flat, **size, **stars, **black)


def _drop_plugin(root: Element) -> bool:
    """Remove the tags of mjorbit's plugin for MuJoCo, and return whether there were any."""
    if all(each.get("plugin") != _PLUGIN for each in root.iter("plugin")):
        return False
    declared = f"extension/plugin[@plugin='{_PLUGIN}']/instance[@name]"
    instances = {each.get("name") for each in root.iterfind(declared)}
    for parent in root.findall(".//plugin/.."):
        for plugin in parent.findall("plugin"):
            if plugin.get("plugin") == _PLUGIN or plugin.get("instance") in instances:
                parent.remove(plugin)
    return True
