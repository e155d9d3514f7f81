// Charts. Unpacking Plotly takes most of a second, so that waits until a chart comes into view.
let chartLibrary;

async function unpackCharts() {
  const packed = atob(document.getElementById("charts").textContent), bytes = new Uint8Array(packed.length);
  for (let at = 0; at < packed.length; at++) bytes[at] = packed.charCodeAt(at);
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  document.head.append(h("script", await new Response(unpacked).text()));
}

// Plotly reads some tags in its labels.
const label = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");

function chartLayout({ x, y, ...rest }) {
  const axis = { gridcolor: colour("line"), zerolinecolor: colour("line"), automargin: true, fixedrange: true };
  return {
    margin: { l: 10, r: 10, t: 10, b: 10 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { color: colour("dim"), family: "system-ui, sans-serif" },
    colorway: ["link", "good", "near", "bad", "dim"].map(colour),
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
    xaxis: { ...axis, ...x },
    yaxis: { ...axis, ...y },
    ...rest,
  };
}

function chart(description, traces, { height = 230, ...layout } = {}) {
  const holder = h("div.chart", { role: "img", "aria-label": description, style: `height: ${height}px` });
  const watcher = new IntersectionObserver(async (sightings) => {
    if (!sightings.some((sighting) => sighting.isIntersecting)) return;
    watcher.disconnect();
    await (chartLibrary ??= unpackCharts());
    if (holder.isConnected) Plotly.newPlot(holder, traces, chartLayout({ height, ...layout }), { displayModeBar: false, responsive: true });
  });
  watcher.observe(holder);
  return holder;
}

// Each listens to the window until it is told to stop.
function removeCharts(parent) {
  parent.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.purge(plot));
}
