// One function: its code, the best that runs have made of it, what it is tied to, and its prompt.

// The server reads the project again when a file has changed, and then this page has to as well.
async function detailsOf(key) {
  const details = await ask("function", { key });
  if (details.version !== PROJECT.version) await loadProject();
  return details;
}

function resultLine(result, status, origin) {
  const facts = [
    result.distance > 0 && `distance ${result.distance}`,
    result.engine && `by ${result.engine}`,
    counted(result.candidates, "candidate"),
    `${duration(result.cpu_seconds)} of CPU`,
  ];
  return [dim(`${origin}: `), statusWord(status), dim(`, ${listed(facts, ", ")}`)];
}

function runLine({ is_going: isGoing, result, error }) {
  if (result) return resultLine(result, isGoing ? "running" : result.status, "This run");
  if (error) return null;
  return isGoing ? dim("Starting…") : [dim("This run: "), statusWord("not started")];
}

// The button that runs a function or stops it, and all that changes with its runs.
function runPanel(one, firstBest, onEnd) {
  const button = h("button"), line = h("p", { role: "status" }), failure = h("div"), earlier = h("p"), workbench = new Workbench();
  let best = firstBest, wasGoing = false;

  function drawButton(isOwn) {
    if (!currentRun.isGoing) button.textContent = "Run without an LLM";
    else if (currentRun.state.is_stopping) button.textContent = "Stopping…";
    else button.textContent = isOwn ? "Stop" : `Stop the run of ${BY_KEY.get(currentRun.state.key)?.name}`;
  }

  function draw() {
    const own = currentRun.state?.key === one.key ? currentRun.state : null;
    const isNearer = (own?.result?.distance ?? Infinity) < (best?.distance ?? Infinity);
    const error = own?.error ?? own?.result?.error;
    drawButton(Boolean(own));
    fill(line, own && runLine(own));
    fill(failure, error && errorText(error));
    fill(earlier, best && resultLine(best, best.status, `Best of all runs, in ${best.run}`));
    workbench.show(isNearer ? own.result : best);
    wasGoing = currentRun.isGoing;
  }

  button.onclick = () => (currentRun.isGoing ? currentRun.stop() : currentRun.start(one));
  currentRun.onChange = async () => {
    if (!button.isConnected) return;
    if (wasGoing && !currentRun.isGoing) {
      // If the server has gone, the run's own error says so.
      best = await detailsOf(one.key).then((details) => details.best, () => best);
      onEnd();
    }
    draw();
  };
  draw();
  return { button, lines: [line, failure, earlier], workbench: workbench.element };
}

function relatedCard(title, keys, noteOf = (one) => `${count(one.size)} instr.`) {
  const functions = keys.map((key) => BY_KEY.get(key)).filter(Boolean);
  const columns = [
    { name: "", show: functionLink },
    { name: "", show: (one) => statusWord(one.status) },
    { name: "", isNumber: true, show: noteOf },
  ];
  return card(`${title} (${count(functions.length)})`, functions.length > 0 && h("div.scroll", table(columns, () => functions)));
}

// Functions that take its address, and data that holds it, each with the functions that use that data.
function pointersCard({ address_takers: takers, holders }) {
  const links = (keys) => keys.map((key) => BY_KEY.get(key)).filter(Boolean).map(functionLink);
  const takerRow = (link) => [link, dim(" takes its address")];
  const holderRow = ({ name, file, users }) => [
    h("code", name), dim(` in ${file} holds it`), users.length > 0 && h("div.row", dim("used by"), links(users)),
  ];
  const rows = [...links(takers).map(takerRow), ...holders.map(holderRow)];
  const list = () => h("div.scroll.hits", table([{ name: "", show: (row) => row }], () => rows));
  return rows.length > 0 && card(`Referred to by (${count(rows.length)})`, list());
}

function relationsOf(details) {
  const likenesses = new Map(details.neighbours);
  return h("div.columns",
    relatedCard("Callers", details.callers),
    pointersCard(details),
    relatedCard("Callees", details.callees),
    relatedCard("Nearest in C", [...likenesses.keys()], (one) => `${percent(likenesses.get(one.key))} alike`));
}

async function functionView() {
  const key = address.get("key"), details = await detailsOf(key), one = BY_KEY.get(key);
  const status = h("span", statusWord(one.status));
  const panel = runPanel(one, details.best, () => fill(status, statusWord((BY_KEY.get(key) ?? one).status)));
  const facts = [
    counted(one.size, "instruction"),
    `${one.tier}, with a ${percent(one.chance)} chance`,
    details.address != null && `0x${details.address.toString(16).toUpperCase()}`,
  ];
  return [
    h("div",
      h("div.row", h("h1", one.name), status, panel.button, h("a", { href: address.to("prompt", { key }) }, "Build a prompt")),
      h("p.dim", fileLink(one.file), ` · ${listed(facts)}`),
      panel.lines),
    panel.workbench,
    h("div.columns",
      codeCard("Assembly", h("pre", details.assembly)),
      details.source && codeCard("The project's C", h("pre", details.source)),
      details.draft && codeCard("The project's draft", h("pre", details.draft))),
    relationsOf(details),
  ];
}

async function promptView() {
  const key = address.get("key"), { text, name } = await ask("prompt", { key });
  const said = h("span", { role: "status" });
  async function save() {
    try {
      const { folder } = await ask("prompt", { key }, "POST");
      fill(said, h("span.good", `Saved in ${folder}`));
    } catch (error) {
      fill(said, h("span.bad", error.message));
    }
  }
  return [
    h("div.row", h("h1", "Prompt for ", functionLink({ key, name })), h("button", { onclick: save }, "Save as a task"), said),
    codeCard("prompt.md", h("pre.prose", text)),
  ];
}
