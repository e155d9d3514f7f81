"""A second opinion. A linker settles each disagreement."""

import json
import subprocess
from pathlib import Path

import pytest
from support import compilers, samples
from test_judge import CONTEXT, MISTAKES, SOURCE

from suiko.judge.verdict import compare_objects

FOLDER = Path(__file__).parent / "objdiff"
# objdiff compares where anonymous data is, not what is there.
BLIND_SPOTS = {"string", "string's end", "float", "table"}
SYMBOLS = "score lives open_door close_door say scale __aeabi_fmul"


def objdiff(pairs):
    compilers.require("node")
    if not (FOLDER / "node_modules").is_dir():
        pytest.skip("run `npm install` in tests/objdiff")
    done = subprocess.run(
        ["node", "verdicts.js"], cwd=FOLDER, input=json.dumps(pairs, default=str), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def linked(path):
    places = "".join(f"{name} = {0x20001 + 0x100 * index};" for index, name in enumerate(SYMBOLS.split()))
    script, output = path.with_suffix(".ld"), path.with_suffix(".bin")
    script.write_text(
        places + "SECTIONS { .text 0x10000 : { *(.text*) *(.rodata*) } /DISCARD/ : { *(.ARM.exidx*) *(.eh_frame) } }"
    )
    subprocess.run(
        [
            compilers.ZIG,
            "ld.lld",
            "-T",
            script,
            "-e",
            "0",
            "--noinhibit-exec",
            "--oformat",
            "binary",
            path,
            "-o",
            output,
        ],
        check=True,
        capture_output=True,
    )
    return output.read_bytes()


@pytest.mark.parametrize("compiler", ["gcc-thumb", "gcc-arm", "gcc-mips", "gcc-powerpc", "mipsel"])
def test_verdicts_agree_except_where_objdiff_is_blind(compiler, tmp_path):
    pairs = {}

    def add(label, name, target, candidate):
        paths = [tmp_path / f"{len(pairs)}{side}.o" for side in "ab"]
        for path, data in zip(paths, (target, candidate), strict=True):
            path.write_bytes(data)
        pairs[label] = [*paths, name]

    for label, mistake in (MISTAKES | {"none": ("", "")}).items():
        add(
            label,
            "f",
            *(compilers.compiled(compiler, CONTEXT + source) for source in (SOURCE, SOURCE.replace(*mistake))),
        )
    for name in list(samples.INTEGERS)[::2]:
        source = samples.CONTEXT + samples.INTEGERS[name]
        for flags in ("-O1", "-O2"):
            add(
                f"{name} {flags}",
                name,
                compilers.compiled(compiler, source),
                compilers.compiled(compiler, source, flags),
            )
    ours = {label: compare_objects(*pair).matched for label, pair in pairs.items()}
    theirs = dict(zip(pairs, objdiff(list(pairs.values())), strict=True))
    assert sum(ours.values()) >= 14 and sum(not same for same in theirs.values()) >= 6
    for label in (label for label in pairs if ours[label] != theirs[label]):
        assert label in BLIND_SPOTS and not ours[label]
        assert linked(pairs[label][0]) != linked(pairs[label][1])
