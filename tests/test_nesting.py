"""Code that is nested too deeply gets a message. `Project.suiko` fails on a traceback, and on an internal error."""

import pytest

from suiko.c.context import Context
from suiko.c.printer import pretty
from suiko.c.semantics import Typer
from suiko.c.statements import parse_candidate
from suiko.c.transforms.repair import with_casts

CONTEXT = "int g(int); void h(int);\n"


def nested_ifs(depth):
    tests = "".join(f"if (g({number})) {{ " for number in range(depth))
    return f"int f(int a) {{ {tests} a++; {'h(a); } ' * depth} return a; }}"


@pytest.mark.parametrize("command", [["lift", "f"], ["run", "--no-llm", "-j", 1]])
def test_a_target_of_300_nested_ifs(project, command):
    project.configure("thumb", CONTEXT, flags="-O1 -fbracket-depth=999").task("f", nested_ifs(300))
    done = project.suiko(*command)
    assert done.returncode and "nested too deeply" in done.stderr


@pytest.mark.parametrize(
    ("command", "source", "cause"),
    [
        ("check", nested_ifs(300), "over the limit of 200"),
        ("search", nested_ifs(300), "over the limit of 200"),
        ("search", f"int f(int a) {{ {'if (g(a)) ' * 300} a++; return a; }}", "nested too deeply"),
    ],
    ids=["check", "search", "search without braces"],
)
def test_a_candidate_of_300_nested_ifs(project, command, source, cause):
    project.configure("thumb", CONTEXT).task("f", "int f(int a) { return g(a); }").write("deep.c", source)
    done = project.suiko(command, "f", "deep.c")
    assert done.returncode and cause in done.stdout + done.stderr


@pytest.mark.parametrize(
    "source",
    [
        nested_ifs(95),
        f"int f(int a) {{ return {'(' * 100}a{')' * 100}; }}",
        f"int f(int a) {{ return a{' + 1' * 190}; }}",
    ],
    ids=["statements", "brackets", "operators"],
)
def test_just_under_the_limit_c_is_read_typed_changed_and_printed(source):
    unit, scope = parse_candidate(source, "f", Context(CONTEXT))
    assert Typer(scope)(unit.function.body.items[-1].value).size == 4
    assert pretty(with_casts(unit, scope)).count("a") == source.count("a")
