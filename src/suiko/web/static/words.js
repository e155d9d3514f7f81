// Figures and statuses as words. `runs/figures/wording.py` does the same for the terminal.
const TIERS = ["easy", "medium", "hard"];

// Every status that any page shows, and its colour. Each has one meaning, and no other word.
const STATUS_COLOURS = {
  "in C": "done",
  "matched": "good",
  "no difference": "link",
  "reused": "dim",
  "unmatched": "near",
  "error": "bad",
  "running": "link",
  "unfinished": "dim",
  "not started": "dim",
  "written in assembly": "dim",
};
const TIER_COLOURS = { easy: "good", medium: "near", hard: "bad" };

const count = (value) => value.toLocaleString("en-US");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const sum = (list, valueOf) => list.reduce((total, one) => total + valueOf(one), 0);
const orDash = (value, show = count) => (value == null ? "–" : show(value));

// Rounding never makes all of nearly all, nor none of a few.
function percent(part, whole = 1) {
  if (!whole) return "–";
  const hundredths = Number(((100 * part) / whole).toFixed(9));
  if (hundredths >= 99.5 && hundredths < 100) return `${Math.floor(10 * hundredths) / 10}%`;
  if (hundredths > 0 && hundredths <= 0.5) return "<1%";
  return `${Math.round(hundredths)}%`;
}

function money(cost) {
  if (cost == null) return "unknown";
  const isUnderACent = cost > 0 && cost < 0.01;
  return `$${cost.toFixed(isUnderACent ? 4 : 2)}`;
}

function duration(seconds) {
  if (seconds < 100) return `${seconds.toFixed(1)} s`;
  if (seconds < 100 * 60) return `${(seconds / 60).toFixed(1)} min`;
  return `${(seconds / 3600).toFixed(1)} h`;
}

// A line of facts, without those that do not apply.
const listed = (facts, separator = " · ") => facts.filter(Boolean).join(separator);
