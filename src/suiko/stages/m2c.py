"""m2c's draft, repaired until it compiles."""

import math
import re
import signal
from contextlib import suppress
from functools import cached_property

from suiko import process
from suiko.c.outline import outline
from suiko.c.printer import declarator, pretty
from suiko.c.statements import parse_candidate
from suiko.c.tokens import IDENTIFIER, strip_comments
from suiko.c.transforms.repair import with_casts
from suiko.c.types import Float, Int, Type
from suiko.errors import ParseError, ScriptError
from suiko.machine.listing import assembly
from suiko.runs.job import Job
from suiko.stages.base import Stage
from suiko.stages.outside import find_m2c, require_support

_TIMEOUT_SECONDS = 120
_OUT_OF_TIME = "The budget ran out before m2c had a draft. Raise --budget."
# What `--valid-syntax` leaves to be defined.
_MACROS = {
    "NULL": "NULL 0",
    "M2C_FIELD": "M2C_FIELD(base, pointer, at) (*(pointer)((s8 *)(base) + (at)))",
    "M2C_BITWISE": "M2C_BITWISE(type, value) ((type)(value))",
    "M2C_ERROR": "M2C_ERROR(...) 0",
    "M2C_UNK": "M2C_UNK s32",
    **{f"M2C_UNK{bits}": f"M2C_UNK{bits} s{bits}" for bits in (8, 16, 32, 64)},
    **{name: f"{name}(value) (value)" for name in ("M2C_LWL", "M2C_FIRST3BYTES", "M2C_UNALIGNED32")},
    **{name: f"{name} memcpy" for name in ("M2C_MEMCPY_ALIGNED", "M2C_MEMCPY_UNALIGNED", "M2C_STRUCT_COPY")},
}
_SHORT_TYPES: dict[str, Type] = {
    **{f"{'us'[signed]}{8 * size}": Int(size, bool(signed)) for size in (1, 2, 4, 8) for signed in (0, 1)},
    "f32": Float(4),
    "f64": Float(8),
}


class M2cStage(Stage):
    order = 30

    @cached_property
    def command(self) -> list[str] | None:
        return find_m2c(self.config)

    def is_enabled(self) -> bool:
        section = self.config.plugins.m2c
        return section.enable and bool(section.model_fields_set or self.command)

    def missing(self) -> str | None:
        cure = "Clone github.com/matt-kempster/m2c to tools/m2c, or set plugins.m2c.path."
        return None if self.command else f"The m2c stage is enabled, but m2c was not found. {cure}"

    def run(self, job: Job) -> None:
        require_support(job, "m2c")
        folder, listing = job.judge.compiler.folder, assembly(job.target)
        given = job.task.asm.strip() or listing
        # m2c spends most of its time on the context, and gives up at the first thing there that it cannot read.
        (folder / "m2c.h").write_bytes(process.encode(job.judge.context.cut(IDENTIFIER.findall(given))))
        syntax = ".syntax unified\n" * (job.target.isa.name in ("thumb", "arm"))
        failures = []
        for text, context in ((given, ["--context", "m2c.h", "--no-cache"]), (listing, [])):
            (folder / "m2c.s").write_bytes(process.encode(f"{syntax}{text}\n"))
            command = [*(self.command or ()), "--target", _target(job), "--valid-syntax", *context, "m2c.s"]
            if job.cpu_left <= 0:
                job.ending = _OUT_OF_TIME
                return
            done = process.run(_within(job.cpu_left, command), what="m2c", timeout=_TIMEOUT_SECONDS, folder=folder)
            if done.status == -signal.SIGXCPU:
                job.ending = _OUT_OF_TIME
                return
            if done.status or job.target.name not in strip_comments(done.output):
                failures.append((done.errors + done.output).strip()[-600:])
            elif not job.submit(_repaired(done.output, job)).problems:
                return
        if len(failures) == 2:
            raise ScriptError(f"m2c failed on this function:\n{failures[-1]}")


def _within(cpu_seconds: float, command: list[str]) -> list[str]:
    """The system counts whole seconds, and then sends SIGXCPU."""
    return ["bash", "-c", f'ulimit -c 0; ulimit -S -t {math.ceil(cpu_seconds)}; exec "$@"', "m2c", *command]


def _target(job: Job) -> str:
    isa, compiler = job.target.isa.name, "ido" if job.setup.toolchain.habits.name == "ido" else "gcc"
    if isa == "mips":
        return f"{'mips' if job.target.file.byte_order == 'big' else 'mipsel'}-{compiler}-c"
    return "ppc-mwcc-c" if isa == "powerpc" else "gba-gcc-c" if job.config.settings.target == "gba" else "arm-gcc-c"


def _repaired(output: str, job: Job) -> str:
    context, name = job.judge.context, job.target.name
    macros = [
        f"#define {macro}" for key, macro in _MACROS.items() if key in output and key not in job.judge.expanded.macros
    ]
    try:
        text = job.judge.expand("\n".join([*macros, output])).text
    except ScriptError:
        return output
    spans = [span.text for span in outline(text) if span.is_function or not any(map(context.declares, span.names))]
    text = "\n".join(spans)
    used = set(IDENTIFIER.findall(text))
    # Stack slots that it reads before writing, and names that it gives no declaration.
    stack = sorted(word for word in used if re.fullmatch(r"(unk)?sp[0-9A-F]*|saved_reg_\w+|subroutine_arg\w+", word))
    undeclared = [word for word in stack if not re.search(rf"\w[ *]+{word}\b *[;,)\[]", text.replace("return ", ";"))]
    text = re.sub(
        rf"(\b{re.escape(name)}\([^;{{]*\{{)",
        lambda m: m[1] + "".join(f"\ns32 {w};" for w in undeclared),
        text,
        count=1,
    )
    if "memcpy" in used and not context.declares("memcpy"):
        text = f"void *memcpy(void *, const void *, {job.setup.toolchain.habits.size_type});\n{text}"
    wanted = (short for short in _SHORT_TYPES if (short in used or short == "s32") and not context.declares(short))
    text = "".join(f"typedef {declarator(_SHORT_TYPES[short], short)};\n" for short in wanted) + text
    with suppress(ParseError):
        return pretty(with_casts(*parse_candidate(text, name, context)))
    return text
