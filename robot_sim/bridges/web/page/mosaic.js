// Fitting one large picture, and a strip of small ones, into a rectangle.

const THICKEST = 0.42; // the strip, as a share of the large picture

/** Return [left, top, width, height] for each width over height. The first is the large one. */
export function mosaic(aspects, width, height) {
  const beside = withStripBeside(aspects, width, height);
  const mirrored = withStripBeside(aspects.map((aspect) => 1 / aspect), height, width);
  const below = mirrored.map(([top, left, tall, wide]) => [left, top, wide, tall]);
  const area = (boxes) => boxes.reduce((sum, [, , wide, tall]) => sum + wide * tall, 0);
  return area(below) > area(beside) ? below : beside;
}

function withStripBeside([large, ...others], width, height) {
  const stacked = others.reduce((sum, aspect) => sum + 1 / aspect, 0); // tall, if 1 wide
  const strip = others.length ? Math.min(1 / stacked, THICKEST * large) : 0;
  const scale = Math.min(width / (large + strip), height);
  const left = (width - (large + strip) * scale) / 2;
  const boxes = [[left, (height - scale) / 2, large * scale, scale]];
  let top = (height - stacked * strip * scale) / 2;
  for (const aspect of others) {
    boxes.push([left + large * scale, top, strip * scale, (strip * scale) / aspect]);
    top += (strip * scale) / aspect;
  }
  return boxes;
}
