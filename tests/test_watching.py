"""`suiko lift` lists its picks, sets one, and prints the IR after a pass."""

import re

import pytest

CONTEXT = "int ask(int); void tell(int, int); int f(int *p, int a);\n"
SOURCE = "int f(int *p, int a) { if (a > 3) { tell(p[1], ask(a)); } else { p[2] = a * 10; } return ask(*p) + 1; }"


@pytest.fixture
def lifting(project):
    project.configure(context=CONTEXT, flags="-O1").task("f", SOURCE)
    return lambda *flags: project.suiko("lift", "f", *flags)


def test_a_listed_pick_can_be_set(lifting):
    first, listed = lifting().stdout, lifting("--picks").stdout
    key = re.search(r"^(inline@0x\w+)=1 +0-1 +inline-values +Is this value", listed, re.MULTILINE)[1]
    assert lifting("--pick", f"{key}=1").stdout == first
    changed = lifting("--pick", f"{key.upper()}=0")
    assert changed.returncode == 0 and changed.stdout.count("temp") > first.count("temp")
    assert f"{key}=0" in lifting("--pick", f"{key}=0", "--picks").stdout


def test_the_ir_is_printed_after_a_pass_and_is_the_same_on_every_run(lifting):
    early, late = (lifting("--after", name).stdout for name in ("resolve-stack-pointer", "inline_values"))
    assert "call &ask()" in early and "call &ask(u32[arg0]) + 1" in late
    everything = lifting("--after", "all").stdout
    assert f"== inline-values\n{late}" in everything and "== rotate-loops: no change" in everything
    assert everything.endswith(f"== write-unit\n{lifting().stdout}")
    assert lifting("--after", "all").stdout == everything


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--after", "inlining"), "no pass `inlining`. Give `all`, or one of: resolve-stack-pointer"),
        (("--pick", "inline=0"), "is no pick"),
        (("--pick", "nonsense@0x2=0"), "is no pick"),
        (("--pick", "inline@0x7777=0"), "never asks inline@0x7777"),
    ],
)
def test_a_mistake_is_named(lifting, flags, message):
    done = lifting(*flags)
    assert done.returncode == 2 and message in " ".join(done.stderr.split()) and not done.stdout
