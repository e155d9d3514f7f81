// Tables, and the controls that filter them. What those are set to is kept in the address.
const PAGE_ROWS = 100, GROWTH = 3;

function filterBox(name, attributes, changed) {
  const oninput = (event) => {
    address.set(name, event.target.value);
    changed();
  };
  return h("input", { ...attributes, value: address.get(name), oninput });
}

function searchBox(label, changed) {
  return filterBox("q", { type: "search", placeholder: `${label} (press /)`, "aria-label": label, "aria-keyshortcuts": "/" }, changed);
}

// Says whether a text, in lower case, has what the search box asks for.
function searched() {
  const wanted = address.get("q").trim().toLowerCase();
  return (text) => text.includes(wanted);
}

// `first` is the text of the default.
function chooser(name, first, options, changed) {
  const onchange = (event) => {
    address.set(name, event.target.value);
    changed();
  };
  const option = (value, text) => h("option", { value, selected: value === address.get(name) ? "" : null }, text);
  return h("select", { "aria-label": name, onchange }, option("", first), options.map((value) => option(value, value)));
}

// In the order that the address asks for: a column's name, with a minus before it for the greatest first.
function sorted(columns, rows) {
  const order = address.get("sort"), sign = order.startsWith("-") ? -1 : 1;
  const column = columns.find((one) => one.key && one.name === order.replace(/^-/, ""));
  if (!column) return rows;
  const compare = (a, b) => (a > b) - (a < b);
  return rows.toSorted((a, b) => sign * compare(column.key(a), column.key(b)));
}

function heading(column, changed) {
  const order = { [column.name]: "ascending", [`-${column.name}`]: "descending" }[address.get("sort")];
  const arrow = { ascending: " ▲", descending: " ▼" }[order] ?? "";
  const onclick = () => {
    address.set("sort", order === "ascending" ? `-${column.name}` : column.name);
    changed();
  };
  const content = column.key ? h("button", { onclick }, column.name + arrow) : column.name;
  return h(column.isNumber ? "th.number" : "th", { "aria-sort": column.key && order }, content);
}

// A column is {name, show, key?, isNumber?}; one with a key can be sorted by. `rows` gives them anew for each `update`.
// Only the first are drawn, and as many as it takes to reach the one that `isCurrent`.
function table(columns, rows, isCurrent = () => false) {
  // A view has one table that can be sorted: its list. How much of that is shown is part of the view.
  const isList = columns.some((column) => column.key);
  const holder = h(isList ? "div.wide.list" : "div.wide");
  let limit = (isList && Number(address.get("rows"))) || PAGE_ROWS;

  function drawRow(row) {
    const cell = (column) => h(column.isNumber ? "td.number" : "td", { "data-name": column.name }, column.show(row));
    return h("tr", { "aria-current": isCurrent(row) || null }, columns.map(cell));
  }

  function resort() {
    holder.update();
    holder.querySelector("[aria-sort] button").focus();
  }

  function showMore() {
    const firstNew = limit;
    limit *= GROWTH;
    if (isList) address.set("rows", limit);
    holder.update();
    holder.querySelector("tbody").children[firstNew].querySelector("a, button")?.focus({ preventScroll: true });
  }

  holder.update = () => {
    const all = sorted(columns, rows());
    while (limit <= all.findIndex(isCurrent)) limit *= GROWTH;
    const hasNames = columns.some((column) => column.name);
    const head = hasNames && h("thead", h("tr", columns.map((column) => heading(column, resort))));
    return fill(holder,
      h("table", head, h("tbody", all.slice(0, limit).map(drawRow))),
      all.length > limit && h("p", h("button", { onclick: showMore }, `Show more of the ${count(all.length)}`)),
      all.length === 0 && h("p.dim", "Nothing to show."));
  };
  return holder.update();
}

// `unit` is what was counted: functions, or jobs where a function has several.
function totalsCards(groups, unit) {
  const share = (one) => [bar([[one.matched, "matched"]], one.functions), `${count(one.matched)} of ${count(one.functions)}`];
  const columns = [
    { name: "", show: ([name]) => name },
    { name: unit, show: ([, one]) => share(one) },
    { name: "Instr.", isNumber: true, show: ([, one]) => percent(one.matched_instructions, one.instructions) },
    { name: "CPU", isNumber: true, show: ([, one]) => duration(one.cpu_seconds) },
    { name: "Cost", isNumber: true, show: ([, one]) => money(one.cost_usd) },
  ];
  const kinds = Object.entries(groups).filter(([, group]) => Object.keys(group).length > 0);
  return h("div.columns", kinds.map(([kind, group]) => card(`Matched, by ${kind}`, table(columns, () => Object.entries(group)))));
}
