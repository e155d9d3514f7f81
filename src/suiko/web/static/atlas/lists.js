// The atlas's two lists: functions by difficulty, and progress by file.
const FUNCTION_COLUMNS = [
  { name: "Function", key: (one) => one.name, show: functionLink },
  { name: "File", key: (one) => one.file, show: (one) => one.file },
  { name: "Status", key: (one) => one.status, show: (one) => statusWord(one.status) },
  { name: "Tier", key: (one) => TIERS.indexOf(one.tier), show: (one) => tierWord(one.tier) },
  { name: "Chance", isNumber: true, key: (one) => one.chance, show: (one) => percent(one.chance) },
  { name: "Instructions", isNumber: true, key: (one) => one.size, show: (one) => count(one.size) },
];

function filteredFunctions(functions, usualStatus) {
  const { status = usualStatus, tier, file, least, most } = address.values, isSought = searched();
  return functions.filter((one) => (status === "any" || one.status === status)
    && (!tier || one.tier === tier)
    && (!file || one.file === file)
    && (!least || one.size >= Number(least))
    && (!most || one.size <= Number(most))
    && isSought(one.words));
}

function sizeFilter(changed) {
  const box = (name, label) => filterBox(name, { type: "number", min: 0, "aria-label": label }, changed);
  return h("span.row", box("least", "Fewest instructions"), "to", box("most", "Most instructions"), "instructions");
}

function weightsCard() {
  // The first is the model's constant.
  const weights = Object.entries(PROJECT.weights).slice(1), values = weights.map(([, value]) => value);
  const bars = {
    type: "bar",
    x: weights.map(([name]) => name),
    y: values,
    text: values.map((value) => value.toFixed(2)),
    textposition: "outside",
    hoverinfo: "skip",
    cliponaxis: false,
    marker: { color: values.map((value) => colour(value > 0 ? "near" : "good")) },
  };
  const layout = { height: 170, x: { showgrid: false }, y: { visible: false }, margin: { l: 10, r: 10, t: 20, b: 10 } };
  return card("The model's weights: above zero makes a function harder", chart("Weights", [bars], layout));
}

function difficultyView() {
  const easiest = FUNCTIONS.toSorted((a, b) => b.chance - a.chance || a.size - b.size), file = address.get("file");
  // As in `suiko next`, what a run has matched is no work. A project with none left shows what it has.
  const usual = FUNCTIONS.some((one) => one.status === "unmatched") ? "unmatched" : "any";
  const others = [...ATLAS_STATUSES, "any"].filter((status) => status !== usual);
  const list = table(FUNCTION_COLUMNS, () => filteredFunctions(easiest, usual));
  const filters = [
    searchBox("Name or file", list.update),
    h("label.row", "Status", chooser("status", usual, others, list.update)),
    chooser("tier", "Any tier", TIERS, list.update),
    sizeFilter(list.update),
  ];
  return [h("h1", file || "Difficulty"), projectWarnings(), h("section.card", h("div.row", filters), list), !file && weightsCard()];
}

function progressCell(file) {
  const parts = [[file.sizeInC, "in C"], [file.sizeMatched, "matched"]];
  return [bar(parts, file.size), percent(file.sizeInC + file.sizeMatched, file.size)];
}

const FILE_COLUMNS = [
  { name: "File", key: (file) => file.path, show: (file) => fileLink(file.path) },
  { name: "Progress", key: (file) => 1 - file.sizeLeft / (file.size || 1), show: progressCell },
  { name: "In C", isNumber: true, key: (file) => file.inC.length, show: (file) => count(file.inC.length) },
  { name: "Matched", isNumber: true, key: (file) => file.matched.length, show: (file) => count(file.matched.length) },
  { name: "Unmatched", isNumber: true, key: (file) => file.unmatched.length, show: (file) => count(file.unmatched.length) },
  { name: "Instructions left", isNumber: true, key: (file) => file.sizeLeft, show: (file) => count(file.sizeLeft) },
];

function fileProgress([path, functions]) {
  const own = progressOf(functions);
  return { path, ...own, size: sizeOf(own.all), sizeInC: sizeOf(own.inC), sizeMatched: sizeOf(own.matched), sizeLeft: sizeOf(own.unmatched) };
}

function filesView() {
  const files = [...Map.groupBy(FUNCTIONS, (one) => one.file)].map(fileProgress).filter((file) => file.all.length > 0);
  files.sort((a, b) => b.sizeLeft - a.sizeLeft);
  const list = table(FILE_COLUMNS, () => {
    const isSought = searched();
    return files.filter((file) => isSought(file.path.toLowerCase()));
  });
  const note = h("span.dim", "Progress is the share of instructions ", statusWord("in C"), " or ", statusWord("matched"), ".");
  return [h("h1", "Files"), projectTotals(), h("section.card", h("div.row", searchBox("File", list.update), note), list)];
}
