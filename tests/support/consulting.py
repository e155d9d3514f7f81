"""A small function, and runs of the AI phase on it."""

import json

from support.models import MODELS

CONTEXT = "int ask(int); void tell(int, int); extern int total;\ntypedef struct { int x; short y; } Point;\n"
RIGHT = (
    "int f(int a, int b) { tell(a, b + 3); total += ask(a); tell(total, 1); tell(4, 5); tell(6, 7); return total - b; }"
)
NEAR = RIGHT.replace("b + 3", "b + 4")
FAR = "int f(int a, int b) { return ask(a); }"
MATCH = ("answered", "matched")


class Run:
    def __init__(self, project, server, library):
        self.project, self.server, self.model = project, server, MODELS[library]
        project.configure("thumb", CONTEXT).task("f", RIGHT)

    def __call__(self, *script, flags=(), stages="agent", **settings):
        self.project.configure("thumb", CONTEXT, plugins={"claude-runner": {"model": self.model} | settings})
        self.server.script, self.server.requests = list(script), []
        self.done = self.project.suiko(
            "run", "--json", "--stages", stages, "-j", 1, *flags, env=self.server.environment
        )
        self.results = json.loads(self.done.stdout)["results"]
        self.result, self.replies = self.results[0], self.results[0]["replies"]
        return [(reply["outcome"], reply["verdict"]) for reply in self.replies]
