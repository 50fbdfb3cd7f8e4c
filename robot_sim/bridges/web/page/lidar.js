// The lidar's scan, from above, with the robot facing up.

import { byId } from "./dom.js";

const SHOWN = 4; // metres from the middle to the panel's side
const BASE_RADIUS = 0.23;

export function drawLidar({ centimetres, most }) {
  const canvas = byId("lidar").querySelector("canvas");
  const pixels = (size) => Math.round(size * devicePixelRatio);
  [canvas.width, canvas.height] = [pixels(canvas.clientWidth), pixels(canvas.clientHeight)];
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const scale = canvas.width / 2 / SHOWN;
  const paint = (how, color, trace) => {
    pen.fillStyle = pen.strokeStyle = style.getPropertyValue(color);
    pen.beginPath();
    trace();
    pen[how]();
  };
  const circle = (metres) => pen.arc(0, 0, metres * scale, 0, 2 * Math.PI);
  const points = centimetres.map((range, index) => {
    const bearing = (2 * Math.PI * index) / centimetres.length; // 0 is behind
    const length = (range / 100) * scale;
    return { x: Math.sin(bearing) * length, y: Math.cos(bearing) * length, isHit: range < most };
  });
  const dot = pixels(3);

  pen.translate(canvas.width / 2, canvas.height / 2);
  paint("fill", "--swept", () => points.forEach(({ x, y }) => pen.lineTo(x, y)));
  pen.lineWidth = pixels(1);
  for (let metres = 1; metres <= SHOWN; metres++) paint("stroke", "--raised", () => circle(metres));
  paint("fill", "--mint", () => {
    for (const { x, y, isHit } of points) if (isHit) pen.rect(x - dot / 2, y - dot / 2, dot, dot);
  });
  paint("fill", "--violet", () => circle(BASE_RADIUS));
  paint("fill", "--text", () => pen.rect(-dot / 2, 0, dot, -2 * BASE_RADIUS * scale));
}
