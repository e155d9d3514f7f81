// Views, their addresses, and what a page remembers: its theme, and where the reader was in each view.
const THEME_KEY = "suiko-theme";

// A view and its settings are the address, so that each can be linked to and gone back to.
const address = {
  // That of the view on show. The location changes a moment before the view does.
  shown: null,
  get view() {
    return location.hash.slice(1).split("?")[0];
  },
  get values() {
    const [, query] = location.hash.match(/\?(.*)/) ?? [];
    return Object.fromEntries(new URLSearchParams(query));
  },
  get: (name) => address.values[name] ?? "",
  to(view, values = {}) {
    const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
    return given.length ? `#${view}?${new URLSearchParams(given)}` : `#${view}`;
  },
  set(name, value) {
    history.replaceState(history.state, "", address.to(address.view, { ...address.values, [name]: value }));
    address.shown = location.hash;
  },
};

// Storage throws where cookies are blocked, and in the sandboxes that show a CI job's files. The page works without it.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function isDark() {
  const chosen = document.documentElement.dataset.theme;
  return chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

function themeButton(redraw) {
  const button = h("button.theme", isDark() ? "Light" : "Dark");
  button.onclick = async () => {
    const theme = isDark() ? "light" : "dark";
    document.documentElement.dataset.theme = theme;
    stored((storage) => storage.setItem(THEME_KEY, theme));
    // Charts and the map have taken their colours already.
    await redraw();
    document.querySelector("button.theme").focus({ preventScroll: true });
  };
  return button;
}

// In the history's entry, which Back and a reload return to. `link` is the one that the reader left by.
function rememberPlace(link = history.state?.link) {
  if (address.shown === location.hash) history.replaceState({ scrolled: scrollY, link }, "");
}

// A view that has no remembered place may mark one with `aria-current`.
function goToPlace(main, place) {
  const links = [...main.querySelectorAll("a")];
  const marked = main.querySelector("tr[aria-current] a");
  const focused = place ? links.find((link) => link.getAttribute("href") === place.link) : marked;
  scrollTo(0, place?.scrolled ?? 0);
  if (!place) marked?.scrollIntoView({ block: "center" });
  (focused ?? main).focus({ preventScroll: true });
}

// A key works the control that names it in `aria-keyshortcuts`.
function onShortcut(event) {
  // A letter chooses among a select's options.
  const isTyping = event.target.matches?.(event.key === "/" ? "input" : "input, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
}

const notFound = (text) => [h("h1", "Not found"), h("p", text)];

// `views` gives each view's content, or a promise of it, by its name; the first is the default. Each has an h1, which
// becomes the page's title. `tabs` has the names of those in the header, and `extra` goes beside them.
function start({ name, tabs, views, extra }) {
  const main = document.querySelector("main");
  let latest = 0;

  function drawHeader(view) {
    const tab = ([own, text]) => h("a", { href: `#${own}`, "aria-current": own === view ? "page" : null }, text);
    const links = h("nav.row", Object.entries(tabs).map(tab));
    fill(document.querySelector("header"), h("strong", "suiko"), dim(name), links, extra, themeButton(draw));
  }

  async function contentOf(view) {
    try {
      return await views[view]();
    } catch (error) {
      return [h("h1", "Cannot show this"), errorText(error.message)];
    }
  }

  async function draw() {
    const turn = ++latest, place = history.state;
    const view = Object.hasOwn(views, address.view) ? address.view : Object.keys(views)[0];
    drawHeader(view);
    main.setAttribute("aria-busy", true);
    const content = await contentOf(view);
    if (turn !== latest) return;
    removeCharts(main);
    fill(main, content).removeAttribute("aria-busy");
    document.title = `${main.querySelector("h1").textContent} · ${name} · suiko`;
    address.shown = location.hash;
    goToPlace(main, place);
  }

  history.scrollRestoration = "manual";
  addEventListener("hashchange", draw);
  addEventListener("keydown", onShortcut);
  addEventListener("scrollend", () => rememberPlace());
  addEventListener("click", (event) => rememberPlace(event.target.closest?.("a")?.getAttribute("href")), { capture: true });
  draw();
}

document.documentElement.dataset.theme = stored((storage) => storage.getItem(THEME_KEY)) ?? "";
