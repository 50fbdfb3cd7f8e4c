// The keyboard, and the key map, whose keys can be held with a finger or the mouse.
// The page only reports keys. What they do is decided by the server's bindings.

import { button, byId, element, setList } from "./dom.js";

const NAMED = { " ": "space", Enter: "enter", Backspace: "backspace", Tab: "tab", Escape: "escape" };

function nameOf({ key, code, ctrlKey, altKey, metaKey }) {
  if (altKey || metaKey || (ctrlKey && !"@!)(".includes(key))) return null; // the browser's own
  if (key in NAMED) return NAMED[key];
  if (/^[!-~]$/.test(key)) return key.toLowerCase();
  return /^Key[A-Z]$/.test(code) ? code[3].toLowerCase() : null; // a layout without Latin letters
}

export class Keys {
  #held = new Map(); // by physical key or by pointer
  #bound = new Set();
  #report;
  /** Whether this tab drives. If not, the browser keeps its keys. */
  areOn = false;
  /** Whether a line is being typed, which takes every key. */
  areTyping = false;

  constructor(report) {
    this.#report = report;
    addEventListener("keydown", (event) => {
      if (event.metaKey) this.#held.clear(); // macOS reports no releases while Command is down
      const name = nameOf(event);
      if (!this.areOn || !(this.#bound.has(name) || (name && this.areTyping))) return;
      event.preventDefault();
      if (!event.repeat) this.#press(event.code, name);
    });
    addEventListener("keyup", ({ code }) => this.#release(code));
    addEventListener("pointerup", ({ pointerId }) => this.#release(pointerId));
    addEventListener("pointercancel", ({ pointerId }) => this.#release(pointerId));
    addEventListener("contextmenu", (event) => {
      if (event.target.closest(".key, .stick")) event.preventDefault();
      else this.#held.clear(); // the menu would swallow their releases
    });
  }

  get held() {
    return [...new Set(this.#held.values())];
  }

  releaseAll() {
    this.#held.clear();
  }

  /** Each row has keys, what they do, and whether they are held or only pressed. */
  showMap(rows) {
    this.#bound = new Set(rows.flatMap(([keys]) => keys));
    setList(byId("keys"), rows, ([keys, label, areHeld]) => {
      const row = element("li");
      row.append(...keys.map((key) => this.#keyCap(key, areHeld)), element("span", "", label));
      return row;
    });
  }

  /** Light up the keys that the server acts on. */
  showHeld(names) {
    for (const cap of byId("keys").querySelectorAll(".key")) {
      cap.classList.toggle("held", names.includes(cap.dataset.key));
    }
  }

  #keyCap(name, isHeld) {
    // The others wait for a click, so that a finger that scrolls does not stow the arm or quit.
    const tap = () => isHeld || this.#report({ pressed: [name] });
    const cap = button(name[0].toUpperCase() + name.slice(1), tap, isHeld ? "key to-hold" : "key");
    cap.dataset.key = name;
    cap.tabIndex = -1;
    cap.addEventListener("pointerdown", (event) => {
      if (isHeld && event.button === 0) this.#press(event.pointerId, name);
    });
    return cap;
  }

  #press(source, name) {
    this.#held.set(source, name);
    this.#report({ pressed: [name] });
  }

  #release(source) {
    if (this.#held.delete(source)) this.#report();
  }
}
