// A function's diff and findings, beside its best C. Every page shows them through this.
const ROWS_AROUND = 2, SHORTEST_FOLD = 3, LINES_NAMED = 6, DIFF_COLUMNS = 4;
const LABEL = /^\.L[0-9a-f]+: /;

// A result has an explanation only once its job has ended in a miss.
function readRows({ diff, explanation }) {
  const rows = diff.map((text, number) => {
    const [kind, target, candidate] = text.split("\t");
    return { number, kind, target, candidate, line: explanation?.lines[number] };
  });
  for (const marks of explanation?.marks ?? []) rows[marks.row].marks = marks;
  for (const [position, finding] of (explanation?.findings ?? []).entries()) {
    for (const number of finding.rows) rows[number].finding = position + 1;
  }
  return rows;
}

// Splits rows into runs, by whether `sortOf` gives the same for them.
function runsOf(rows, sortOf) {
  const runs = [];
  for (const row of rows) {
    const sort = sortOf(row);
    if (runs.at(-1)?.sort !== sort) runs.push({ sort, rows: [] });
    runs.at(-1).rows.push(row);
  }
  return runs;
}

// One side of a row. Its spans count characters, from after its label.
function markedSide(text, spans = []) {
  const [name = ""] = text.match(LABEL) ?? [], characters = [...text.slice(name.length)];
  const part = (from, to) => characters.slice(from, to).join("");
  const pieces = [name && dim(name)];
  let done = 0;
  for (const [from, to] of spans) {
    pieces.push(part(done, from), part(from, to) && h("mark", part(from, to)));
    done = to;
  }
  return [pieces, part(done)];
}

// A finding's text has its code between backticks.
const withCode = (text) => text.split("`").map((piece, position) => (position % 2 ? h("code", piece) : piece));

function placeOf({ lines, rows }) {
  const numbers = [...lines.slice(0, LINES_NAMED), lines.length > LINES_NAMED && "…"];
  const where = lines.length > 0 && `${lines.length === 1 ? "line" : "lines"} ${listed(numbers, ", ")}`;
  return listed([where, counted(rows.length, "row")], "; ");
}

function diffTitle(differing, all, findings) {
  if (!differing) return "No row differs";
  const rows = `${count(differing)} of ${counted(all, "row")} ${differing === 1 ? "differs" : "differ"}`;
  return listed([rows, findings && counted(findings, "finding")], ": ");
}

// Brings an element a third of the way down its own box. The page stays where it is.
function scrollBoxTo(element) {
  const box = element.closest(".scroll");
  box.scrollTop += element.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
}

// C with numbers at its lines.
class SourceView {
  constructor() {
    this.lines = [];
    this.code = h("pre.numbered");
    this.element = codeCard("Best C", this.code);
  }

  show(source, blamed) {
    this.lines = source.split(/(?<=\n)/);
    fill(this.code, this.lines.map((text, position) => h(blamed.has(position + 1) ? "span.differs" : "span", text)));
  }

  scrollToLine(line) {
    const element = this.code.children[line - 1];
    if (element) scrollBoxTo(element);
  }

  choose(lines) {
    [...this.code.children].forEach((element, position) => element.classList.toggle("chosen", lines.includes(position + 1)));
    this.scrollToLine(lines[0]);
  }

  // Structs and prototypes come first, and can fill the box.
  openAt(line) {
    const watcher = new ResizeObserver(() => {
      if (!this.code.offsetHeight) return;
      watcher.disconnect();
      if (!this.code.parentElement.scrollTop) this.scrollToLine(line);
    });
    watcher.observe(this.code);
  }
}

class Workbench {
  constructor() {
    this.rows = [];
    // By their numbers: the equal rows that the reader has asked for, and the row that was last gone to.
    this.unfolded = new Set();
    this.current = -1;
    this.title = h("h2");
    this.findings = h("div.scroll.findings");
    this.body = h("tbody");
    this.source = new SourceView();
    this.controls = h("span.row",
      h("button", { "aria-keyshortcuts": "n", "aria-label": "Next difference", onclick: () => this.step(1) }, "Next", keyHint("n")),
      h("button", { "aria-keyshortcuts": "p", "aria-label": "Previous difference", onclick: () => this.step(-1) }, "Previous", keyHint("p")),
      h("button", { onclick: () => this.unfold(this.rows) }, "Unfold all"));
    const head = h("thead", h("tr", h("th", "Target"), h("th.line", "Line"), h("th", "Candidate"), h("th.kind", "Differs in")));
    this.table = h("table.diff", head, this.body);
    const diff = h("section.card", h("div.row", this.title, this.controls), this.findings, scrollBox(this.table));
    this.element = h("div.workbench", diff, this.source.element);
  }

  // It may be shown a newer result at any time. Its boxes stay, and so keep their scrolling.
  show(result) {
    this.element.hidden = result?.source == null;
    const shown = JSON.stringify([result?.source, result?.explanation]), isFirst = !this.shown;
    if (this.element.hidden || shown === this.shown) return this.element;
    this.shown = shown;
    this.rows = readRows(result);
    const differing = this.rows.filter((row) => row.kind).length, findings = result.explanation?.findings ?? [];
    this.title.textContent = diffTitle(differing, this.rows.length, findings.length);
    this.controls.hidden = !differing;
    this.table.classList.toggle("has-lines", this.rows.some((row) => row.line));
    fill(this.findings, findings.length > 0 && h("ol", { "aria-label": "Findings" }, findings.map((one) => this.drawFinding(one))));
    const blamed = findings.flatMap((finding) => finding.lines);
    this.source.show(result.source, new Set(blamed));
    if (isFirst) this.source.openAt(blamed[0] ?? 1 + this.source.lines.findIndex((text) => text.includes(`${result.function}(`)));
    this.draw();
    return this.element;
  }

  drawFinding(finding) {
    const onclick = () => {
      // Pressing it again goes on to its next row.
      const next = (finding.rows.indexOf(this.current) + 1) % finding.rows.length;
      this.goTo(this.rows[finding.rows[next]]);
      this.choose(finding.rows, finding.lines);
    };
    return h("li", h("button", { onclick }, h("strong", `${finding.cause}: `), withCode(finding.text), dim(` (${placeOf(finding)})`)));
  }

  isWanted(row) {
    const around = this.rows.slice(Math.max(0, row.number - ROWS_AROUND), row.number + ROWS_AROUND + 1);
    return this.unfolded.has(row.number) || around.some((other) => other.kind);
  }

  draw() {
    const hasDifference = this.rows.some((row) => row.kind);
    const runs = runsOf(this.rows, (row) => !hasDifference || this.isWanted(row));
    // A line's C is quoted once between two folds, since a compiler may go back and forth between lines.
    const quoted = new Set();
    fill(this.body, runs.map(({ sort: isWanted, rows }) => {
      if (isWanted || rows.length < SHORTEST_FOLD) return rows.map((row) => [this.drawQuote(row, quoted), this.drawRow(row)]);
      quoted.clear();
      return this.drawFold(rows);
    }));
  }

  drawQuote({ line }, quoted) {
    if (!line || quoted.has(line)) return null;
    quoted.add(line);
    return h("tr.quote", h("td"), h("td.line", line), h("td", { colspan: 2 }, this.source.lines[line - 1]?.trim()));
  }

  drawRow(row) {
    const attributes = { "data-row": row.number, tabindex: -1, onclick: () => this.choose([row.number], [row.line]) };
    return h(row.kind ? "tr.differs" : "tr", attributes,
      h("td", markedSide(row.target, row.marks?.target)),
      h("td.line", row.line || null),
      h("td", markedSide(row.candidate, row.marks?.candidate)),
      h("td.kind", row.finding && h("b", `${row.finding} `), row.kind));
  }

  drawFold(rows) {
    const onclick = () => {
      this.unfold(rows);
      this.elementOf(rows[0].number).focus({ preventScroll: true });
    };
    return h("tr.fold", h("td", { colspan: DIFF_COLUMNS }, h("button", { onclick }, `⋯ ${counted(rows.length, "equal row")}`)));
  }

  unfold(rows) {
    rows.forEach((row) => this.unfolded.add(row.number));
    this.draw();
  }

  elementOf(number) {
    return this.body.querySelector(`[data-row="${number}"]`);
  }

  // Sets some rows off from the others, and their lines in the C.
  choose(numbers, lines) {
    const chosen = new Set(numbers.map(String));
    for (const element of this.body.children) element.classList.toggle("chosen", chosen.has(element.dataset.row));
    this.source.choose(lines);
  }

  goTo(row) {
    if (!this.elementOf(row.number)) this.unfold([row]);
    const element = this.elementOf(row.number);
    this.current = row.number;
    scrollBoxTo(element);
    element.scrollIntoView({ block: "nearest" });
  }

  // To the next or previous run of differing rows, and round again from the end.
  step(direction) {
    const runs = runsOf(this.rows, (row) => Boolean(row.kind)).filter((run) => run.sort).map((run) => run.rows);
    if (direction < 0) runs.reverse();
    const rows = runs.find(([first]) => direction * (first.number - this.current) > 0) ?? runs[0];
    if (!rows) return;
    this.goTo(rows[0]);
    this.elementOf(rows[0].number).focus({ preventScroll: true });
    this.choose(rows.map((row) => row.number), rows.map((row) => row.line).filter(Boolean));
  }
}
