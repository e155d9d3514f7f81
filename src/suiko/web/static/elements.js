// The pieces that pages are made of. Strings become text nodes here, and nowhere are they read as markup.
const DATA = JSON.parse(document.getElementById("data").textContent);
const MOST_OPEN_WARNINGS = 3;

// h("a.dim", { href }, "text", child): the attributes are optional.
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element[name] = value;
      else if (value != null) element.setAttribute(name, value);
    }
  }
  return fill(element, children);
}

// Children may be nested in arrays, and may be null, false or empty for "nothing".
function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false && child !== "") fragment.append(child);
  }
  element.replaceChildren(fragment);
  return element;
}

const dim = (text) => h("span.dim", text);
const statusWord = (status) => h(`span.status.${STATUS_COLOURS[status]}`, status);
const tierWord = (tier) => tier && h("span", { class: TIER_COLOURS[tier] }, tier);
const card = (title, ...children) => h("section.card", h("div.row", h("h2", title)), children);
const scrollBox = (...children) => h("div.scroll", { tabindex: 0 }, children);
const errorText = (text) => h("pre.prose.bad", { role: "alert" }, text);
const keyHint = (key) => h("kbd", { "aria-hidden": true }, key);

// Each is a name, a figure and a note.
function tiles(...all) {
  const tile = ([name, figure, note]) => h("div.card", dim(name), h("b", figure), dim(note));
  return h("div.tiles", all.filter(Boolean).map(tile));
}

// Each part is an amount, and the status whose colour it has.
function bar(parts, whole) {
  const piece = ([amount, status]) => h("span", { class: STATUS_COLOURS[status], style: `width: ${(100 * amount) / (whole || 1)}%` });
  return h("span.bar", parts.map(piece));
}

// What is inside is only drawn once it is opened.
function folded(summary, content) {
  const details = h("details", h("summary", summary));
  details.ontoggle = () => {
    if (details.childElementCount === 1) details.append(h("div", content()));
  };
  return details;
}

function warnings(texts) {
  const paragraphs = texts.map((text) => h("p", text));
  const rest = paragraphs.slice(MOST_OPEN_WARNINGS);
  return texts.length > 0 && h("div.warning", { role: "note" },
    paragraphs.slice(0, MOST_OPEN_WARNINGS),
    rest.length > 0 && folded(counted(rest.length, "more warning"), () => rest));
}

function copyButton(code) {
  const button = h("button", "Copy");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // Browsers lend the clipboard only to pages from a file, from loopback or over HTTPS.
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
  };
  return button;
}

function codeCard(title, code) {
  return h("section.card", h("div.row", h("h2", title), copyButton(code)), scrollBox(code));
}

// The present value of one of the style sheet's colours, for what is drawn outside its reach.
function colour(name) {
  const probe = document.body.appendChild(h("span"));
  probe.style.color = `var(--${name})`;
  const found = getComputedStyle(probe).color;
  probe.remove();
  return found;
}
