"""Where nothing links, `apply` lays the objects out itself. The real linker says whether it does so rightly."""

import random
import subprocess

import pytest
from support import compilers

from suiko.stages.integrate.link_order import Image, differences

LINKERS = {"thumb": "arm-none-eabi-", "mips": "mips-linux-gnu-"}
CALLS = {"thumb": ".thumb\nbl {}", "mips": ".set noreorder\njal {}\nnop"}
SCRIPT = """outside = 0x9000; other = 0x9100;
SECTIONS { .text 0x8000 : { *(.text) . = ALIGN(16); *(.rodata) LONG(1) } /DISCARD/ : { *(*) } }"""


def program(chance, isa):
    """The lines of four functions, and of two tables."""
    callees, data = ["f0", "f1", "f2", "f3", "outside", "other"], ["t0", "t1", "t1 + 4", "outside", "f0", "f3", "7"]
    functions = []
    for _ in range(4):
        calls = [CALLS[isa].format(chance.choice(callees)) for _ in range(chance.randint(1, 2))]
        functions.append([*calls, *(f".word {chance.choice(data)}" for _ in range(chance.randint(1, 3)))])
    return functions + [[f".word {chance.choice(data)}" for _ in range(2)] for _ in range(2)]


def objects(isa, parts, cut):
    """The functions from `cut` on lie in a second file."""
    kind = ".thumb_func\n" * (isa == "thumb")
    functions = [f".balign 4\n.global f{n}\n{kind}f{n}:\n" + "\n".join(parts[n]) + "\n" for n in range(4)]
    tables = [f".balign 4\n.global t{n}\nt{n}:\n" + "\n".join(parts[4 + n]) + "\n" for n in range(2)]
    texts = ["".join([*functions[:cut], ".section .rodata\n", *tables]), "".join(functions[cut:])]
    return [compilers.assembled(isa, text) for text in texts]


def linked(isa, built, folder):
    (folder / "link.ld").write_text(SCRIPT)
    for name, data in zip(("a.o", "b.o"), built, strict=True):
        (folder / name).write_bytes(data)
    prefix = LINKERS[isa]
    command = f"{prefix}ld -T link.ld a.o b.o -o out.elf && {prefix}objcopy -O binary out.elf out.bin"
    subprocess.run(command, shell=True, cwd=folder, check=True)
    return (folder / "out.bin").read_bytes()


@pytest.mark.parametrize("isa", LINKERS)
def test_the_layout_differs_exactly_when_the_linked_bytes_do(isa, tmp_path):
    chance, outcomes = random.Random(12), set()
    for _ in range(25):
        old = program(chance, isa)
        new = list(old)
        if chance.random() < 0.5:
            changed = chance.randrange(len(new))
            new[changed] = program(chance, isa)[changed]
        built = [objects(isa, parts, chance.randint(1, 3)) for parts in (old, new)]
        is_same = linked(isa, built[0], tmp_path) == linked(isa, built[1], tmp_path)
        images = [Image(dict(zip("ab", map(compilers.as_object, side), strict=True)), ()) for side in built]
        assert is_same == (not list(differences(*images)))
        outcomes.add(is_same)
    assert outcomes == {True, False}
