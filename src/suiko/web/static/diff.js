// A function's best C beside its diff. Every page shows them through this.
const ROWS_AROUND = 3, SHORTEST_FOLD = 4;

function readRows(result) {
  return result.diff.map((text, number) => {
    const [kind, target, candidate] = text.split("\t");
    return { number, kind, target, candidate };
  });
}

// Splits rows into runs, by whether `sortOf` gives the same for them.
function runsOf(rows, sortOf) {
  const runs = [];
  for (const row of rows) {
    if (runs.at(-1)?.sort !== sortOf(row)) runs.push({ sort: sortOf(row), rows: [] });
    runs.at(-1).rows.push(row);
  }
  return runs;
}

class Workbench {
  constructor() {
    this.rows = [];
    // The numbers of the equal rows that the reader has asked for, and of the row that was last jumped to.
    this.unfolded = new Set();
    this.current = -1;
    this.title = h("h2");
    this.body = h("tbody");
    this.code = h("pre");
    this.controls = h("span.row",
      h("button", { "aria-keyshortcuts": "n", onclick: () => this.step(1) }, "Next difference", keyHint("n")),
      h("button", { "aria-keyshortcuts": "p", "aria-label": "Previous difference", onclick: () => this.step(-1) }, "Previous", keyHint("p")),
      h("button", { onclick: () => this.unfold(this.rows) }, "Unfold all"));
    const head = h("thead", h("tr", h("th", "Target"), h("th", "Candidate"), h("th.kind", "Differs in")));
    const diff = h("section.card", h("div.row", this.title, this.controls), scrollBox(h("table.diff", head, this.body)));
    this.element = h("div.workbench", diff, codeCard("Best C", this.code));
  }

  // It may be shown a newer result at any time. Its boxes stay, and so keep their scrolling.
  show(result) {
    this.element.hidden = result?.source == null;
    if (this.element.hidden || result.source === this.source) return this.element;
    this.source = result.source;
    this.rows = readRows(result);
    const differing = this.rows.filter((row) => row.kind).length;
    this.title.textContent = differing ? `Diff: ${count(differing)} of ${counted(this.rows.length, "row")} differ${differing === 1 ? "s" : ""}` : "Diff: no row differs";
    this.controls.hidden = !differing;
    fill(this.code, result.source);
    this.draw();
    return this.element;
  }

  isWanted(row) {
    const around = this.rows.slice(Math.max(0, row.number - ROWS_AROUND), row.number + ROWS_AROUND + 1);
    return this.unfolded.has(row.number) || around.some((other) => other.kind);
  }

  draw() {
    const hasDifference = this.rows.some((row) => row.kind);
    const runs = runsOf(this.rows, (row) => !hasDifference || this.isWanted(row));
    const isFolded = (run) => !run.sort && run.rows.length >= SHORTEST_FOLD;
    fill(this.body, runs.map((run) => (isFolded(run) ? this.drawFold(run.rows) : run.rows.map((row) => this.drawRow(row)))));
  }

  drawRow(row) {
    const cells = [h("td", row.target), h("td", row.candidate), h("td.kind", row.kind)];
    return h(row.kind ? "tr.differs" : "tr", { "data-row": row.number, tabindex: -1 }, cells);
  }

  drawFold(rows) {
    const onclick = () => {
      this.unfold(rows);
      this.elementOf(rows[0]).focus({ preventScroll: true });
    };
    return h("tr.fold", h("td", { colspan: 3 }, h("button", { onclick }, `⋯ ${counted(rows.length, "equal row")}`)));
  }

  unfold(rows) {
    rows.forEach((row) => this.unfolded.add(row.number));
    this.draw();
  }

  elementOf(row) {
    return this.body.querySelector(`[data-row="${row.number}"]`);
  }

  goTo(row) {
    this.current = row.number;
    this.elementOf(row).scrollIntoView({ block: "center" });
    this.elementOf(row).focus({ preventScroll: true });
  }

  // To the next or previous run of differing rows, and round again from the end.
  step(direction) {
    const starts = runsOf(this.rows, (row) => Boolean(row.kind)).filter((run) => run.sort).map((run) => run.rows[0]);
    if (direction < 0) starts.reverse();
    const next = starts.find((row) => direction * (row.number - this.current) > 0) ?? starts[0];
    if (next) this.goTo(next);
  }
}
