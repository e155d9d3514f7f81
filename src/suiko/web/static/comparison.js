// Several runs, grouped by their set-ups.
const SET_UPS = DATA.set_ups.map((one, number) => ({ ...one, letter: String.fromCharCode(65 + (number % 26)) + "'".repeat(number / 26) }));
const letterOf = (name) => SET_UPS.find((one) => one.label === name).letter;
const names = (title, list) => list.length > 0 && h("details", h("summary", `${title}: ${list.length}`), h("pre.prose", list.join("  ")));
const orDash = (value, show) => (value == null ? "–" : show(value));

function difference(one) {
  const [first, second] = [one.first, one.second].map(letterOf);
  const ahead = one.second_better.length > one.first_better.length ? second : first;
  const verdict = !one.functions ? "They have no function in common." : one.is_more_than_noise ? `${ahead} is better, by more than noise.` : "The difference could be noise.";
  return card(`${first} against ${second}`, h(one.is_more_than_noise ? "p.matched" : "p", verdict),
    h("p.dim", `${(100 * one.rate_change).toFixed(1)} points for ${second} over ${one.functions} functions; p = ${one.p_value.toPrecision(2)} by the sign test.`),
    names(`${first} did better on`, one.first_better), names(`${second} did better on`, one.second_better));
}

function rateChart() {
  const error_x = { array: SET_UPS.map((one) => one.interval[1] - one.rate), arrayminus: SET_UPS.map((one) => one.rate - one.interval[0]) };
  const points = { x: SET_UPS.map((one) => one.rate), y: SET_UPS.map((one) => one.letter), error_x, mode: "markers", marker: { size: 11 } };
  return chart("Match rates", [points], { x: { range: [0, 1.02], tickformat: ".0%" }, y: { type: "category", autorange: "reversed" }, height: 70 + 45 * SET_UPS.length });
}

function chanceCard(title, key) {
  const lines = SET_UPS.filter((one) => one.chances.length).map((one) => ({ name: one.letter, x: one.chances.map((c) => c.number), y: one.chances.map((c) => c[key]) }));
  return lines.length > 0 && card(title, chart(title, lines, { showlegend: true, x: { title: { text: "N" }, tickformat: "d", dtick: 1 }, y: { range: [0, 1.05], tickformat: ".0%" } }));
}

function overview() {
  const summary = table([
    { name: "Set-up", show: (one) => `${one.letter}: ${one.label}` },
    { name: "Runs", isNumber: true, show: (one) => one.runs.length },
    { name: "Functions", isNumber: true, show: (one) => one.functions },
    { name: "Matched", isNumber: true, show: (one) => `${percent(one.rate)} (${one.interval.map((end) => percent(end)).join(" to ")})` },
    { name: "Instr.", isNumber: true, show: (one) => percent(one.total.matched_instructions, one.total.instructions) },
    { name: "CPU a match", isNumber: true, show: (one) => orDash(one.cpu_seconds_per_match, duration) },
    { name: "Cost a match", isNumber: true, show: (one) => (one.total.matched ? money(one.cost_per_match) : "–") },
  ], () => SET_UPS);
  const modelFacts = (one) => `${one.attempts} attempts by a model; time-outs: ${Object.entries(one.time_outs).map(([kind, n]) => `${n} ${kind}`).join(", ")}; `
    + `${one.repeats} repeats; ${orDash(one.tokens_per_second, Math.round)} tokens a second.`;
  const chances = [chanceCard("Chance of a match at attempt N", "at_it"), chanceCard("Matched by attempt N", "by_then"), chanceCard("Chance of a match after N failures", "after_failing")];
  return [
    h("h1", "Comparison of runs"),
    card("Set-ups", summary),
    h("div.columns", card("Match rate, with its 95% interval", rateChart()), DATA.differences.map(difference)),
    chances[0] && h("div.columns", chances),
    SET_UPS.map((one) => [
      card(`${one.letter}: ${one.label}`, h("p.dim", one.runs.join(", ")), one.attempts > 0 && h("p", modelFacts(one)),
        names("Always matched", one.always), names("Flipped", one.flipped), names("Never matched", one.never)),
      totalsCards(one.groups),
    ]),
  ];
}

start("comparison", {}, { overview });
