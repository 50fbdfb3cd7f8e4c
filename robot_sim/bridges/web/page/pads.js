// A gamepad, or on a touch screen two sticks that stand in for one.

import { byId, element, setList, setText } from "./dom.js";

const BUTTONS = 10; // the standard mapping's first: A, B, X, Y, bumpers, triggers, Back and Start
const [UP, DOWN, LEFT, RIGHT] = [12, 13, 14, 15];

const tilt = (value) => Math.max(-1, Math.min(1, Math.round(value * 100) / 100));

function readGamepad() {
  const pad = [...navigator.getGamepads()].find((each) => each?.mapping === "standard");
  if (!pad) return null;
  const axis = (index) => tilt(pad.axes[index] ?? 0);
  const value = (index) => tilt(pad.buttons[index]?.value ?? 0);
  return {
    name: pad.id.replace(/\p{C}|\s*\(.*/gu, "").slice(0, 60) || "gamepad",
    sticks: {
      left: [axis(0), -axis(1)],
      right: [axis(2), -axis(3)],
      dpad: [value(RIGHT) - value(LEFT), value(UP) - value(DOWN)],
    },
    buttons: Array.from({ length: BUTTONS }, (_, index) => value(index)),
  };
}

export class Pads {
  #touch = matchMedia("(pointer: coarse)");
  #sticks = { left: [0, 0], right: [0, 0], dpad: [0, 0] };
  #nodes = [...document.querySelectorAll(".stick")];

  constructor() {
    for (const node of this.#nodes) {
      const follow = ({ clientX, clientY, pointerId }) => {
        if (!node.hasPointerCapture(pointerId)) return;
        const { left, top, width } = node.getBoundingClientRect();
        const [x, y] = [((clientX - left) / width) * 2 - 1, 1 - ((clientY - top) / width) * 2];
        const size = Math.max(Math.hypot(x, y), 1);
        this.#push(node, x / size, y / size);
      };
      node.addEventListener("pointerdown", (event) => {
        node.setPointerCapture(event.pointerId);
        follow(event);
      });
      node.addEventListener("pointermove", follow);
      node.addEventListener("lostpointercapture", () => this.#push(node, 0, 0));
    }
  }

  /** Return the pad as the server takes it, or null, and show the controls that go with it. */
  read() {
    const gamepad = readGamepad();
    byId("pad").hidden = !gamepad;
    byId("sticks").hidden = !!gamepad || !this.#touch.matches;
    return gamepad ?? (this.#touch.matches ? { name: "touch screen", sticks: this.#sticks } : null);
  }

  releaseAll() {
    for (const node of this.#nodes) this.#push(node, 0, 0);
  }

  showMap(help) {
    setList(byId("pad"), Object.entries(help), ([control, label]) => {
      const row = element("li");
      row.append(element("kbd", "key", control), element("span", "", label));
      return row;
    });
    for (const caption of document.querySelectorAll("[data-help]")) {
      caption.parentElement.hidden = !(caption.dataset.help in help);
      setText(caption, help[caption.dataset.help] ?? "");
    }
  }

  #push(node, x, y) {
    this.#sticks[node.dataset.stick] = [tilt(x), tilt(y)];
    node.classList.toggle("held", x !== 0 || y !== 0);
    node.firstElementChild.style.translate = `${70 * x}% ${-70 * y}%`;
  }
}
