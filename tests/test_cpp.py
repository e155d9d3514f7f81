"""C++: judging, the index and the AI phase, by mangled and by plain names."""

import json

import pytest
from support import compilers
from support.models import MODELS, answer

from suiko.c import cpp
from suiko.machine.mangling import demangled, is_mangled

CONTEXT = """#ifdef __cplusplus
extern "C" void play(int);
#endif
namespace game {
class Actor {
public:
    Actor(int);
    int hurt(int) const;
    void move(int), move(float), turn(int);
    int spare(int a) { play(a); return a + 1; }
    int spare(float);
    __attribute__((noinline)) void mark() { play(health); }
    int health;
};
}
"""
MOVE = "void game::Actor::turn(int by) { static int turns = 3; move(by + turns++); mark(); play(health); }\n"
SYMBOLS = {"aarch64": "_ZN4game5Actor4turnEi", "win32": "?turn@Actor@game@@QAEXH@Z", "powerpc": "_ZN4game5Actor4turnEi"}
FLAGS = "-O2 -x c++ -std=c++11 -fno-exceptions"


@pytest.mark.parametrize(
    ("symbol", "name"),
    {
        "_ZN4game5Actor4turnEi": "game::Actor::turn", "_ZNK5Actor4hurtEi": "Actor::hurt", "_Z4playi": "play",
        "_ZL4playi": "play", "_ZN5ActorC2Ei": "Actor::Actor", "_ZN5ActorD1Ev": "Actor::~Actor",
        "_ZN5ActorplERKS_": "Actor::operator", "?turn@Actor@game@@QAEXH@Z": "game::Actor::turn", "?play@@YAXH@Z": "play",
        "??0Actor@@QAE@H@Z": "Actor::Actor", "??1Actor@@UAE@XZ": "Actor::~Actor", "turn__5ActorFi": "Actor::turn",
        "hurt__Q24game5ActorCFP5Actor": "game::Actor::hurt", "__ct__5ActorFv": "Actor::Actor", "play__Fi": "play",
        "__dt__5ActorFv": "Actor::~Actor", "__5Actori": "Actor::Actor", "_$_5Actor": "Actor::~Actor",
        "push__7List<i>Fi": "List<i>::push", "Screen__Flash": "", "func__8001234": "", "_Zero": "", "__divsi3": "", "": "",
    }.items(),
)  # fmt: skip
def test_names_are_read_from_each_compilers_symbols(symbol, name):
    assert demangled(symbol) == name
    assert is_mangled(symbol) == (bool(name) and symbol != "play__Fi")


def test_definitions_are_found_in_namespaces_and_not_in_classes():
    text = """extern "C" { int a(void) { return '}'; } } int table[] = { 1 };
    namespace n { struct S { void inside() {} S(); } s; S::S() : x(1), y(2) {} namespace { List<int> *b(int x = 1) {} } }
    bool n::S::operator==(S) const { } template <class T> void List<T>::c() {}"""
    assert [body.name for body in cpp.bodies(text)] == ["a", "n::S::S", "n::b", "n::S::operator", "List::c"]


@pytest.mark.parametrize("compiler", SYMBOLS)
def test_only_the_true_source_matches(project, compiler):
    project.configure(compiler, CONTEXT, FLAGS).write("context.h", CONTEXT)
    project.task("turn", MOVE, functionName=SYMBOLS[compiler]).write("f.cpp", MOVE)
    for name in (SYMBOLS[compiler], "game::Actor::turn", "Actor::turn", "turn"):
        done = project.suiko("check", name, "f.cpp", "-t", "build/turn.o")
        assert done.returncode == 0, done.stdout + done.stderr
    with project.judge("turn") as judge:
        assert judge.check("namespace game { " + MOVE.replace("game::", "") + "}").matched
        wrong = {
            "overload": ("by + turns++", "(float)(by + turns++)"),
            "value": ("= 3", "= 4"),
            "constant": ("(health)", "(health + 1)"),
        }
        assert [name for name, edit in wrong.items() if judge.check(MOVE.replace(*edit)).distance in (0, None)] == []
        assert "does not define a function game::Actor::turn" in judge.check("void turn2(int) {}").problems[0].message
        assert "made no symbol" in judge.check("void turn(int) {}").problems[0].message
        assert "assembly" in judge.check(MOVE.replace("mark();", 'asm("nop");')).problems[0].message


def test_an_overloaded_name_lists_the_choices(project):
    project.configure("aarch64", CONTEXT, FLAGS).task(
        "move", "void game::Actor::move(int) {} void game::Actor::move(float) { play(1); }"
    )
    done = project.suiko("diff", "build/move.o", "build/move.o", "Actor::move")
    assert done.returncode == 2 and "_ZN4game5Actor4moveEi, _ZN4game5Actor4moveEf" in done.stderr


def test_an_overload_cannot_pass_the_contexts_function_off_as_its_own(project):
    keeping = "int game::Actor::spare(float) { int (Actor::*volatile kept)(int) = &Actor::spare; return !kept; }"
    project.configure("aarch64", CONTEXT, FLAGS).task("spare", keeping, functionName="_ZN4game5Actor5spareEi")
    assert "does not come from the candidate" in project.check(keeping, "spare").problems[0].message


def test_a_helper_that_the_candidate_brings_must_match_too(project):
    source = (
        "__attribute__((noinline)) int twice(int a) { play(a); return 2 * a; } int f(int a) { return twice(a) + 1; }"
    )
    project.configure("aarch64", CONTEXT, FLAGS).task("f", source)
    assert [project.check(text).matched for text in (source, source.replace("2 * a", "3 * a"))] == [True, False]


def test_a_project_in_cpp_needs_no_set_up(project, server):
    done_source = "namespace game {\nint Actor::hurt(int by) const { play(by); return health - by; }\n}\n"
    command = compilers.command("aarch64", "-O2 -fno-exceptions").replace("-std=gnu89", "")
    project.write("Makefile", f"build/actor.o: src/actor.cpp\n\tmkdir -p build\n\t{command} -Iinclude -c $< -o $@\n")
    project.write("include/actor.h", CONTEXT)
    project.write("src/actor.cpp", '#include "actor.h"\n' + done_source)
    project.write("original/actor.o", compilers.compiled("aarch64", CONTEXT + done_source + MOVE, FLAGS))
    project.write(
        "objdiff.json", json.dumps({"units": [{"target_path": "original/actor.o", "base_path": "build/actor.o"}]})
    )
    compilers.build(project.root)
    assert "Platform: switch" in project.suiko("init").stdout
    doctor = project.suiko("doctor")
    assert doctor.returncode == 0 and "matches, and does not once altered" in doctor.stdout, doctor.stdout
    server.script = [answer(MOVE.replace("= 3", "= 4")), answer(MOVE)]
    done = project.suiko("run", "Actor::turn", "--model", MODELS["anthropic"], "--json", env=server.environment)
    (result,) = json.loads(done.stdout)["results"]
    assert (result["function"], result["status"], result["engine"]) == (SYMBOLS["aarch64"], "matched", "agent")
    assert [report["outcome"] for report in result["stages"] if report["stage"] in ("lift", "search")] == [
        "skipped"
    ] * 2
    assert all(text in server.said(0) for text in ("game::Actor::turn", "C++", "class Actor", "return health - by"))
