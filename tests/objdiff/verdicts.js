// Reads [target, candidate, function] triples, and prints whether objdiff finds each pair the same.
import { readFileSync } from "node:fs";

// The package loads its WebAssembly with fetch, which Node does not do for files.
globalThis.fetch = async (url) => new Response(readFileSync(url), { headers: { "content-type": "application/wasm" } });
const { diff, display } = await import("objdiff-wasm");

const config = new diff.DiffConfig();
config.setProperty("functionRelocDiffs", "name_address");
const verdicts = JSON.parse(readFileSync(0, "utf8")).map(([target, candidate, name]) => {
  const left = diff.Object.parse(readFileSync(target), config, "target");
  const right = diff.Object.parse(readFileSync(candidate), config, "base");
  const result = diff.runDiff(left, right, config, { mappings: [] });
  return display.displaySymbol(result.left, result.left.findSymbol(name).id).matchPercent === 100;
});
console.log(JSON.stringify(verdicts));
