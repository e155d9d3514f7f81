// What every page uses. Strings become text nodes here, and nowhere are they read as markup.
const DATA = JSON.parse(document.getElementById("data").textContent);
const PAGE_ROWS = 100;

function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element[name] = value;
      else if (value != null) element.setAttribute(name, value);
    }
  }
  return fill(element, ...children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""));
  return element;
}

const count = (value) => value.toLocaleString("en-US");
const percent = (part, whole = 1) => (whole ? `${Math.round((100 * part) / whole)}%` : "–");
const money = (cost) => (cost == null ? "unknown" : `$${cost.toFixed(cost && cost < 0.01 ? 4 : 2)}`);
const duration = (s) => (s < 100 ? `${s.toFixed(1)} s` : s < 6000 ? `${(s / 60).toFixed(1)} min` : `${(s / 3600).toFixed(1)} h`);
const word = (text, kind = text) => h("span", { class: kind }, text);
const card = (title, ...children) => h("section.card", h("div.row", h("h2", title)), children);
const tiles = (...all) => h("div.tiles", all.map(([name, value, note]) => h("div.card", word(name, "dim"), h("b", value), word(note ?? "", "dim"))));

function share(part, whole) {
  const done = h("span");
  done.style.width = percent(part, whole || 1);
  return [h("span.bar", done), `${count(part)} of ${count(whole)}`];
}

function codeCard(title, text, kind = "pre") {
  const copy = h("button", {
    async onclick() {
      const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
      if (!copied) getSelection().selectAllChildren(code);
      copy.textContent = copied ? "Copied" : "Selected";
    },
  }, "Copy");
  const code = h(kind, text);
  return h("section.card", h("div.row", h("h2", title), copy), h("div.scroll", { tabindex: 0 }, code));
}

function diffCard(result) {
  const rows = result.diff.map((row) => row.split("\t"));
  const body = rows.map(([kind, target, ours]) => h(kind ? "tr.differs" : "tr", h("td", target), h("td", ours), h("td.dim", kind)));
  const head = h("thead", h("tr", ["Target", "Candidate", ""].map((name) => h("th", name))));
  const title = result.distance ? `Diff: ${result.distance} of ${rows.length} rows differ` : "Diff: no row differs";
  return card(title, h("div.scroll", { tabindex: 0 }, h("table.diff", head, h("tbody", body))));
}

// A view and its settings are the address, so that each can be linked to and gone back to.
const address = {
  get view() { return location.hash.slice(1).split("?")[0]; },
  get: (name) => new URLSearchParams(location.hash.split("?")[1]).get(name) ?? "",
  to: (view, values = {}) => `#${view}?${new URLSearchParams(values)}`,
  set(name, value) {
    const values = new URLSearchParams(location.hash.split("?")[1]);
    if (value) values.set(name, value); else values.delete(name);
    history.replaceState(null, "", `#${this.view}?${values}`);
  },
};

function searchBox(label, changed) {
  const oninput = (event) => { address.set("q", event.target.value); changed(); };
  return h("input", { type: "search", placeholder: `${label} (press /)`, "aria-label": label, value: address.get("q"), oninput });
}

function chooser(name, first, options, changed) {
  const onchange = (event) => { address.set(name, event.target.value); changed(); };
  const option = (value, text) => h("option", { value, selected: value === address.get(name) ? "" : null }, text);
  return h("select", { "aria-label": name, onchange }, option("", first), options.map((value) => option(value, value)));
}

// A column is {name, show, key?, isNumber?}. One with a key can be sorted by. Only the first rows are drawn.
function table(columns, rows) {
  const holder = h("div.wide");
  let limit = PAGE_ROWS;
  const kind = (tag, column) => (column.isNumber ? `${tag}.number` : tag);
  function heading(column) {
    const order = { [column.name]: "ascending", [`-${column.name}`]: "descending" }[address.get("sort")];
    const onclick = () => {
      address.set("sort", order === "ascending" ? `-${column.name}` : column.name);
      holder.update();
      holder.querySelector("[aria-sort] button").focus();
    };
    const arrow = { ascending: " ▲", descending: " ▼" }[order] ?? "";
    return h(kind("th", column), { "aria-sort": order }, column.key ? h("button", { onclick }, column.name + arrow) : column.name);
  }
  holder.update = () => {
    const sort = address.get("sort"), by = columns.find((column) => column.key && column.name === sort.replace(/^-/, ""));
    const all = [...rows()], sign = sort.startsWith("-") ? -1 : 1;
    if (by) all.sort((a, b) => sign * ((by.key(a) > by.key(b)) - (by.key(a) < by.key(b))));
    const body = all.slice(0, limit).map((row) => h("tr", columns.map((column) => h(kind("td", column), column.show(row)))));
    const onclick = () => { limit *= 3; holder.update(); holder.querySelector("p button")?.focus({ preventScroll: true }); };
    const more = all.length > limit && h("p", h("button", { onclick }, `Show more of the ${count(all.length)}`));
    return fill(holder, h("table", h("thead", h("tr", columns.map(heading))), h("tbody", body)), all.length ? more : h("p.dim", "Nothing to show."));
  };
  return holder.update();
}

function totalsTable(kind, group) {
  return table([
    { name: kind, show: ([name]) => name },
    { name: "Functions", show: ([, one]) => share(one.matched, one.functions) },
    { name: "Instr.", isNumber: true, show: ([, one]) => percent(one.matched_instructions, one.instructions) },
    { name: "CPU", isNumber: true, show: ([, one]) => duration(one.cpu_seconds) },
    { name: "Cost", isNumber: true, show: ([, one]) => money(one.cost_usd) },
  ], () => Object.entries(group));
}

const totalsCards = (groups) => h("div.columns", Object.entries(groups).filter(([, group]) => Object.keys(group).length)
  .map(([kind, group]) => card(`Matched, by ${kind}`, totalsTable("", group))));

function colour(name) {
  const probe = document.body.appendChild(h("span"));
  probe.style.color = `var(--${name})`;
  const found = getComputedStyle(probe).color;
  probe.remove();
  return found;
}

let chartLibrary;
async function unpackCharts() {
  const bytes = Uint8Array.from(atob(document.getElementById("charts").textContent), (letter) => letter.charCodeAt(0));
  const code = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  document.head.append(h("script", code));
}

// Plotly reads some tags in its labels.
const label = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");

function chart(description, traces, { x = {}, y = {}, height = 230, ...rest } = {}) {
  const holder = h("div.chart", { role: "img", "aria-label": description });
  holder.style.height = `${height}px`;
  (chartLibrary ??= unpackCharts()).then(() => {
    const axis = { gridcolor: colour("line"), zerolinecolor: colour("line"), automargin: true, fixedrange: true };
    const layout = {
      height, margin: { l: 10, r: 10, t: 10, b: 10 }, paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
      font: { color: colour("dim"), family: "system-ui, sans-serif" }, colorway: ["link", "good", "near", "bad", "dim"].map(colour),
      legend: { orientation: "h", y: 1, yanchor: "bottom" }, xaxis: { ...axis, ...x }, yaxis: { ...axis, ...y }, ...rest,
    };
    if (holder.isConnected) Plotly.newPlot(holder, traces, layout, { displayModeBar: false, responsive: true });
  });
  return holder;
}

// `views` gives each view's content by its name; the first is the default.
function start(title, links, views) {
  const root = document.documentElement, main = document.querySelector("main");
  function draw() {
    const view = Object.hasOwn(views, address.view) ? address.view : Object.keys(views)[0];
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    const onclick = () => { root.dataset.theme = isDark ? "light" : "dark"; draw(); document.querySelector("header button").focus(); };
    const tabs = Object.entries(links).map(([name, text]) => h("a", { href: `#${name}`, "aria-current": name === view ? "page" : null }, text));
    fill(document.querySelector("header"), h("strong", "suiko"), word(title, "dim"), tabs, h("button", { onclick }, isDark ? "Light" : "Dark"));
    main.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.purge(plot));
    fill(main, views[view]());
  }
  addEventListener("hashchange", () => { draw(); scrollTo(0, 0); main.focus({ preventScroll: true }); });
  addEventListener("keydown", (event) => {
    const box = document.querySelector("input[type=search]");
    if (event.key === "/" && box && event.target !== box) { event.preventDefault(); box.focus(); }
  });
  draw();
}
