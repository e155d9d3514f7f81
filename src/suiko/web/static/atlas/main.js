// The atlas starts once it has the project, and knows whether a run is going.
async function openAtlas() {
  const main = fill(document.querySelector("main"), dim("Loading…"));
  try {
    await loadProject();
  } catch (error) {
    fill(main, errorText(error.message));
    return;
  }
  await currentRun.follow();
  start({
    name: PROJECT.name,
    tabs: { map: "Map", difficulty: "Difficulty", files: "Files" },
    views: { map: mapView, difficulty: difficultyView, files: filesView, function: functionView, prompt: promptView },
    extra: currentRun.indicator,
  });
}

openAtlas();
