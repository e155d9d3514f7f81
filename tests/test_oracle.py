"""Random functions with data of their own are altered, and the judge must say what the real linker says.

The judge sees the candidate alone, after its context. The linker sees it in the target's place, between two other
functions. Set SUIKO_TEST_SEEDS for a longer run.
"""

import os
import random
import subprocess
from dataclasses import dataclass, replace

import pytest
from support import compilers, old_compilers
from support.linking import linked

SEEDS = int(os.environ.get("SUIKO_TEST_SEEDS", "2"))
DECLARATIONS = "void say(const char *), keep(const void *, int), scale(float);\n"
BEFORE = 'void before(int i) { STATIC say("before"); scale(2.7f * i); }\n'
AFTER = 'void after(int i) { STATIC say("after"); scale(9.1f * i); }\n'
NEIGHBOURS_STATICS = "static int seen[2] = {7, 9}, zeros[4]; keep(seen, i); keep(zeros, i);"
IDO = "-non_shared -mips2 -O2"
BUILDS = {
    "thumb": ("gcc-thumb", "-O1 -fno-toplevel-reorder"),
    "thumb-anchors": ("gcc-thumb", "-O2"),
    "mips": ("gcc-mips", "-O1"),
    "mips-gp": ("gcc-mips", "-O1 -G8"),
    "powerpc": ("gcc-powerpc", "-O1 -fno-section-anchors"),
    "agbcc": ("agbcc", "-O2"),
    "ido": ("ido", f"{IDO} -G 0"),
    "ido-gp": ("ido", f"{IDO} -G 8"),
    "ido-stripped": ("ido", f"{IDO} -G 0"),
}


@dataclass(frozen=True)
class Item:
    """A piece of data, and the statement that uses it."""

    kind: str
    name: str
    values: tuple[int, ...]
    is_used: bool = True

    @property
    def declaration(self):
        array = f"int {self.name}[{len(self.values)}]"
        listed = ", ".join(map(str, self.values))
        return {
            "counter": f"static int {self.name} = {self.values[0]};",
            "table": f"static {array} = {{ {listed} }};",
            "constants": f"static const {array} = {{ {listed} }};",
            "buffer": f"static {array};",
        }.get(self.kind, "")

    @property
    def statement(self):
        # Each value is a word of eight bytes, so that a string can be indexed as a table of them.
        text = "".join(f"word{value:03}\\0" if value else "\\0" * 8 for value in self.values).removesuffix("\\0")
        return self.is_used * {
            "counter": f"keep(0, {self.name}++);",
            "string": f'say("{text}" + i * 8);',
            "float": f"scale({self.values[0]}.37f * i);",
        }.get(self.kind, f"keep({self.name}, {self.name}[i]);")


def random_items(rng):
    kinds = ["counter", "table", "constants", "buffer", "string", "float"]
    kinds = rng.sample(kinds + rng.sample(kinds, 3), 9)
    return [Item(kind, f"item{n}", tuple(rng.sample(range(1, 999), rng.randint(5, 8)))) for n, kind in enumerate(kinds)]


def function(declared, used):
    parts = [item.declaration for item in declared] + [item.statement for item in used]
    return f"void f(int i) {{ {' '.join(parts)} }}\n"


def alterations(rng, items):
    """Each is a name, the items as they are declared, and as they are used."""

    def changed(kinds, change):
        index = rng.choice([at for at, item in enumerate(items) if item.kind in kinds])
        altered = [*items[:index], change(items[index]), *items[index + 1 :]]
        return altered, altered

    def last_value(item):
        return replace(item, values=(*item.values[:-1], item.values[-1] + 1))

    def swapped():
        kinds = [item.kind for item in items]
        kind = rng.choice([kind for kind in kinds if kinds.count(kind) > 1])
        first, second = (at for at, item in enumerate(items) if item.kind == kind)
        altered = list(items)
        altered[first], altered[second] = items[second], items[first]
        return altered

    arrays = ("table", "constants", "buffer", "string")
    renamed = [replace(item, name=item.name.replace("item", "other")) for item in items]
    yield "none", items, items
    yield "renamed", renamed, renamed
    yield "first value", *changed(("counter", "float"), lambda item: replace(item, values=(1000,)))
    yield "last value", *changed(arrays, last_value)
    yield "shorter", *changed(arrays, lambda item: replace(item, values=item.values[:-4]))
    yield "shorter string", *changed(["string"], lambda item: replace(item, values=item.values[:1]))
    yield "longer", *changed(arrays, lambda item: replace(item, values=(*item.values, 5, 6, 7, 8)))
    yield "more zeros", *changed(arrays, lambda item: replace(item, values=(*item.values, 0, 0, 0, 0)))
    yield "constant", *changed(["table"], lambda item: replace(item, kind="constants"))
    yield "declared in another order", swapped(), items
    yield "used in another order", items, swapped()
    yield "an unused table", [*items, Item("table", "spare", (11, 12, 13, 14), is_used=False)], items


def built(project, script, text):
    project.write("whole.c", text)
    command = script.replace("{{cFilePath}}", "whole.c").replace("{{objFilePath}}", "whole.o")
    subprocess.run(["bash", "-ec", command], cwd=project.root, check=True)
    return (project.root / "whole.o").read_bytes()


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize(
    "build",
    [pytest.param(name, marks=[pytest.mark.outside] * (BUILDS[name][0] in old_compilers.VARIABLES)) for name in BUILDS],
)
def test_the_judge_agrees_with_the_linker(project, build, seed):
    compiler, flags = BUILDS[build]
    script = (old_compilers if compiler in old_compilers.VARIABLES else compilers).script(compiler, flags)
    script += old_compilers.STRIP * (build == "ido-stripped")
    # From an anchor, code reaches a static by its distance, which the other functions' statics would change.
    statics = "" if build == "thumb-anchors" else NEIGHBOURS_STATICS
    before, after = (text.replace("STATIC", statics) for text in (BEFORE, AFTER))
    rng = random.Random(f"{build} {seed}")
    items = random_items(rng)
    target = built(project, script, DECLARATIONS + before + function(items, items) + after)
    project.configure(context=DECLARATIONS, compilerScript=script).task("f").write("build/f.o", target)
    expected, outcomes = linked(target), set()
    with project.judge() as judge:
        for name, declared, used in alterations(rng, items):
            source = function(declared, used)
            is_same = linked(built(project, script, DECLARATIONS + before + source + after)) == expected
            verdict = judge.check(source)
            assert not verdict.problems
            assert verdict.matched == is_same, (name, verdict.notes, function(items, items), source)
            # Or the search would never nominate it.
            assert verdict.score.cost == 0 or not is_same, name
            outcomes.add(is_same)
    assert outcomes == {True, False}
