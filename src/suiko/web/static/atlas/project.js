// The project as the server gives it, and its totals.
const ATLAS_STATUSES = ["in C", "matched", "unmatched", "written in assembly"];
let PROJECT, FUNCTIONS, BY_KEY;

async function ask(path, values = {}, method = "GET") {
  let response;
  try {
    response = await fetch(`/api/${path}?${new URLSearchParams(values)}`, { method });
  } catch {
    throw new Error("The atlas does not answer. Start it again with `suiko atlas`, and reload this page.");
  }
  const isJson = response.headers.get("content-type") === "application/json";
  if (!isJson) throw new Error("The atlas has failed. The terminal that runs it says why.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

// It comes by column.
async function loadProject() {
  PROJECT = await ask("project");
  FUNCTIONS = PROJECT.names.map((name, at) => {
    const file = PROJECT.paths[PROJECT.files[at]], size = PROJECT.sizes[at], [x, y] = PROJECT.places[at];
    return {
      name, file, size, x, y,
      key: `${PROJECT.paths[PROJECT.objects[at]]}:${name}`,
      words: `${name} ${file}`.toLowerCase(),
      status: PROJECT.statuses[at],
      tier: PROJECT.tiers[at],
      chance: PROJECT.chances[at],
      radius: 1.2 + Math.log1p(size) / 3.5,
    };
  });
  BY_KEY = new Map(FUNCTIONS.map((one) => [one.key, one]));
}

const functionAddress = (one) => address.to("function", { key: one.key });
const functionLink = (one) => h("a", { href: functionAddress(one) }, one.name);
const fileLink = (file) => h("a", { href: address.to("difficulty", { file, status: "any" }) }, file);
const sizeOf = (functions) => sum(functions, (one) => one.size);

// What was written in assembly is no part of the work.
function progressOf(functions) {
  const having = (status) => functions.filter((one) => one.status === status);
  const inC = having("in C"), matched = having("matched"), unmatched = having("unmatched");
  return { inC, matched, unmatched, all: [...inC, ...matched, ...unmatched] };
}

function projectWarnings() {
  const gap = PROJECT.unread > 0 && `The totals are incomplete: they leave out ${counted(PROJECT.unread, "object")}.`;
  return warnings([gap, ...PROJECT.problems].filter(Boolean));
}

function projectTotals() {
  const { inC, matched, unmatched, all } = progressOf(FUNCTIONS);
  return [
    tiles(
      ["Functions in C", percent(inC.length, all.length), `${count(inC.length)} of ${count(all.length)}`],
      ["Instructions in C", percent(sizeOf(inC), sizeOf(all)), `${count(sizeOf(inC))} of ${count(sizeOf(all))}`],
      ["Matched", count(matched.length), "by runs, and not in C yet"],
      ["Unmatched", count(unmatched.length), counted(sizeOf(unmatched), "instruction")],
    ),
    projectWarnings(),
  ];
}
