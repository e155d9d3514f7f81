// One run: its account, its totals and its functions.
const { results: RESULTS, account: ACCOUNT } = DATA;
const HAS_REPEATS = ACCOUNT.repeats > 1;
const UNIT = HAS_REPEATS ? "Jobs" : "Functions";
const FILTERS = ["status", "engine", "tier"];

// The list's search, filters and order go along, so that Next and the way back follow them.
const addressOf = (view, result) => address.to(view, { ...address.values, rows: null, ...identityOf(result) });

const COLUMNS = [
  { name: "Function", key: (one) => one.function, show: (one) => h("a", { href: addressOf("function", one) }, one.function) },
  HAS_REPEATS && { name: "Repeat", key: (one) => one.round, show: (one) => one.round + 1 },
  { name: "Status", key: (one) => one.status, show: (one) => statusWord(one.status) },
  { name: "Engine", key: (one) => one.engine ?? "", show: (one) => one.engine },
  { name: "Tier", key: (one) => TIERS.indexOf(one.tier), show: (one) => one.tier },
  { name: "Instructions", isNumber: true, key: (one) => one.instructions, show: (one) => count(one.instructions) },
  { name: "Distance", isNumber: true, key: (one) => one.distance ?? Infinity, show: (one) => orDash(one.distance) },
  { name: "Candidates", isNumber: true, key: (one) => one.candidates, show: (one) => count(one.candidates) },
  { name: "CPU", isNumber: true, key: (one) => one.cpu_seconds, show: (one) => duration(one.cpu_seconds) },
  { name: "Cost", isNumber: true, key: (one) => one.cost_usd ?? Infinity, show: (one) => money(one.cost_usd) },
].filter(Boolean);

function filteredResults() {
  const values = address.values, isSought = searched();
  const passes = (result) => FILTERS.every((name) => !values[name] || values[name] === result[name]);
  return RESULTS.filter((result) => passes(result) && isSought(`${result.function} ${result.task}`.toLowerCase()));
}

function functionsCard() {
  const values = address.values;
  const list = table(COLUMNS, filteredResults, (result) => isAddressed(result, values));
  const optionsOf = (name) => [...new Set(RESULTS.map((result) => result[name]).filter(Boolean))].sort();
  const choosers = FILTERS.map((name) => chooser(name, `Any ${name}`, optionsOf(name), list.update));
  return h("section.card", h("div.row", h("h2", "Functions"), searchBox("Name or file", list.update), choosers), list);
}

function accountLine() {
  const statuses = Object.entries(ACCOUNT.statuses);
  const whole = listed([counted(ACCOUNT.functions, "function"), HAS_REPEATS && counted(ACCOUNT.repeats, "repeat")], ", ");
  const part = ([status, number]) => h("a", { href: address.to("overview", { status }), class: STATUS_COLOURS[status] },
    status === "error" ? counted(number, status) : `${count(number)} ${status}`);
  return h("p.row.account", h("strong", `${whole}:`), statuses.map(part));
}

function stateWarning() {
  if (DATA.state === "finished") return [];
  const cause = DATA.state === "running" ? "is going on, or was killed" : "was interrupted";
  const unknown = DATA.knowsAllJobs ? "" : " Its record does not say which functions it had not started, so the totals leave them out.";
  return [`This run ${cause}, so the report is partial.${unknown}`];
}

function overview() {
  const { total } = DATA, replies = sum(RESULTS, (result) => result.replies.length);
  return [
    h("div", h("h1", `Run ${DATA.name}`), h("p.dim", DATA.setUp)),
    accountLine(),
    warnings([...stateWarning(), ...DATA.warnings]),
    tiles(
      [`${UNIT} matched`, percent(total.matched, total.functions), `${count(total.matched)} of ${count(total.functions)}`],
      ["Instructions matched", percent(total.matched_instructions, total.instructions), `${count(total.matched_instructions)} of ${count(total.instructions)}`],
      ["Time", duration(DATA.seconds), `${duration(total.cpu_seconds)} of CPU`],
      ["Cost", money(total.cost_usd), `${counted(replies, "attempt")} by a model`],
    ),
    totalsCards(DATA.groups, UNIT),
    functionsCard(),
  ];
}

function linksFrom(result) {
  const list = sorted(COLUMNS, filteredResults()), position = list.indexOf(result);
  const link = (view, to, text, key) => to && h("a", { href: addressOf(view, to), "aria-keyshortcuts": key }, text, keyHint(key));
  const toList = link("overview", result, "List", "u");
  if (position < 0) return toList;
  return [toList, dim(`${count(position + 1)} of ${count(list.length)}`),
    link("function", list[position - 1], "← Previous", "k"), link("function", list[position + 1], "Next →", "j")];
}

function functionView() {
  const values = address.values, result = RESULTS.find((one) => isAddressed(one, values));
  if (!result) return notFound("This run has no such function.");
  return resultView(result, HAS_REPEATS && `repeat ${result.round + 1} of ${ACCOUNT.repeats}`, linksFrom(result));
}

start({ name: "report", tabs: { overview: "Overview" }, views: { overview, function: functionView } });
