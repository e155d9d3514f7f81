"""Runs one function for the atlas, with no model and no commit, and prints its result as it changes."""

import sys
from contextlib import suppress
from pathlib import Path

from suiko import process
from suiko.config import load_config
from suiko.errors import SuikoError
from suiko.pipeline import Pipeline
from suiko.runs.catalogue import Catalogue
from suiko.runs.job import Options
from suiko.runs.record import Result
from suiko.stages import load_stages
from suiko.web.pages import as_json, shown_in_brief, write_report
from suiko.workers import cores


def _show(_: int, result: Result) -> None:
    print(as_json({"result": shown_in_brief(result)}), flush=True)


def _run(config_path: Path, key: str) -> None:
    config = load_config(config_path)
    catalogue = Catalogue(config)
    stages = [stage.name for stage in load_stages(config) if stage.name != "integrate"]
    tasks = catalogue.rated([catalogue.index.find(key)])
    pipeline = Pipeline(config, tasks, stages, Options(config.settings.budget), cores(), use_llm=False)
    folder = pipeline.run(config.beside(config.settings.output_dir), _show)
    write_report(pipeline.record, folder.name, folder / "report.html")


if __name__ == "__main__":
    # The pipe breaks when the atlas ends.
    with suppress(BrokenPipeError, KeyboardInterrupt), process.stops_unwind():
        try:
            _run(Path(sys.argv[1]), sys.argv[2])
        except SuikoError as error:
            print(as_json({"error": str(error)}), flush=True)
