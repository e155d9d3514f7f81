"""`bench --hide file`: nothing of a hidden file reaches a context, a twin, a prototype, a prompt or a model."""

from support.games import HEADER, INCLUDE

from suiko.config import load_config
from suiko.runs.catalogue import Catalogue
from suiko.runs.drafting import callee_prototypes
from suiko.runs.setup import prepared_for
from suiko.tools.prompts import build_prompt
from suiko.tools.reading import Reader

DECLARATIONS = """typedef struct { s32 secret_a; short secret_b; } SecretBoss;
typedef struct { SecretBoss *boss; } SecretArena;
typedef struct { s32 depth; } Inner;
typedef struct { Inner inner; } Outer;
extern Outer outer;
#define SECRET_HEALTH \\
    (40 + secret_more)
#define SHARED 7
#define THROUGH_ANOTHER 2
#define ANOTHER (THROUGH_ANOTHER + 1)
enum { secret_more = 2 };
void Hurt(SecretBoss *secret_name);
s32 Twice(s32 secret_name);
static inline s32 Fourfold(s32 secret_name) { return Twice(Twice(secret_name)); }
"""
BOSS = """#define SECRET_LOCAL 5
typedef struct { u8 secret_c; } SecretOwn;
static SecretOwn secret_own;
s32 count = 3;
s32 (*const table[])(s32);
s32 (*const table[])(s32) = { Twice };
s32 Twice(s32 secret_name) { return ask(secret_name) * 2; }
void Hurt(SecretBoss *b) { b->secret_a = SECRET_HEALTH + SHARED + THROUGH_ANOTHER + secret_own.secret_c++; }
s32 Again(s32 secret_name) { return ask(secret_name) * 2; }
s32 Tick(SecretBoss *b, Inner *i) { Hurt(b); return Twice(b->secret_b + i->depth + count) + SECRET_LOCAL; }
"""
OTHER = "s32 Other(void) { return outer.inner.depth + Twice(SHARED + ANOTHER) + Fourfold(1); }\n"


def test_nothing_of_a_hidden_file_is_seen(game):
    game.write("include/game.h", HEADER.removesuffix("#endif\n") + DECLARATIONS + "#endif\n")
    game.write("src/boss.c", INCLUDE + BOSS)
    game.write("src/other.c", INCLUDE + OTHER)
    game.ready()
    catalogue = Catalogue(load_config(game.root / "suiko.yaml"), is_exam=True)
    tick, again = catalogue.named(["Tick", "Again"])
    assert again.twins and not catalogue.with_file_hidden(again).twins
    task = catalogue.with_file_hidden(tick)
    assert task.hidden == {"Twice", "Hurt", "Again", "Tick"}
    with prepared_for(catalogue.config, task) as setup, setup.judge(task, []) as judge:
        seen = "\n".join([judge.expanded.text, *judge.expanded.macros.values()])
        assert "secret" not in seen.lower() and "Twice" not in seen
        assert all(map(judge.context.declares, ("Inner", "Outer", "count", "table")))
        assert {"SHARED", "THROUGH_ANOTHER"} <= judge.expanded.macros.keys()
        assert [found.is_from_code for found in callee_prototypes(task, judge).values()] == [True, True]
        prompt = build_prompt(catalogue, setup, task, judge, print).text
        assert "secret" not in prompt.lower() and "s32 Other(void) {" in prompt
        header = Reader(game.root, places=setup.remainder(task.home).places).read("include/game.h", 1, 99)
        assert "secret" not in header.lower() and "Outer" in header

    (result,) = game.results("bench", "Tick", "--hide", "file", "--stages", "lift,tidy", "-j", 1).values()
    assert result["status"] == "matched" and "secret" not in result["source"].lower()
    refused = game.suiko("bench", "--hide", "file")
    assert refused.returncode == 2 and "Add --matched" in refused.stderr
