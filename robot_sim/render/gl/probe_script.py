"""Draw one image on the platform that MUJOCO_GL names, and print who drew it, or why not.

This runs as a script in a process of its own, since a broken driver can crash or hang.
"""

import json
import os
import warnings

_SCENE = '<mujoco><worldbody><geom size="1" rgba="1 0 0 1"/></worldbody></mujoco>'


def _draw() -> str:
    import mujoco

    model = mujoco.MjModel.from_xml_string(_SCENE)
    model.vis.quality.shadowsize = 64
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    with mujoco.Renderer(model, 16, 16) as renderer:
        renderer.update_scene(data)
        red, green, _ = renderer.render()[8, 8]
        if red <= green:
            raise RuntimeError("the driver drew a wrong image")
        from OpenGL import GL

        return str(GL.glGetString(GL.GL_RENDERER).decode())


if __name__ == "__main__":
    # GLFW tells why it has no window in a warning, and only then does MuJoCo fail.
    warnings.filterwarnings("error", module="glfw")
    try:
        report = {"renderer": _draw()}
    except Exception as error:
        report = {"problem": f"{type(error).__name__}: {error}"}
    print(json.dumps(report), flush=True)
    os._exit(0)  # some drivers crash as they are unloaded, which says nothing about drawing
