"""What the manual says only in prose, or says otherwise than MuJoCo's parser does.

Types are in the manual's own notation. tests/mjcf/test_schema.py checks them against the parser.
"""

_SOLREF, _SOLIMP = 'real(2), "0.02 1"', 'real(5), "0.9 0.95 0.001 0.5 2"'

BY_NAME = {
    **dict.fromkeys(("solref", "solreflimit", "solreffriction", "o_solref"), _SOLREF),
    **dict.fromkeys(("solimp", "solimplimit", "solimpfriction", "o_solimp"), _SOLIMP),
    **dict.fromkeys(("quat", "axisangle"), "real(4)"),
    **dict.fromkeys(("zaxis", "euler"), "real(3)"),
    **{f"file{side}": "string" for side in ("right", "left", "up", "down", "front", "back")},
    "xyaxes": "real(6)",
    "o_friction": 'real(5), "1 1 0.005 0.0001 0.0001"',
    "name": "string",
    "user": "real(n)",
    "childclass": "string",
    "objtype": "string",
    "objname": "string",
    "reftype": "string",
    "refname": "string",
}

BY_ANCHOR = {
    "body-geom-solmix": 'real, "1"',
    "body-joint-stiffness": 'real(3), "0 0 0"',
    "body-joint-damping": 'real(3), "0 0 0"',
    "tendon-spatial-stiffness": 'real(3), "0 0 0"',
    "tendon-spatial-damping": 'real(3), "0 0 0"',
    "actuator-general-damping": 'real(3), "0 0 0"',
    "actuator-general-actdim": 'int, "-1"',
    "contact-pair-solreffriction": 'real(2), "0 0"',
    "flexcomp-edge-solref": _SOLREF,
    "flexcomp-pin-id": "int(n)",
    "flexcomp-pin-range": "int(n)",
    "flexcomp-pin-grid": "int(n)",
    "flexcomp-pin-gridrange": "int(n)",
    "sensor-nsample": 'int, "0"',
    "sensor-interp": '[zoh, linear, cubic], "zoh"',
    "sensor-delay": 'real, "0"',
    "sensor-interval": 'real(2), "0 0"',
    "sensor-cutoff": 'real, "0"',
    "sensor-noise": 'real, "0"',
    "sensor-insidesite-site": "string, required",
    "sensor-user-objtype": "string",
    "tuple-element-objtype": "string, required",
    "plugin-config-key": "string, required",
    "instance-config-key": "string, required",
}

UNLISTED = {"replicate": ("childclass",)}

# These take any number of their keywords.
KEYWORD_LISTS = {"output", "data"}

# These may be cut short, and the rest then comes from the defaults class.
MAY_BE_SHORT = {
    *(name for name in BY_NAME if "sol" in name or "friction" in name),
    *("size", "friction", "gear", "stiffness", "damping", "springlength", "polycoef"),
    *("dynprm", "gainprm", "biasprm", "fluidcoef", "interval", "surfacevel"),
    *("motorconst", "nominal", "saturation", "inductance", "cogging", "controller", "thermal"),
    "lugre",
}
NEVER_SHORT = {"asset-hfield-size"}

_RELATIVES = {
    "asset-skin": "deformable-skin",
    "body-flexcomp": "deformable-flex",
    "flexcomp-edge": "flex-edge",
    "flexcomp-elasticity": "flex-elasticity",
    "flexcomp-contact": "flex-contact",
    "flex-contact": "body-geom",
    "tendon-fixed": "tendon-spatial",
    "default-flex": "deformable-flex",
    "default-pair": "contact-pair",
    "default-equality": "equality-connect",
    "default-tendon": "tendon-spatial",
    **{f"default-{tag}": f"asset-{tag}" for tag in ("mesh", "texture", "material")},
    **{f"default-{tag}": f"body-{tag}" for tag in ("joint", "geom", "site", "camera", "light")},
}


def relative_of(element: str) -> str | None:
    """Return the element under which the manual describes the attributes that this one shares."""
    section, _, tag = element.partition("-")
    by_section = {
        "actuator": "actuator-general",
        "equality": "equality-connect",
        "sensor": "sensor",
        "default": f"actuator-{tag}",
    }
    relative = _RELATIVES.get(element) or by_section.get(section)
    return None if relative == element else relative
