// The map: every function as a point, with a legend, and a list of what the search finds.
const WHOLE_MAP = { x: 0.5, y: 0.5, zoom: 1 };
const MAP_VIEW = { ...WHOLE_MAP };
// Turning by this much keeps hues that follow each other far apart.
const GOLDEN_ANGLE = 137.5;

// By the values of one of a function's properties.
function paletteOf(property) {
  if (property === "file") {
    const files = [...new Set(FUNCTIONS.map((one) => one.file))].sort();
    return new Map(files.map((file, at) => [file, `hsl(${(at * GOLDEN_ANGLE) % 360} 60% 52%)`]));
  }
  if (property === "tier") return new Map(TIERS.map((tier) => [tier, colour(TIER_COLOURS[tier])]));
  return new Map(ATLAS_STATUSES.map((status) => [status, colour(STATUS_COLOURS[status])]));
}

function colouredBy() {
  return ["tier", "file"].includes(address.get("colour")) ? address.get("colour") : "status";
}

// Pressing an entry lights only its functions.
function legend(palette, functions, changed) {
  const property = colouredBy(), groups = Map.groupBy(functions, (one) => one[property]);
  function entry([value, paint]) {
    const button = h("button", { "aria-pressed": value === address.get("only") },
      h("span.key", { style: `background: ${paint}` }), h("span", value), dim(count(groups.get(value).length)));
    button.onclick = () => {
      const wasPressed = value === address.get("only");
      address.set("only", wasPressed ? "" : value);
      for (const other of button.parentElement.children) other.ariaPressed = other === button && !wasPressed;
      changed();
    };
    return button;
  }
  return [...palette].filter(([value]) => groups.has(value)).map(entry);
}

function hitsCard(found) {
  const columns = [{ name: "", show: (one) => [functionLink(one), h("div.dim", `${one.file} · `, statusWord(one.status))] }];
  return card(`${count(found.length)} found`, found.length > 0 && h("div.scroll.hits", table(columns, () => found)));
}

function mapView() {
  const entries = h("div.scroll.legend", { role: "group", "aria-label": "Legend" }), hits = h("div");
  const map = pointMap(FUNCTIONS, MAP_VIEW, {
    describe: (one) => `${one.name}\n${one.file}\n${counted(one.size, "instruction")}, ${one.status}, ${one.tier}`,
    open: (one) => { location.hash = functionAddress(one); },
  });
  let palette, sought;

  function light() {
    const property = colouredBy(), only = address.get("only");
    const lit = only ? sought.filter((one) => one[property] === only) : sought;
    map.light(lit, (one) => palette.get(one[property]));
    fill(hits, (only || address.get("q")) && hitsCard(lit));
  }

  function search() {
    const isSought = searched(), property = colouredBy();
    palette = paletteOf(property);
    sought = FUNCTIONS.filter((one) => isSought(one.words));
    // An entry that has left the legend could not be pressed again.
    if (!sought.some((one) => one[property] === address.get("only"))) address.set("only", "");
    fill(entries, legend(palette, sought, light));
    light();
  }

  function reset() {
    Object.assign(MAP_VIEW, WHOLE_MAP);
    map.redraw();
  }

  search();
  return [
    projectTotals(),
    h("div.row", h("h1", "Map"), searchBox("Name or file", search), chooser("colour", "Colour by status", ["tier", "file"], search),
      h("button", { onclick: reset, "aria-keyshortcuts": "0" }, "Reset the map", keyHint("0")), dim("Drag, scroll, click.")),
    h("div.atlas", map, h("div.beside", card("Legend", entries), hits)),
  ];
}
