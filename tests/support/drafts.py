"""What compilers made of our samples, as assembly, and the draft that the lifter is expected to make of each function.

make drafts      writes the expected drafts anew
make assembly    compiles the samples first, which needs agbcc and IDO
"""

import re
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from suiko import habits
from suiko.c.context import Context
from suiko.c.outline import outline
from suiko.c.printer import pretty
from suiko.c.types import DataModel, Struct
from suiko.lift.compilers import profile_of
from suiko.lift.lifter import Lifter
from suiko.lift.prototypes import from_declaration
from suiko.lift.setting import Inferred
from suiko.lift.shared import Shared
from suiko.machine.assembler import assemble
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import read_function
from suiko.machine.listing import assembly
from support import compilers, old_compilers, samples

FOLDER = Path(__file__).parent.parent / "drafts"
CONTEXT = samples.CONTEXT + (samples.FOLDER / "habits.h").read_text()
# As if the index had found these: the only prototypes that the lifter gets besides the context's.
INFERRED = {"unlisted": "void unlisted(u8, Thing *);"}
# And as if the rest of the program showed that these take a `Big *`.
SHARING = ("shared_object",)
DECLARED = "void recast_parameter(Point *point); void from_first_member(Command *command, s32 n);\n"


class Build(NamedTuple):
    habits: habits.Habits
    compiler: str
    flags: str
    files: tuple[str, ...]

    @property
    def family(self):
        return "arm" if self.compiler == "agbcc" else "mips"


_IDO = "-G 0 -non_shared -Xcpluscomm -mips2"
BUILDS = {
    "agbcc": Build(habits.AGBCC, "agbcc", "-mthumb-interwork -O2", ("agbcc", "integers", "wide")),
    "agbcc-unoptimised": Build(habits.AGBCC.unoptimised(), "agbcc", "-mthumb-interwork -O0", ("unoptimised",)),
    "ido": Build(habits.IDO, "ido", f"{_IDO} -O2 -g3", ("ido", "integers", "floats", "wide", "unrolled")),
    "ido-trapping": Build(habits.IDO, "ido", f"{_IDO} -O2 -g3 -trapuv", ("unoptimised",)),
    "ido-unoptimised": Build(habits.IDO.unoptimised(), "ido", f"{_IDO} -g", ("unoptimised", "floats")),
    "modern": Build(habits.MODERN, "gcc-mips", "-O2", ("integers",)),
}
_FIRST_UNNAMED = {"agbcc": "__builtin_next_arg(last)", "ido": "(&last + 1)", "gcc-mips": "0"}


def compiled_by(build, source):
    source = f"#define FIRST_UNNAMED(last) {_FIRST_UNNAMED[build.compiler]}\n{CONTEXT}{source}"
    if build.compiler not in old_compilers.VARIABLES:
        return compilers.compiled(build.compiler, source, build.flags)
    script = old_compilers.script(build.compiler, build.flags)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.c").write_text(source)
        command = script.replace("{{cFilePath}}", "in.c").replace("{{objFilePath}}", "out.o")
        subprocess.run(["bash", "-ec", command], cwd=folder, check=True)
        return Path(folder, "out.o").read_bytes()


def write_assembly(name):
    listings = []
    for file in BUILDS[name].files:
        source = (samples.FOLDER / f"{file}.c").read_text()
        compiled = compilers.as_object(compiled_by(BUILDS[name], source))
        for span in outline(source):
            if span.is_function and not span.text.startswith("static"):
                listing = assembly(read_function(compiled, span.names[-1]))
                # Each function numbers its labels and constants from the start.
                listings.append(re.sub(r"(\.L|\bD_|\bjtbl_)", rf"\g<1>{len(listings)}_", listing))
    (FOLDER / f"{name}.s").write_text("\n".join(listings))


def function_names(name):
    return re.findall(r"^(?:glabel|\w*thumb_func_start) (\w+)", (FOLDER / f"{name}.s").read_text(), re.MULTILINE)


@cache
def _assembled(name):
    family = BUILDS[name].family
    compilers.require("arm-none-eabi-as" if family == "arm" else "mips-linux-gnu-as")
    file = compilers.as_object(assemble((FOLDER / f"{name}.s").read_text(), family))
    return file, Context(
        CONTEXT + DECLARED, DataModel(big_endian=family == "mips", struct_align=4 if family == "arm" else 1)
    )


def lifter(name, function):
    file, context = _assembled(name)
    inferred = {callee: Inferred(from_declaration(text, context), False) for callee, text in INFERRED.items()}
    target = read_function(file, function)
    called = {row.reference.symbol.name for row in target.rows if row.reference}
    inferred = {callee: found for callee, found in inferred.items() if callee in called}
    shared = Shared({"arg0": Struct("Big")}) if function in SHARING else None
    return Lifter(target, context, BUILDS[name].habits, ProjectSymbols(), inferred, shared=shared)


def described(lifted):
    """The draft, after the picks that it was asked."""
    picks = " ".join(f"{key}={choice.taken}" for key, choice in lifted.choices.items())
    return (f"/* {picks} */\n" if picks else "") + pretty(lifted.unit)


def passes(name):
    return "\n".join(profile_of(BUILDS[name].habits).pass_names) + "\n"


def write_drafts(name):
    sections = {"passes": passes(name)}
    sections |= {function: described(lifter(name, function).first) for function in function_names(name)}
    (FOLDER / f"{name}.txt").write_text("".join(f"== {title}\n{text}" for title, text in sections.items()))


@cache
def expected(name):
    """By the function's name, and the list of passes under `passes`."""
    _, *parts = re.split(r"^== (\w+)\n", (FOLDER / f"{name}.txt").read_text(), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


if __name__ == "__main__":
    for build_name in BUILDS:
        if sys.argv[1:] == ["assembly"]:
            write_assembly(build_name)
        write_drafts(build_name)
