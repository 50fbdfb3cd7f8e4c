// Picking a trial. picker.py writes the data, and text from it is only ever set as text.
"use strict";

const job = JSON.parse(document.getElementById("trials").textContent);
const [plotTop, plotBottom] = job.plot;
const rows = new Map(job.numbers.map((number, row) => [number, row]));
const field = document.getElementById("number");
const panel = document.getElementById("picked");
const charts = [...document.querySelectorAll("svg[data-places], svg[data-signal]")];
let latestPick = 0;

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

// A chart of dots has a place for each of the last rows, in tenths. Zero stands for none.
async function placesOf(chart) {
  chart.places ??= new Uint16Array(await unpack(chart.dataset.places));
  const first = job.numbers.length - chart.places.length / 2;
  return (row) => {
    const at = 2 * (row - first);
    return chart.places[at] ? [chart.places[at] / 10, chart.places[at + 1] / 10] : null;
  };
}

// Gives the places of the curve of a block's nth trial, with null where it has no value.
async function curvesOf(chart, block) {
  const signal = block.signals[chart.dataset.signal];
  if (!signal) return () => [];
  const [base, step, text] = signal;
  const differences = new Uint8Array(await unpack(text));
  const [low, high, start, end] = chart.dataset.scale.split(" ").map(Number);
  return (nth) => {
    let level = 0;
    return Array.from({ length: job.points }, (_, point) => {
      level = (level + differences[nth * job.points + point]) % 256;
      const share = (base + (level - 1) * step - low) / (high - low);
      const y = plotBottom + Math.min(Math.max(share, 0), 1) * (plotTop - plotBottom);
      return level ? [start + (point / (job.points - 1)) * (end - start), y] : null;
    });
  };
}

async function nearestTrial(chart, x, y) {
  let best = { distance: Infinity, number: null };
  const consider = (number, place) => {
    const distance = place ? (place[0] - x) ** 2 + (place[1] - y) ** 2 : Infinity;
    if (distance < best.distance) best = { distance, number };
  };
  if (chart.dataset.places) {
    const placeOf = await placesOf(chart);
    job.numbers.forEach((number, row) => consider(number, placeOf(row)));
  } else {
    for (const block of job.blocks) {
      const curveOf = await curvesOf(chart, block);
      block.trials.forEach((number, nth) => curveOf(nth).forEach((at) => consider(number, at)));
    }
  }
  return best.number;
}

async function outline(chart, number) {
  if (!rows.has(number)) return "";
  if (chart.dataset.places) {
    const place = (await placesOf(chart))(rows.get(number));
    return place ? `M${place}h0` : "";
  }
  const block = job.blocks.find((each) => each.trials.includes(number));
  const curve = block ? (await curvesOf(chart, block))(block.trials.indexOf(number)) : [];
  return curve.map((at, point) => (at ? `${curve[point - 1] ? "L" : "M"}${at}h0` : "")).join("");
}

function add(parent, name, text = "") {
  const child = parent.appendChild(document.createElement(name));
  child.textContent = text;
  return child;
}

function describe(number) {
  const row = rows.get(number);
  if (row === undefined) return add(panel, "p", "This page has no such trial.");
  if (job.outcomes[row]) add(panel, "p", job.outcomes[row]);
  for (const [title, columns] of Object.entries(job.tables)) {
    const known = columns.filter(([, , values]) => values[row] !== null);
    if (!known.length) continue;
    add(panel, "h3", title);
    const table = add(panel, "table");
    for (const [name, unit, values] of known) {
      const line = add(table, "tr");
      add(line, "td", name);
      add(line, "td", `${values[row]} ${unit}`.trim());
    }
  }
  if (job.blocks.some((block) => block.trials.includes(number))) {
    const signals = document.getElementById("signals");
    add(panel, "button", "Go to its signals").onclick = () => signals.scrollIntoView();
  } else if (job.blocks.length) {
    add(panel, "p", "Its signals are not in this page.");
  }
  add(panel, "h3", "Run it again");
  const command = job.command.replaceAll("\0n", number);
  add(panel, "pre", command.replaceAll("\0p", String(number).padStart(5, "0")));
}

async function pick(number) {
  const thisPick = ++latestPick;
  if (document.activeElement !== field) field.value = number ?? "";
  history.replaceState(null, "", number === null ? "#" : `#trial-${number}`);
  panel.replaceChildren();
  if (number === null) add(panel, "p", "Click in any plot to pick the nearest trial.");
  else describe(number);
  const outlines = await Promise.all(charts.map((chart) => outline(chart, number)));
  if (thisPick !== latestPick) return;
  charts.forEach((chart, k) => chart.querySelector(".pick").setAttribute("d", outlines[k]));
  panel.dataset.drawn = number ?? "";
}

document.addEventListener("click", async (event) => {
  const chart = event.target.closest("svg");
  if (charts.includes(chart)) {
    const inverse = chart.getScreenCTM().inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(inverse);
    pick(await nearestTrial(chart, x, y));
  } else if (event.target.dataset.trial) {
    pick(Number(event.target.dataset.trial));
  }
});
field.oninput = () => pick(field.value === "" ? null : Number(field.value));
document.getElementById("clear").onclick = () => pick(null);
const linked = location.hash.match(/^#trial-(\d+)$/);
pick(linked && Number(linked[1]));
