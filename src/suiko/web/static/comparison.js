// Several runs, grouped by their set-ups. The page holds the results on which they disagree, so that it stands alone.
const SET_UPS = DATA.set_ups;
const RESULTS = Map.groupBy(DATA.results, (result) => result.compared_as);
const LONGEST_CHART_LABEL = 40;

const setUpOf = (fullLabel) => SET_UPS.find((one) => one.label === fullLabel);
const resultsIn = (setUp, name) => RESULTS.get(name).filter((result) => setUp.runs.includes(result.run));
const hasRepeats = (setUp) => setUp.trials > setUp.always.length + setUp.flipped.length + setUp.never.length;

// In a sentence, since a name may have commas in it.
const quoted = (setUp) => `“${setUp.name}”`;

function marked(name, setUp) {
  const marks = listed([setUp.stopped_runs.length && "stopped", setUp.reused.length && `${count(setUp.reused.length)} reused`], ", ");
  return marks ? `${name} (${marks})` : name;
}

const markedName = (setUp) => marked(setUp.name, setUp);

// Set-ups' names tend to start alike, and to differ at the end.
function chartLabel(setUp) {
  const name = markedName(setUp);
  return label(name.length > LONGEST_CHART_LABEL ? `…${name.slice(-LONGEST_CHART_LABEL)}` : name);
}

const originOf = (result) => listed([`run ${result.run}`, result.round && `repeat ${result.round + 1}`], ", ");

function resultLink(result) {
  const href = address.to("function", { run: result.run, ...identityOf(result) });
  const isCurrent = address.to(address.view, address.values) === href;
  return h("a", { href, title: originOf(result), "aria-current": isCurrent || null }, statusWord(result.status));
}

// A row for each function, with a link to its result in each run of each set-up.
function linkedFunctions(title, names, setUps) {
  const columnOf = (setUp) => ({ name: setUp.name, show: (name) => h("span.row", resultsIn(setUp, name).map(resultLink)) });
  const columns = [{ name: "Function", show: (name) => name }, ...setUps.map(columnOf)];
  const id = `${setUps.map((one) => SET_UPS.indexOf(one)).join("-")}-${title}`;
  return names.length > 0 && remembered(id, folded(`${title}: ${count(names.length)}`, () => table(columns, () => names)));
}

// The lists that are open stay so, for a reader who comes back from a function.
const OPEN_LISTS = new Set();
function remembered(id, details) {
  details.addEventListener("toggle", () => (details.open ? OPEN_LISTS.add(id) : OPEN_LISTS.delete(id)));
  details.open = OPEN_LISTS.has(id);
  if (details.open) details.ontoggle();
  return details;
}

function namedFunctions(title, names) {
  return names.length > 0 && folded(`${title}: ${count(names.length)}`, () => h("pre.prose", names.join("  ")));
}

function verdictOf(difference, first, second) {
  if (difference.objection) return h("p.near", `There is ${difference.objection}.`);
  if (!difference.functions) return h("p", "They have no finished function in common.");
  if (!difference.is_more_than_noise) return h("p", "The difference could be noise.");
  const [ahead, behind] = difference.second_better.length > difference.first_better.length ? [second, first] : [first, second];
  return h("p.good", `${marked(quoted(ahead), ahead)} is better than ${marked(quoted(behind), behind)}, by more than noise.`);
}

function differenceCard(difference) {
  const first = setUpOf(difference.first), second = setUpOf(difference.second);
  const points = `${difference.rate_change > 0 ? "+" : ""}${(100 * difference.rate_change).toFixed(1)} points for ${quoted(second)}`;
  const figures = `${points}, on the ${counted(difference.functions, "function")} that both worked on to the end; p = ${difference.p_value.toPrecision(2)} by the sign test.`;
  return card(`${quoted(first)} against ${quoted(second)}`,
    verdictOf(difference, first, second),
    difference.functions > 0 && h("p.dim", figures),
    linkedFunctions(`${quoted(first)} did better on`, difference.first_better, [first, second]),
    linkedFunctions(`${quoted(second)} did better on`, difference.second_better, [first, second]));
}

function rateChart() {
  const positions = SET_UPS.map((_, position) => position);
  const points = {
    x: SET_UPS.map((one) => one.rate),
    y: positions,
    error_x: { array: SET_UPS.map((one) => one.interval[1] - one.rate), arrayminus: SET_UPS.map((one) => one.rate - one.interval[0]) },
    mode: "markers",
    marker: { size: 11 },
    text: SET_UPS.map((one) => label(`${markedName(one)}: ${percent(one.rate)}`)),
    hoverinfo: "text",
  };
  return chart("Match rates", [points], {
    x: { range: [0, 1.02], tickformat: ".0%" },
    y: { tickvals: positions, ticktext: SET_UPS.map(chartLabel), range: [SET_UPS.length - 0.5, -0.5], zeroline: false },
    height: 70 + 45 * SET_UPS.length,
  });
}

function chanceCards() {
  const asked = SET_UPS.filter((one) => one.chances.length > 0);
  function chanceCard(title, key) {
    const lines = asked.map((one) => ({ name: chartLabel(one), x: one.chances.map((chance) => chance.number), y: one.chances.map((chance) => chance[key]) }));
    return card(title, chart(title, lines, { showlegend: true, x: { title: { text: "N" }, tickformat: "d", dtick: 1 }, y: { range: [0, 1.05], tickformat: ".0%" } }));
  }
  return asked.length > 0 && h("div.columns",
    chanceCard("Chance of a match at attempt N", "at_it"),
    chanceCard("Matched by attempt N", "by_then"),
    chanceCard("Chance of a match after N failures", "after_failing"));
}

function summaryTable() {
  return table([
    { name: "Set-up", show: markedName },
    { name: "Runs", isNumber: true, show: (one) => one.runs.length },
    { name: "Functions", isNumber: true, show: (one) => count(one.functions) },
    { name: "Matched", isNumber: true, show: (one) => `${percent(one.rate)} (${percent(one.interval[0])} to ${percent(one.interval[1])})` },
    { name: "Instr.", isNumber: true, show: (one) => percent(one.total.matched_instructions, one.total.instructions) },
    { name: "CPU a match", isNumber: true, show: (one) => orDash(one.cpu_seconds_per_match, duration) },
    { name: "Cost a match", isNumber: true, show: (one) => (one.total.matched ? money(one.cost_per_match) : "–") },
  ], () => SET_UPS);
}

function modelFacts(setUp) {
  const timeOuts = Object.entries(setUp.time_outs).map(([kind, number]) => `${number} ${kind}`).join(", ");
  const speed = setUp.tokens_per_second != null && `${counted(Math.round(setUp.tokens_per_second), "token")} a second`;
  return `${listed([`${counted(setUp.attempts, "attempt")} by a model`, `time-outs: ${timeOuts}`, counted(setUp.repeats, "repeat"), speed], "; ")}.`;
}

function setUpCards(setUp) {
  return [
    card(markedName(setUp),
      h("p.dim", listed([setUp.label !== setUp.name && setUp.label, setUp.runs.join(", ")])),
      setUp.attempts > 0 && h("p", modelFacts(setUp)),
      namedFunctions("Always matched", setUp.always),
      linkedFunctions("Flipped", setUp.flipped, [setUp]),
      namedFunctions("Never matched", setUp.never),
      namedFunctions("Reused", setUp.reused),
      namedFunctions("Unfinished or not started", setUp.unfinished)),
    totalsCards(setUp.groups, hasRepeats(setUp) ? "Jobs" : "Functions"),
  ];
}

function overview() {
  const caveats = SET_UPS.filter((one) => one.caveats.length > 0).map((one) => `${quoted(one)}. ${one.caveats.join(" ")}`);
  return [
    h("h1", "Comparison of runs"),
    card("Set-ups", summaryTable()),
    warnings(caveats),
    DATA.differences.map(differenceCard),
    card("Match rate, with its 95% interval", rateChart()),
    chanceCards(),
    SET_UPS.map(setUpCards),
  ];
}

function functionView() {
  const values = address.values;
  const result = DATA.results.find((one) => one.run === values.run && isAddressed(one, values));
  if (!result) return notFound("This page has only the functions on which its runs disagree. See the run's own report.");
  const own = SET_UPS.find((one) => one.runs.includes(result.run));
  const links = SET_UPS.map((one) => h("span.row", dim(`${one.name}:`), resultsIn(one, result.compared_as).map(resultLink)));
  return resultView(result, `${own.name}, ${originOf(result)}`, links);
}

start({ name: "comparison", tabs: { overview: "Overview" }, views: { overview, function: functionView } });
