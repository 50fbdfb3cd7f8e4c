"""Headless Chromium, driven through its DevTools protocol."""

import base64
import contextlib
import io
import itertools
import json
import os
import shutil
import signal
import subprocess

import numpy as np
from PIL import Image
from websockets.sync.client import connect

from tests.support import eventually, require

_FLAGS = [
    *("--headless", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-port=0",
]
_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]  # without a GPU, which is slow


@contextlib.contextmanager
def open_page(url, profile, size=(640, 400), webgl=True):
    """Give a Page that shows `url`, in a browser that keeps its files in the folder `profile`."""
    program = shutil.which("chromium") or shutil.which("google-chrome")
    require(program, "needs Chromium")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    drawing = _WEBGL if webgl else ["--disable-gpu"]
    with subprocess.Popen(
        [program, *_FLAGS, *drawing, *as_root, f"--user-data-dir={profile}", "about:blank"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as browser:
        try:
            notice = profile / "DevToolsActivePort"
            eventually(lambda: notice.exists() and len(notice.read_text().split()) == 2, 60)
            port, path = notice.read_text().split()
            address = f"ws://127.0.0.1:{port}{path}"
            with connect(address, max_size=None, proxy=None, ping_interval=None) as socket:
                yield Page(socket, url, size)
        finally:
            os.killpg(browser.pid, signal.SIGKILL)


class Page:
    def __init__(self, socket, url, size):
        self._socket, self._ids, self._session = socket, itertools.count(), {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        self.resize(size)
        self.call("Page.enable")
        self.call("Page.navigate", url=url)
        while json.loads(socket.recv(120)).get("method") != "Page.loadEventFired":
            pass

    def call(self, method, **params):
        request = {"id": next(self._ids), "method": method, "params": params, **self._session}
        self._socket.send(json.dumps(request))
        while (reply := json.loads(self._socket.recv(120))).get("id") != request["id"]:
            pass
        assert "result" in reply, reply
        return reply["result"]

    def resize(self, size, is_phone=False):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": is_phone}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        self.call("Emulation.setTouchEmulationEnabled", enabled=is_phone, maxTouchPoints=5)

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def screenshot(self):
        png = base64.b64decode(self.call("Page.captureScreenshot")["data"])
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))

    def stop_drawing(self):
        """Make frames cheap: in software they are too far apart for a double click."""
        script = """
        const gl = WebGL2RenderingContext.prototype;
        for (const name of Object.keys(gl))
            if (/^(draw(Arrays|Elements|Range)|clear$|blit|generateMipmap)/.test(name))
                gl[name] = () => {};
        """
        self.call("Runtime.evaluate", expression=script)

    def await_frames(self, count):
        """Wait for the page to draw. It passes input on only once a frame, however slow that is."""
        script = f"""(async () => {{
            for (let i = 0; i < {count}; i++) await new Promise(requestAnimationFrame);
        }})()"""
        self.call("Runtime.evaluate", expression=script, awaitPromise=True)

    def key(self, event, key, code, number, modifiers=0):
        """Send a "keyDown" or a "keyUp"."""
        which = {"key": key, "code": code, "windowsVirtualKeyCode": number}
        self.call("Input.dispatchKeyEvent", type=event, modifiers=modifiers, **which)

    def mouse(self, event, x, y, **details):
        """Send a "mouseMoved", "mousePressed" or "mouseReleased"."""
        self.call("Input.dispatchMouseEvent", type=event, x=int(x), y=int(y), **details)
