// All that a run tried for one function. The report and the comparison show it.
const DISTANCE_TICKS = 5, THINNEST_SPAN = 1 / 200;

// A result is addressed by what it is, since its position changes when its run is resumed.
function identityOf(result) {
  return { name: result.function, in: result.object ?? result.task, repeat: result.round ? result.round + 1 : null };
}

// Someone who types an address need give only the name.
function isAddressed(result, values) {
  const isInPlace = !values.in || values.in === identityOf(result).in;
  return result.function === values.name && isInPlace && result.round + 1 === Number(values.repeat ?? 1);
}

function distanceChart(result) {
  const scored = result.attempts.filter((attempt) => attempt.distance != null);
  // The line ends at the result's distance: C that may mean something else is only a stepping stone.
  let best = null;
  const bests = scored.map((attempt) => {
    if (!attempt.doubt) best = Math.min(best ?? Infinity, attempt.distance);
    return best;
  });
  const times = (attempts) => attempts.map((attempt) => attempt.seconds);
  const line = { x: times(scored), y: bests, mode: "lines", line: { shape: "hv", color: colour("dim") }, name: "best", hoverinfo: "skip" };
  const points = [...Map.groupBy(scored, (attempt) => attempt.stage)].map(([stage, own]) => (
    { x: times(own), y: own.map((attempt) => attempt.distance), mode: "markers", marker: { size: 9 }, name: label(stage) }));
  const worst = Math.max(...scored.map((attempt) => attempt.distance));
  return chart("Distance over time", [...points, line], {
    x: { title: { text: "seconds" }, rangemode: "tozero" },
    y: { title: { text: "rows that differ" }, rangemode: "tozero", tickformat: "d", dtick: Math.ceil((worst + 1) / DISTANCE_TICKS) },
  });
}

function timeline(result) {
  const stages = result.stages.filter((report) => report.outcome !== "skipped");
  const spans = [
    ...stages.map((report) => ({ ...report, name: report.in_background ? `${report.stage}, behind` : report.stage })),
    ...result.replies.map((reply) => ({ ...reply, name: "model", outcome: reply.verdict || reply.outcome })),
  ];
  const bars = {
    type: "bar",
    orientation: "h",
    y: spans.map((span) => label(span.name)),
    base: spans.map((span) => span.started),
    x: spans.map((span) => Math.max(span.seconds, result.seconds * THINNEST_SPAN)),
    hovertext: spans.map((span) => label(`${span.outcome}, ${duration(span.seconds)}`)),
    hoverinfo: "text",
    marker: { color: spans.map((span) => colour(span.outcome === "matched" ? "good" : "link")), line: { color: colour("card"), width: 1 } },
  };
  return chart("Timeline of stages", [bars], { x: { title: { text: "seconds" } }, y: { autorange: "reversed" }, bargap: 0.45 });
}

const passage = (title, text, kind = "pre.prose") => text && [h("p.dim", title), scrollBox(h(kind, text))];

function toolCallItem(call) {
  const argument = ([name, value]) => passage(name, typeof value === "string" ? value : JSON.stringify(value, null, 2), "pre");
  return folded(`It called ${call.name}`, () => [Object.entries(call.arguments).map(argument), passage("The result", call.result)]);
}

function replyItem(reply, number) {
  const facts = [
    reply.verdict || reply.outcome,
    reply.distance && `distance ${reply.distance}`,
    reply.was_hurried && "hurried",
    reply.was_cached ? "from the cache" : money(reply.cost_usd),
  ];
  const figures = [
    `${counted(reply.input_tokens, "token")} in, ${count(reply.output_tokens)} out`,
    reply.first_token_seconds != null && `first token after ${reply.first_token_seconds} s`,
    reply.tokens_per_second != null && `${counted(reply.tokens_per_second, "token")} a second`,
  ];
  return folded(`${number + 1}. ${reply.model}: ${listed(facts, ", ")}`, () => [
    h("p.dim", listed(figures, "; ")),
    reply.error && h("p.bad", reply.error),
    passage("It was told", reply.message),
    reply.tool_calls.map(toolCallItem),
    passage("It answered", reply.text),
  ]);
}

function attemptOutcome(attempt) {
  if (attempt.matched) return "matched";
  if (attempt.distance == null) return "not accepted";
  return `distance ${attempt.distance}${attempt.doubt ? " (in doubt)" : ""}`;
}

function attemptItem(attempt, number) {
  return folded(`${number + 1}. ${attempt.stage}: ${attemptOutcome(attempt)}, at ${duration(attempt.seconds)}`, () => [
    Boolean(attempt.doubt) && h("p.dim", `Not handed over. ${attempt.doubt}`),
    attempt.edits.length > 0 && h("p.dim", `By: ${attempt.edits.join(", ")}`),
    [...attempt.problems, ...attempt.notes].map((text) => h("pre.prose.bad", text)),
    scrollBox(h("pre", attempt.source)),
  ]);
}

function remarksOn(result) {
  const { behaviour } = result;
  return [
    behaviour && `Behaviour: ${behaviour.status.replace("-", " ")}, on ${percent(behaviour.coverage)} of the target. ${behaviour.reason}`,
    ...result.notes,
    ...result.stages.filter((report) => report.detail).map((report) => `${report.stage}: ${report.detail}`),
  ].filter(Boolean);
}

// `origin` says which run or repeat it is, and `links` lead on from it.
function resultView(result, origin, links) {
  const facts = [
    origin,
    result.engine && `by ${result.engine}`,
    result.by_llm && "with an LLM's help",
    counted(result.instructions, "instruction"),
    counted(result.candidates, "candidate"),
    `${duration(result.cpu_seconds)} of CPU`,
    result.task,
  ];
  const hasDistances = result.attempts.some((attempt) => attempt.distance != null);
  const systemPrompt = folded("System prompt", () => h("pre.prose", result.system_prompt));
  return [
    h("div", h("div.row", h("h1", result.function), statusWord(result.status), h("nav.row.end", links)), h("p.dim", listed(facts))),
    result.error && errorText(result.error),
    new Workbench().show(result),
    remarksOn(result).map((text) => h("pre.prose.dim", text)),
    hasDistances && h("div.columns", card("Distance over time", distanceChart(result)), card("Timeline", timeline(result))),
    result.replies.length > 0 && card("Conversation", systemPrompt, result.replies.map(replyItem)),
    result.attempts.length > 0 && card("Candidates that the judge ruled on", result.attempts.map(attemptItem)),
  ];
}
