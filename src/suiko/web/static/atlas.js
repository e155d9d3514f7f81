// The project: a map, a table by difficulty, progress by file, and each function.
const STATUS_NAMES = { matched: "in C", found: "matched by a run", unmatched: "to match", assembly: "written in assembly" };
const PALETTES = {
  status: { matched: "good", found: "link", unmatched: "near", assembly: "dim" },
  tier: { easy: "good", medium: "near", hard: "bad" },
};
const MAP_VIEW = { x: 0.5, y: 0.5, zoom: 1 };
let PROJECT, FUNCTIONS, BY_KEY;

async function ask(path, key, method = "GET") {
  const response = await fetch(`/api/${path}?${new URLSearchParams({ key })}`, { method });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

// Shows what `make` gives once it has come, or why it did not.
function later(make) {
  const holder = h("div", word("Loading…", "dim"));
  make().then((content) => holder.replaceWith(...fill(holder, content).childNodes), (error) => fill(holder, h("pre.prose.error", error.message)));
  return holder;
}

const link = (one) => h("a", { href: address.to("function", { key: one.key }) }, one.name);
const statusWord = (one) => word(STATUS_NAMES[one.status], one.status);
const isSought = (text = address.get("q").toLowerCase()) => (one) => one.words.includes(text);
const sum = (list, key) => list.reduce((total, one) => total + key(one), 0);

function mapView() {
  const legend = h("span.row"), hits = h("span.row");
  let sought, colourOf;
  function prepare() {
    const by = address.get("colour") || "status", palette = PALETTES[by];
    const colours = Object.fromEntries(Object.entries(palette ?? {}).map(([name, own]) => [name, colour(own)]));
    sought = isSought();
    colourOf = palette ? (one) => colours[one[by]] : (one) => `hsl(${(one.fileNumber * 137.5) % 360} 60% 52%)`;
    fill(legend, Object.entries(colours).map(([name, own]) => h("span", h("span.key", { style: `background: ${own}` }), STATUS_NAMES[name] ?? name)));
    const found = address.get("q") ? FUNCTIONS.filter(sought) : null;
    fill(hits, found ? [word(`${count(found.length)} found`, "dim"), found.slice(0, 6).map(link)] : word("Drag, scroll, click.", "dim"));
  }
  prepare();
  const map = pointMap(FUNCTIONS, MAP_VIEW, {
    colourOf: (one) => colourOf(one),
    isLit: (one) => sought(one),
    describe: (one) => `${one.name}\n${one.file}\n${one.size} instructions, ${STATUS_NAMES[one.status]}, ${one.tier}`,
    open: (one) => { location.hash = address.to("function", { key: one.key }); },
  });
  const update = () => { prepare(); map.update(); };
  const work = FUNCTIONS.filter((one) => one.status !== "assembly"), { matched = [], found = [], unmatched = [] } = Object.groupBy(work, (one) => one.status);
  return [
    tiles(
      ["Functions in C", percent(matched.length, work.length), `${count(matched.length)} of ${count(work.length)}`],
      ["Instructions in C", percent(sum(matched, (one) => one.size), sum(work, (one) => one.size)), `of ${count(sum(work, (one) => one.size))}`],
      ["Matched by runs", count(found.length), "not applied yet"],
      ["Left to match", count(unmatched.length), `${count(sum(unmatched, (one) => one.size))} instructions`],
    ),
    h("div.row", searchBox("Name or file", update), chooser("colour", "Colour by status", ["tier", "file"], update), legend, hits),
    map,
  ];
}

function difficultyView() {
  const easiest = FUNCTIONS.toSorted((a, b) => b.chance - a.chance || a.size - b.size);
  // A project that is all in C shows that.
  const waiting = FUNCTIONS.some((one) => ["unmatched", "found"].includes(one.status)) ? ["unmatched", "found"] : ["matched"];
  const list = table([
    { name: "Function", key: (one) => one.name, show: link },
    { name: "File", key: (one) => one.file, show: (one) => one.file },
    { name: "Status", key: (one) => one.status, show: statusWord },
    { name: "Tier", key: (one) => Object.keys(PALETTES.tier).indexOf(one.tier), show: (one) => word(one.tier) },
    { name: "Chance", isNumber: true, key: (one) => one.chance, show: (one) => percent(one.chance) },
    { name: "Instructions", isNumber: true, key: (one) => one.size, show: (one) => one.size },
  ], () => {
    const status = address.get("status"), tier = address.get("tier"), file = address.get("file"), sought = isSought();
    return easiest.filter((one) => (status === "any" || (status ? [status] : waiting).includes(one.status)) && (!tier || one.tier === tier) && (!file || one.file === file) && sought(one));
  });
  const weights = Object.entries(PROJECT.weights).slice(1);
  const bars = { type: "bar", x: weights.map(([name]) => name), y: weights.map(([, value]) => value), text: weights.map(([, value]) => value.toFixed(2)), hoverinfo: "skip", textposition: "outside", cliponaxis: false, marker: { color: weights.map(([, value]) => colour(value > 0 ? "near" : "good")) } };
  return [
    !address.get("file") && card("The model's weights: above zero makes a function harder", chart("Weights", [bars], { height: 170, x: { showgrid: false }, y: { visible: false }, margin: { l: 10, r: 10, t: 20, b: 10 } })),
    h("section.card", h("div.row", h("h2", address.get("file") || "Functions"), searchBox("Name or file", list.update),
      chooser("status", waiting.length > 1 ? "Not in C" : "In C", ["unmatched", "found", "matched", "any"], list.update), chooser("tier", "Any tier", Object.keys(PALETTES.tier), list.update)), list),
  ];
}

function filesView() {
  const files = [...Map.groupBy(FUNCTIONS.filter((one) => one.status !== "assembly"), (one) => one.file)].map(([file, all]) => {
    const done = all.filter((one) => one.status === "matched"), size = sum(all, (one) => one.size), doneSize = sum(done, (one) => one.size);
    return { file, words: file.toLowerCase(), all: all.length, done: done.length, size, doneSize, left: size - doneSize };
  }).sort((a, b) => b.left - a.left);
  const list = table([
    { name: "File", key: (one) => one.file, show: (one) => h("a", { href: address.to("difficulty", { file: one.file, status: "any" }) }, one.file) },
    { name: "Functions in C", key: (one) => one.done / one.all, show: (one) => share(one.done, one.all) },
    { name: "Instructions in C", key: (one) => one.doneSize / one.size, show: (one) => share(one.doneSize, one.size) },
    { name: "Instructions left", isNumber: true, key: (one) => one.left, show: (one) => count(one.left) },
  ], () => files.filter(isSought()));
  return [PROJECT.problems.map((text) => h("p.unmatched", text)), h("section.card", h("div.row", h("h2", "Progress by file"), searchBox("File", list.update)), list)];
}

async function runOn(one, button, holder) {
  button.disabled = true;
  fill(holder, word("Starting…", "dim"));
  try {
    const reader = (await ask("run", one.key, "POST")).body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", piece; !(piece = await reader.read()).done;) {
      const lines = (rest + piece.value).split("\n");
      rest = lines.pop();
      if (lines.length) showResult(one, JSON.parse(lines.at(-1)), holder);
    }
  } catch (error) {
    fill(holder, h("p.error", error.message));
  }
  button.disabled = false;
}

function showResult(one, result, holder) {
  const state = result.status === "matched" ? `Matched by ${result.engine}` : `${result.finished ? "Not matched" : "Working"}: distance ${result.distance ?? "unknown"}`;
  if (result.status === "matched" && one.status === "unmatched") one.status = "found";
  fill(holder, result.error ? h("pre.prose.error", result.error) : [
    h("p", { role: "status", class: result.status }, `${state}, ${count(result.candidates)} candidates, ${duration(result.cpu_seconds)} of CPU`),
    result.source != null && h("div.columns", codeCard("Best C", result.source), diffCard(result)),
  ]);
}

function related(title, keys, note = () => null) {
  const rows = keys.map((key, at) => ({ ...BY_KEY.get(key), note: note(at) })).filter((one) => one.name);
  const columns = [{ name: "", show: link }, { name: "", show: statusWord }, { name: "", isNumber: true, show: (one) => one.note ?? `${one.size} instr.` }];
  return card(`${title} (${keys.length})`, keys.length > 0 && h("div.scroll", table(columns, () => rows)));
}

// Gives a view of the function that the address names.
const ofFunction = (draw) => () => (BY_KEY.has(address.get("key")) ? draw(BY_KEY.get(address.get("key"))) : h("p", "The index has no such function."));

const functionView = ofFunction((one) => {
  const outcome = h("div"), facts = h("p.dim", `${one.file} · ${one.size} instructions · ${one.tier}, with a ${percent(one.chance)} chance`);
  const button = h("button", { onclick: () => runOn(one, button, outcome) }, "Run without an LLM");
  return [
    h("div", h("div.row", h("h1", one.name), statusWord(one), button, h("a", { href: address.to("prompt", { key: one.key }) }, "Build a prompt")), facts),
    outcome,
    later(async () => {
      const found = await (await ask("function", one.key)).json();
      if (found.address != null) facts.append(` · 0x${found.address.toString(16).toUpperCase()}`);
      const [title, source] = [["C", found.source], ["C that a run matched", found.found], ["The project's draft", found.draft]].find(([, text]) => text) ?? [];
      return [
        h("div.columns", codeCard("Assembly", found.assembly), source && codeCard(title, source)),
        h("div.columns", related("Callers", found.callers), related("Callees", found.callees),
          related("Nearest in C", found.neighbours.map(([key]) => key), (at) => `${percent(found.neighbours[at][1])} alike`)),
      ];
    }),
  ];
});

const promptView = ofFunction((one) => {
  const said = h("span", { role: "status" });
  const onclick = () => ask("prompt", one.key, "POST").then((response) => response.json())
    .then(({ folder }) => fill(said, word(`Saved in ${folder}`, "matched")), (error) => fill(said, word(error.message, "error")));
  return [
    h("div.row", h("h1", "Prompt for ", link(one)), h("button", { onclick }, "Save as a task"), said),
    later(async () => codeCard("prompt.md", (await (await ask("prompt", one.key)).json()).text, "pre.prose")),
  ];
});

fill(document.querySelector("main"), later(async () => {
  PROJECT = await (await ask("project", "")).json();
  FUNCTIONS = PROJECT.names.map((name, at) => {
    const file = PROJECT.paths[PROJECT.files[at]], size = PROJECT.sizes[at], [x, y] = PROJECT.places[at];
    return {
      name, file, size, x, y, key: `${PROJECT.paths[PROJECT.objects[at]]}:${name}`, words: `${name} ${file}`.toLowerCase(), fileNumber: PROJECT.files[at],
      status: PROJECT.statuses[at], tier: PROJECT.tiers[at], chance: PROJECT.chances[at], radius: 1.2 + Math.log1p(size) / 3.5,
    };
  });
  BY_KEY = new Map(FUNCTIONS.map((one) => [one.key, one]));
  const views = { map: mapView, difficulty: difficultyView, files: filesView, function: functionView, prompt: promptView };
  start(PROJECT.name, { map: "Map", difficulty: "Difficulty", files: "Files" }, views);
}));
