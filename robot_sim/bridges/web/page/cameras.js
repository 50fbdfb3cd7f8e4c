// The pictures, and clicks in them.

import { button, byId, element, setList, setText } from "./dom.js";
import { mosaic } from "./mosaic.js";

const PURPOSES = { drive: "drive there", reach: "reach for it" };
const FOCUSING_MS = 300;
const AIMING_WIDTH = 160;

export class Cameras {
  #tiles = new Map();
  #aspects = new Map();
  #large = null;
  #purpose = null;
  #focusedAt = -Infinity;
  #report;

  constructor(report) {
    this.#report = report;
    addEventListener("focus", () => (this.#focusedAt = performance.now()));
    new ResizeObserver(() => this.#place()).observe(byId("tiles"));
    setInterval(() => {
      for (const tile of this.#tiles.values()) {
        setText(tile.rate, tile.frames ? `${tile.frames} fps` : "");
        tile.frames = 0;
      }
    }, 1000);
  }

  /** Lay out a tile for each [name, width over height]. */
  arrange(aspects) {
    const names = aspects.map(([name]) => name);
    this.#tiles = new Map(names.map((name) => [name, this.#tiles.get(name) ?? this.#tile(name)]));
    this.#aspects = new Map(aspects);
    byId("tiles").replaceChildren(...[...this.#tiles.values()].map((tile) => tile.node));
    byId("no-cameras").hidden = names.length > 0;
    this.#enlarge([this.#large, "overview", ...names].find((name) => names.includes(name)));
  }

  async draw(name, jpeg) {
    const bitmap = await createImageBitmap(jpeg);
    // A picture may come just before the list that names its camera.
    if (!this.#tiles.has(name)) this.#tiles.set(name, this.#tile(name));
    const tile = this.#tiles.get(name);
    const { canvas } = tile;
    if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
      [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
    }
    canvas.getContext("2d", { alpha: false }).drawImage(bitmap, 0, 0);
    bitmap.close();
    tile.frames += 1;
  }

  /** Offer what a click can make this robot do. */
  showPurposes(purposes) {
    if (!purposes.includes(this.#purpose)) this.#purpose = purposes[0] ?? null;
    byId("clicking").hidden = !this.#purpose || this.#tiles.size === 0;
    document.body.classList.toggle("clickable", !!this.#purpose);
    setList(byId("purposes"), purposes, (purpose) => {
      const node = button(PURPOSES[purpose], () => (this.#purpose = purpose));
      node.dataset.purpose = purpose;
      return node;
    });
    for (const node of byId("purposes").children) {
      node.ariaPressed = node.dataset.purpose === this.#purpose;
    }
  }

  #enlarge(name) {
    this.#large = name;
    this.#place();
  }

  #place() {
    const { clientWidth, clientHeight } = byId("tiles");
    const put = (node, box) => {
      [node.style.left, node.style.top, node.style.width, node.style.height] = box.map(
        (pixels) => `${Math.round(pixels)}px`,
      );
    };
    if (this.#aspects.size === 0) return put(byId("notes"), [0, 0, clientWidth, clientHeight]);
    const names = [...new Set([this.#large, ...this.#aspects.keys()])];
    const boxes = mosaic(names.map((name) => this.#aspects.get(name)), clientWidth, clientHeight);
    names.forEach((name, index) => {
      const { node } = this.#tiles.get(name);
      node.classList.toggle("large", index === 0);
      put(node, boxes[index]);
    });
    put(byId("notes"), boxes[0]);
  }

  #tile(name) {
    const [node, picture] = [element("div", "tile"), element("div", "picture")];
    const [canvas, rate] = [element("canvas"), element("span", "chip rate")];
    const label = button(name, () => this.#enlarge(name), "chip");
    label.title = `Make ${name} the large picture`;
    canvas.dataset.camera = name;
    canvas.addEventListener("click", (event) => {
      // A picture that is too small to aim in grows instead.
      const canAim = node.classList.contains("large") || canvas.clientWidth >= AIMING_WIDTH;
      if (canAim && this.#purpose) this.#click(name, picture, event);
      else this.#enlarge(name);
    });
    picture.append(canvas, label, rate);
    node.append(picture);
    return { node, canvas, rate, frames: 0 };
  }

  #click(camera, picture, { clientX, clientY }) {
    // The click that brings the window to the front is not meant for the robot.
    const isFocusing = performance.now() - this.#focusedAt < FOCUSING_MS;
    if (isFocusing || !document.body.classList.contains("drives")) return;
    const { left, top, width, height } = picture.getBoundingClientRect();
    const share = (offset, size) => Math.max(0, Math.min(1, offset / size));
    const [across, down] = [share(clientX - left, width), share(clientY - top, height)];
    const mark = element("i", "mark");
    Object.assign(mark.style, { left: `${100 * across}%`, top: `${100 * down}%` });
    mark.addEventListener("animationend", () => mark.remove());
    picture.append(mark);
    this.#report({ click: { purpose: this.#purpose, camera, across, down } });
  }
}
