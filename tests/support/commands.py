"""Runs the `suiko` command. Imports would be half the suite's time, so it is forked from a process that has them."""

import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import suiko

SUIKO = [sys.executable, "-m", "suiko"]
_SECONDS = 240
_FORKS = multiprocessing.get_context("forkserver")


def _modules_in(*packages):
    root = Path(suiko.__file__).parent
    paths = [path.relative_to(root.parent) for package in packages for path in root.glob(f"{package}/**/[a-z]*.py")]
    return [".".join(path.with_suffix("").parts) for path in paths]


_FORKS.set_forkserver_preload(
    [
        *("suiko.pipeline", "support.commands", *_modules_in("cli", "stages", "tools", "program", "runs")),
        *("suiko.llm.claude", "suiko.llm.providers", "pydantic_ai.models.anthropic", "genai_prices"),
    ]
)


def _main(arguments, cwd, env, output):
    from suiko.cli import main

    # Otherwise a collection would touch, and so copy, all that has been imported.
    gc.freeze()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir, sys.argv = None, ["suiko", *arguments]
    for descriptor in (1, 2):
        os.dup2(os.open(output / str(descriptor), os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    main()


def run(arguments, cwd, env=None, **options):
    env = dict(env or os.environ)
    if options or env.get("PYTHONPATH") != os.environ.get("PYTHONPATH"):
        options |= {"capture_output": True, "text": True, "errors": "replace", "timeout": _SECONDS}
        return subprocess.run([*SUIKO, *arguments], cwd=cwd, env=env, **options)
    with tempfile.TemporaryDirectory() as output:
        child = _FORKS.Process(target=_main, args=(arguments, cwd, env, Path(output)))
        child.start()
        child.join(_SECONDS)
        child.kill()
        assert child.exitcode is not None, "it did not end"
        streams = (Path(output, name).read_text(errors="replace") for name in "12")
        return subprocess.CompletedProcess(arguments, child.exitcode, *streams)
