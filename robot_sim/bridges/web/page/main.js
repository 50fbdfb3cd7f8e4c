// Joins the parts: shows what the server sends, and tells it what the person does.

import { Cameras } from "./cameras.js";
import { byId, setText } from "./dom.js";
import { Keys } from "./keys.js";
import { drawLidar } from "./lidar.js";
import { Link } from "./link.js";
import { Pads } from "./pads.js";
import { showButtons, showState } from "./panels.js";

const REPORT_MS = 50;
const STALL_MS = 300; // without a word from the server, after which the person drives blind
const WORRY_MS = 1000; // after which the page says so

let seat = { drives: false, epoch: -1, tabs: 1 };

const keys = new Keys(report);
const pads = new Pads();
const cameras = new Cameras(report);

const streams = {
  seat(message) {
    seat = message;
    report();
  },
  bindings(message) {
    keys.showMap(message.keys);
    pads.showMap(message.pad);
    showButtons(message.buttons, report);
  },
  state(message) {
    showState(message);
    keys.showHeld(message.held);
    keys.areTyping = message.prompt !== null;
    cameras.showPurposes(message.purposes);
  },
  cameras: (message) => cameras.arrange(message.aspects),
  lidar: drawLidar,
  pulse() {},
};

const link = new Link((message, jpeg) =>
  jpeg ? cameras.draw(message.camera, jpeg) : streams[message.stream](message),
);

/** Send all that is held, and the `events` that have just happened. */
function report(events = {}) {
  link.send({
    type: "input",
    epoch: seat.epoch,
    is_visible: !document.hidden,
    is_stalled: link.silence > STALL_MS,
    held: keys.held,
    pad: pads.read(),
    ...events,
  });
  showLink();
}

function showLink() {
  const problem = link.problem ?? (link.silence > WORRY_MS ? "Waiting for the server" : null);
  const others = seat.drives && seat.tabs > 1 ? ` · ${seat.tabs - 1} watching` : "";
  keys.areOn = seat.drives && !link.problem;
  setText(byId("link"), problem ?? (seat.drives ? "Driving" : "Watching") + others);
  document.body.classList.toggle("online", !problem);
  document.body.classList.toggle("drives", keys.areOn);
  byId("take").hidden = seat.drives || !!problem;
}

function letGo() {
  keys.releaseAll();
  pads.releaseAll();
  report({ lost_focus: true });
}

addEventListener("blur", letGo);
document.addEventListener("visibilitychange", letGo);
byId("take").addEventListener("click", () => link.send({ type: "take_control" }));
setInterval(report, REPORT_MS);
