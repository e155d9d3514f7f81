"""A user's project in a temporary folder."""

import json
import os
import time
from contextlib import contextmanager

import yaml

from suiko.config import load_config
from suiko.runs.setup import prepared
from suiko.runs.tasks import load_tasks
from support import commands, compilers


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def configure(self, compiler="thumb", context="", flags="-O2", plugins=None, **settings):
        self.compiler, self.context, self.flags = compiler, context, flags
        self.write("context.h", context)
        self.script = compilers.script(compiler, flags)
        defaults = {"compilerScript": self.script, "getContextScript": "cat context.h"}
        self.write("suiko.yaml", yaml.safe_dump({"global": defaults | settings, "plugins": plugins or {}}))
        return self

    def task(self, name, source=None, **settings):
        """The source is compiled after the context, and then only its object is kept."""
        if source is not None:
            self.write(f"build/{name}.o", compilers.compiled(self.compiler, self.context + source, self.flags))
        defaults = {"functionName": name, "targetObjectPath": f"build/{name}.o"}
        self.write(f"prompts/{name}/settings.yaml", yaml.safe_dump(defaults | settings))
        self.write(f"prompts/{name}/prompt.md", "Decompile this.\n")
        return self

    @contextmanager
    def judge(self, name="f"):
        config = load_config(self.root / "suiko.yaml")
        (task,) = load_tasks(config, names=[name])
        with prepared(config) as setup, setup.choosing(task).judge(task, []) as judge:
            yield judge

    def check(self, source, name="f"):
        with self.judge(name) as judge:
            return judge.check(source)

    def suiko(self, *arguments, **options):
        done = commands.run(list(map(str, arguments)), self.root, **options)
        assert "Traceback" not in done.stderr and "Internal error" not in done.stderr, done.stderr
        return done

    def plugin(self, source, **stages):
        """Installs stages from another package, and gives the environment that has them."""
        self.write("site/plugin.py", source)
        self.write("site/plugin-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: plugin\nVersion: 1\n")
        points = "".join(f"{name} = plugin:{stage}\n" for name, stage in stages.items())
        self.write("site/plugin-1.dist-info/entry_points.txt", "[suiko.stages]\n" + points)
        folders = [str(self.root / "site"), os.environ.get("PYTHONPATH")]
        return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, folders))}

    def results(self, *arguments, **options):
        done = self.suiko(*arguments, "--json", **options)
        assert done.stdout, done.stderr
        return {result["function"]: result for result in json.loads(done.stdout)["results"]}
