// One run: its totals and functions, and all that was tried for each.
const RUN = DATA.run;
const RESULTS = RUN.results.map((result, number) => ({ ...result, number }));
const statusOf = (result) => (result.finished || result.status === "matched" ? result.status : "unfinished");
const valuesOf = (key) => [...new Set(RESULTS.map(key).filter(Boolean))].sort();

function overview() {
  const total = DATA.total, list = table([
    { name: "Function", key: (r) => r.function, show: (r) => h("a", { href: address.to("function", { n: r.number }) }, r.function) },
    { name: "Status", key: statusOf, show: (r) => word(statusOf(r)) },
    { name: "Engine", key: (r) => r.engine ?? "", show: (r) => r.engine },
    { name: "Tier", key: (r) => ["easy", "medium", "hard"].indexOf(r.tier), show: (r) => r.tier },
    { name: "Instructions", isNumber: true, key: (r) => r.instructions, show: (r) => r.instructions },
    { name: "Distance", isNumber: true, key: (r) => r.distance ?? Infinity, show: (r) => r.distance ?? "–" },
    { name: "Candidates", isNumber: true, key: (r) => r.candidates, show: (r) => count(r.candidates) },
    { name: "CPU", isNumber: true, key: (r) => r.cpu_seconds, show: (r) => duration(r.cpu_seconds) },
    { name: "Cost", isNumber: true, key: (r) => r.cost_usd ?? Infinity, show: (r) => money(r.cost_usd) },
  ], () => {
    const [text, status, engine, tier] = ["q", "status", "engine", "tier"].map(address.get);
    return RESULTS.filter((r) => `${r.function} ${r.task}`.toLowerCase().includes(text.toLowerCase())
      && [[status, statusOf(r)], [engine, r.engine], [tier, r.tier]].every(([wanted, own]) => !wanted || wanted === own));
  });
  return [
    h("div", h("h1", `Run ${DATA.name}`), h("p.dim", DATA.setUp)),
    RUN.state !== "finished" && h("p.unmatched", `This run ${RUN.state === "running" ? "is going on, or was killed" : "was interrupted"}, so the report is partial.`),
    RUN.warnings.map((warning) => h("p.unmatched", warning)),
    tiles(
      ["Functions matched", percent(total.matched, total.functions), `${count(total.matched)} of ${count(total.functions)}`],
      ["Instructions matched", percent(total.matched_instructions, total.instructions), `${count(total.matched_instructions)} of ${count(total.instructions)}`],
      ["Time", duration(RUN.seconds), `${duration(total.cpu_seconds)} of CPU`],
      ["Cost", money(total.cost_usd), `${count(RESULTS.reduce((sum, r) => sum + r.replies.length, 0))} attempts by a model`],
    ),
    totalsCards(DATA.groups),
    h("section.card", h("div.row", h("h2", "Functions"), searchBox("Name or file", list.update),
      chooser("status", "Any status", valuesOf(statusOf), list.update),
      chooser("engine", "Any engine", valuesOf((r) => r.engine), list.update),
      chooser("tier", "Any tier", valuesOf((r) => r.tier), list.update)), list),
  ];
}

function distanceChart(result) {
  const scored = result.attempts.filter((attempt) => attempt.distance != null);
  // The line ends at the result's distance: C that may mean something else is only a stepping stone.
  let best = null;
  const line = { x: scored.map((a) => a.seconds), y: scored.map((a) => (best = a.doubt ? best : Math.min(best ?? Infinity, a.distance))), mode: "lines", line: { shape: "hv", color: colour("dim") }, name: "best", hoverinfo: "skip" };
  const points = Object.entries(Object.groupBy(scored, (attempt) => attempt.stage))
    .map(([stage, own]) => ({ x: own.map((a) => a.seconds), y: own.map((a) => a.distance), mode: "markers", marker: { size: 9 }, name: label(stage) }));
  const y = { rangemode: "tozero", title: { text: "rows that differ" }, tickformat: "d", dtick: Math.ceil((Math.max(...scored.map((a) => a.distance)) + 1) / 5) };
  return chart("Distance over time", [...points, line], { x: { title: { text: "seconds" }, rangemode: "tozero" }, y });
}

function timeline(result) {
  const spans = [
    ...result.stages.filter((s) => s.outcome !== "skipped").map((s) => [s.stage + (s.in_background ? ", behind" : ""), s, s.outcome]),
    ...result.replies.map((reply) => ["model", reply, reply.verdict || reply.outcome]),
  ];
  const bars = {
    type: "bar", orientation: "h", y: spans.map(([name]) => label(name)), base: spans.map(([, one]) => one.started),
    x: spans.map(([, one]) => Math.max(one.seconds, result.seconds / 200)), hovertext: spans.map(([, one, outcome]) => label(`${outcome}, ${duration(one.seconds)}`)), hoverinfo: "text",
    marker: { color: spans.map(([, , outcome]) => colour(outcome === "matched" ? "good" : "link")), line: { color: colour("card"), width: 1 } },
  };
  return chart("Timeline of stages", [bars], { x: { title: { text: "seconds" } }, y: { autorange: "reversed" }, bargap: 0.45 });
}

// What is inside is only drawn once it is opened.
function folded(summary, content) {
  const ontoggle = () => { if (details.childElementCount === 1) details.append(h("div", content())); };
  const details = h("details", { ontoggle }, h("summary", summary));
  return details;
}

const passage = (title, text, kind = "pre.prose") => text && [h("p.dim", title), h("div.scroll", { tabindex: 0 }, h(kind, text))];

function replyItem(reply, number) {
  const facts = [reply.verdict || reply.outcome, reply.distance && `distance ${reply.distance}`, reply.was_hurried && "hurried", reply.was_cached ? "from the cache" : money(reply.cost_usd)];
  const speed = reply.first_token_seconds == null ? "" : `; first token after ${reply.first_token_seconds} s; ${reply.tokens_per_second ?? "?"} tokens a second`;
  return folded(`${number + 1}. ${reply.model}: ${facts.filter(Boolean).join(", ")}`, () => [
    h("p.dim", `${count(reply.input_tokens)} tokens in, ${count(reply.output_tokens)} out${speed}`),
    reply.error && h("p.error", reply.error),
    passage("It was told", reply.message),
    reply.tool_calls.map((call) => folded(`It called ${call.name}`, () => [
      Object.entries(call.arguments).map(([name, value]) => passage(name, String(value), "pre")), passage("The result", call.result),
    ])),
    passage("It answered", reply.text),
  ]);
}

function attemptItem(attempt, number) {
  const outcome = attempt.matched ? "matches" : attempt.distance == null ? "not accepted" : `distance ${attempt.distance}${attempt.doubt ? " (in doubt)" : ""}`;
  return folded(`${number + 1}. ${attempt.stage}: ${outcome}, at ${duration(attempt.seconds)}`, () => [
    Boolean(attempt.doubt) && h("p.dim", `Not handed over. ${attempt.doubt}`),
    attempt.edits.length > 0 && h("p.dim", `By: ${attempt.edits.join(", ")}`),
    [...attempt.problems, ...attempt.notes].map((text) => h("pre.prose.error", text)),
    h("div.scroll", { tabindex: 0 }, h("pre", attempt.source)),
  ]);
}

function functionView() {
  const result = RESULTS[Number(address.get("n"))];
  if (!result) return h("p", "This run has no such function.");
  const step = (by, text) => RESULTS[result.number + by] && h("a", { href: address.to("function", { n: result.number + by }) }, text);
  const facts = [result.engine && `by ${result.engine}`, result.by_llm && "with an LLM's help", `${result.instructions} instructions`, `${count(result.candidates)} candidates`, `${duration(result.cpu_seconds)} of CPU`, result.task];
  const behaviour = result.behaviour && `Behaviour: ${result.behaviour.status}, over ${percent(result.behaviour.coverage)} of the target. ${result.behaviour.reason}`;
  const remarks = [behaviour, ...result.notes, ...result.stages.filter((s) => s.detail).map((s) => `${s.stage}: ${s.detail}`)];
  return [
    h("div", h("div.row", h("h1", result.function), word(statusOf(result)), step(-1, "← Previous"), step(1, "Next →")), h("p.dim", facts.filter(Boolean).join(" · "))),
    result.error && h("pre.prose.error", result.error),
    remarks.filter(Boolean).map((text) => h("pre.prose.dim", text)),
    result.source != null && h("div.columns", codeCard("Best C", result.source), diffCard(result)),
    result.attempts.some((attempt) => attempt.distance != null) && h("div.columns", card("Distance over time", distanceChart(result)), card("Timeline", timeline(result))),
    result.replies.length > 0 && card("Conversation", folded("System prompt", () => h("pre.prose", result.system_prompt)), result.replies.map(replyItem)),
    result.attempts.length > 0 && card("Candidates that the judge ruled on", result.attempts.map(attemptItem)),
  ];
}

start("run report", { overview: "Overview" }, { overview, function: functionView });
