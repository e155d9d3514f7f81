// Points on a canvas, which stays smooth at sizes where a chart's own elements do not.
const MAP_MARGIN = 24, REACH = 12;
// Points are drawn at least this large while only a few are lit.
const FEW_POINTS = 100, STANDING_OUT = 5;

// A point is {x, y, radius}, from 0 to 1 each way. `view` is kept by the caller, so that it outlasts the canvas.
function pointMap(points, view, { describe, open }) {
  const canvas = h("canvas", { tabindex: 0, role: "img", "aria-label": "Map of functions. Arrow keys move it; plus and minus zoom; 0 resets it." });
  const tip = h("div.tip", { hidden: "" }), holder = h("div.card.map", canvas, tip);
  let groups = [], isDue = false, drag = null, width = 0, height = 0;
  const across = (point) => MAP_MARGIN + (width - 2 * MAP_MARGIN) * (0.5 + (point.x - view.x) * view.zoom);
  const down = (point) => MAP_MARGIN + (height - 2 * MAP_MARGIN) * (0.5 + (point.y - view.y) * view.zoom);

  function paint() {
    isDue = false;
    [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d"), scale = Math.min(3, Math.sqrt(view.zoom) * (3000 / points.length) ** 0.25);
    if (!width) return;
    // Small points are squares, written straight into the pixels: a call for each would be too slow.
    const image = pen.createImageData(canvas.width, canvas.height), pixels = new Uint32Array(image.data.buffer), discs = [];
    for (const [paintColour, members, grow] of groups) {
      pen.fillStyle = paintColour;
      const [ink] = new Uint32Array(Uint8Array.from(`${pen.fillStyle}cc`.match(/\w\w/g), (pair) => parseInt(pair, 16)).buffer);
      for (const point of members) {
        const x = across(point) * devicePixelRatio, y = down(point) * devicePixelRatio, radius = Math.max(point.radius * scale, grow) * devicePixelRatio;
        if (x < radius || y < radius || x > image.width - radius - 1 || y > image.height - radius - 1) continue;
        if (radius >= 2 * devicePixelRatio) { discs.push([paintColour, x, y, radius]); continue; }
        const side = Math.round(2 * radius), corner = Math.round(y - radius) * image.width + Math.round(x - radius);
        for (let row = 0; row < side; row++) for (let column = 0; column < side; column++) pixels[corner + row * image.width + column] = ink;
      }
    }
    pen.putImageData(image, 0, 0);
    pen.globalAlpha = 0.8;
    for (const [paintColour, x, y, radius] of discs) { pen.fillStyle = paintColour; pen.beginPath(); pen.arc(x, y, radius, 0, 7); pen.fill(); }
  }
  function redraw() { if (!isDue) { isDue = true; requestAnimationFrame(paint); } }
  function pan(right, lower) {
    view.x -= right / (width - 2 * MAP_MARGIN) / view.zoom;
    view.y -= lower / (height - 2 * MAP_MARGIN) / view.zoom;
    redraw();
  }
  function zoom(factor, x = width / 2, y = height / 2) {
    pan(width / 2 - x, height / 2 - y);
    view.zoom = Math.min(200, Math.max(0.8, view.zoom * factor));
    pan(x - width / 2, y - height / 2);
  }
  function nearest({ offsetX, offsetY }) {
    let best = null, least = REACH ** 2;
    for (const [, members] of groups.slice(1)) {
      for (const point of members) {
        const distance = (across(point) - offsetX) ** 2 + (down(point) - offsetY) ** 2;
        if (distance < least) [best, least] = [point, distance];
      }
    }
    return best;
  }

  canvas.onwheel = (event) => { event.preventDefault(); zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY); };
  canvas.onpointerdown = (event) => { drag = { x: event.clientX, y: event.clientY, moved: 0 }; canvas.setPointerCapture(event.pointerId); };
  canvas.onpointerup = (event) => { const point = drag?.moved < 4 && nearest(event); drag = null; if (point) open(point); };
  canvas.onpointerleave = () => { tip.hidden = true; };
  canvas.onpointermove = (event) => {
    if (drag) {
      const [right, lower] = [event.clientX - drag.x, event.clientY - drag.y];
      drag = { x: event.clientX, y: event.clientY, moved: drag.moved + Math.abs(right) + Math.abs(lower) };
      pan(right, lower);
    }
    const point = !drag && nearest(event);
    [tip.hidden, canvas.style.cursor] = [!point, point ? "pointer" : "grab"];
    if (!point) return;
    tip.textContent = describe(point);
    tip.style.left = `${Math.min(event.offsetX + 14, width - tip.offsetWidth - 4)}px`;
    tip.style.top = `${Math.min(event.offsetY + 14, height - tip.offsetHeight - 4)}px`;
  };
  canvas.onkeydown = (event) => {
    const moves = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }, zooms = { "+": 1.4, "=": 1.4, "-": 0.7 };
    if (moves[event.key]) pan(...moves[event.key]); else if (zooms[event.key]) zoom(zooms[event.key]); else return;
    event.preventDefault();
  };
  new ResizeObserver(redraw).observe(canvas);
  // The others are grey, and cannot be opened.
  holder.light = (lit, colourOf) => {
    const isLit = new Set(lit), leastRadius = lit.length < FEW_POINTS ? STANDING_OUT : 0;
    const coloured = [...Map.groupBy(lit, colourOf)].map((group) => [...group, leastRadius]);
    groups = [[colour("line"), points.filter((point) => !isLit.has(point)), 0], ...coloured];
    redraw();
  };
  holder.redraw = redraw;
  return holder;
}
