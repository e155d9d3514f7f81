"""The rewrites, and the search that strings them together."""

import json
import random
from collections import defaultdict
from itertools import islice
from types import SimpleNamespace

import pytest
from support import compilers, samples
from support.emulator import Machine, link

from suiko.c import tree
from suiko.c.context import Context
from suiko.c.printer import preamble_text, text
from suiko.c.statements import parse_candidate
from suiko.lift.picks import Key
from suiko.search.blame import NO_BLAME, Blame
from suiko.search.draft import Draft
from suiko.search.engine import Search
from suiko.search.experience import Experience
from suiko.search.moves import Moves, combined, located
from suiko.search.picking import Relifter
from suiko.search.points import Start
from suiko.search.replay import moves_again, recorded
from suiko.search.rewrites import REWRITES, Safety

CONTEXT = Context(samples.CONTEXT)
# Shapes that the samples lack, under the name and signature of one of them.
OTHER_SHAPES = [
    "s32 counted_loop(s32 n) { s32 i, t, u, pad; u16 *p; t = 0; p = gTable; for (i = 0; i < 4; i++) { t += *p; p++; }"
    " for (u = 3; u >= 0; u--) { t += ask(1); } i = 0; do { t = t * 3; i++; } while (i < 3); return t; }",
    "s32 counted_loop(s32 n) { s32 t; if (n == 1) { t = 4; } else if (n == 2 || n == 5) { t = ask(n); } else { t = 9; }"
    " gCount = t; gTable[1] = t; t = n; if (n < 0) { t = -n; } if (t > 3) { return 1; } return 0; }",
    "extern s32 gCount; s32 ask_many(s32, s32, s32, s32, s32, s32);"
    "s32 counted_loop(s32 n) { s32 t = n; t = gCount; gCount = t + 1; t = t + 1; t *= 2; return ask_many(n, t, 0xFF, (t + n) * 4, 0, 0) > 3; }",
    "s32 counted_loop(s32 n) { s32 i, t; for (i = 0, t = 1; i < (u8)n; i++) { t += i; }"
    " for (i = 0; i < 8; i += 2) { gTable[i] = t; gTable[i + 1] = t; } return t; }",
    "s32 counted_loop(s32 n) { s32 filler; filler = n; gThings[0].kind = -2; fill((u8 *)&filler); return n; }",
    "s32 counted_loop(s32 n) { u16 *p; p = &gTable[n & 3]; ask(*p); gTable[n & 3] = 2; return gTable[n & 3]; }",
    "s32 counted_loop(s32 n) { if (n > 1) { tell(n, 1); if (ask(n)) { gCount = 2; } } return 0; }",
    "s32 counted_loop(s32 n) { return *(u16 *)((u8 *)gTable + ((n & 0x78) >> 2)); }",
    "s32 counted_loop(s32 n) { s32 t; t = ask(n); gThings[1].id = t; tell(t + 16, 0); tell(n + 16, 1); return t; }",
    "s32 counted_loop(s32 n) { s32 t; t = (u16)gThings[0].at.x + n; ask((s16)t); gThings[0].at.x = t & 7; return n * -5; }",
    "s32 counted_loop(s32 n) { switch (n) { case 0: ask(1); break; case 3: tell(1, 2); break; case 2: default: tell(1, 2); break; } return 0; }",
    "s32 counted_loop(s32 n) { if (n & 1) { if (n & 2) { ask(1); goto end; } ask(2); } tell(n, 3); end: return n; }",
    "s32 counted_loop(s32 n) { if (n & 1) { if (n & 2) { goto in; } ask(2); } else { in: if (n & 4) { ask(3); } } return 1; }",
    "s32 counted_loop(s32 n) { if (n & 1) { if (n & 2) { ask(1); } else { if (n & 4) { goto in; } ask(2); } } else { in: ask(3); } return 1; }",
    "s32 counted_loop(s32 n) { if (n & 1) { if (n & 2) { if (n & 4) { goto late; } ask(1); } return 1; late: ask(2); } return 0; }",
    "s32 counted_loop(s32 n) { s32 i; for (i = 0; i < 3; i++) { if (n & 1) { if (n & 2) { goto in; } ask(i); continue; }"
    " if (n & 4) { in: tell(i, 1); if (n & 8) { break; } } ask(7); } if (n & 16) { goto out; } if (n & 32) { goto out; } ask(9); out: return i; }",
    "s32 counted_loop(s32 n) { switch (n & 3) { case 0: if (n & 4) { goto in; } break; case 1: ask(1); in: ask(2); case 2: ask(3); break; } return 0; }",
]
# As if the target's frame were 16 bytes larger, with its first local 8 bytes further down.
SLOTS = frozenset([(-48, -32), (-12, -4)])
SOURCES = [*samples.ALL.items(), *(("counted_loop", source) for source in OTHER_SHAPES)]


def draft_of(name, source):
    return Draft(*parse_candidate(source, name, CONTEXT), is_declared=False, slots=SLOTS)


def offers(rewrite, draft):
    return [edit for node in draft.nodes if type(node) in rewrite.kinds for edit in rewrite.edits(draft, node)]


def batch(name, units):
    return "".join(
        text(unit.function).replace(f" {name}(", f" v{number}(", 1) + "\n" for number, unit in enumerate(units)
    )


@pytest.mark.parametrize("rewrite", REWRITES, ids=lambda rewrite: rewrite.name)
def test_a_rewrite_gives_c_that_compiles_and_keeps_the_meaning_if_it_says_so(rewrite):
    rng, made = random.Random(rewrite.name), defaultdict(list)
    drafts = [(name, source, draft_of(name, source)) for name, source in SOURCES]
    offered = [(name, source, draft, edit) for name, source, draft in drafts for edit in offers(rewrite, draft)]
    assert offered, "no sample has a place for it"
    for name, source, draft, edit in rng.sample(offered, min(len(offered), 24)):
        unit = draft.apply([edit])
        assert text(parse_candidate(text(unit), name, CONTEXT)[0].function).split() == text(unit.function).split()
        made[name, source].append(unit)
    for (name, source), units in made.items():
        flags = "-O1 -w -Wno-error=return-mismatch"
        data = compilers.compiled("mips", samples.CONTEXT + source + batch(name, units), flags)
        if rewrite.safety is not Safety.RISKY:
            machine = Machine(link(data))
            for number, unit in enumerate(units):
                same = (machine.observe(name, seed, f"v{number}") == machine.observe(name, seed) for seed in range(12))
                assert all(same), text(unit)


def tangle(rng):
    """A function of nested tests and loops, with two labels and forward jumps to them."""
    bits, lines, depth = iter(range(1, 100)), [], 0
    for _ in range(14):
        test, kind = f"n >> {next(bits) % 6} & 1", rng.choices(range(6), (4, 1, 3, 2, 4, 0.5))[0]
        if kind < 2 and depth < 3:
            lines.append(f"if ({test}) {{" if kind == 0 else f"for (; i < {next(bits)}; i += 5) {{")
            depth += 1
        elif kind == 2 and depth:
            opener = _opener(lines)
            lines.append("} else {" if opener.startswith("if") and rng.random() < 0.6 else "}")
            depth -= lines[-1] == "}"
        else:
            lines.append(f"if ({test}) {{ return {next(bits)}; }}" if kind == 5 else f"ask({next(bits)});")
    lines += "}" * depth
    for label in ("one", "two"):
        to = rng.randrange(1, len(lines) + 1)
        lines.insert(to, f"{label}: ask({next(bits)});")
        for _ in range(rng.choice((1, 1, 2))):
            lines.insert(rng.randrange(to), f"if (n >> {rng.randrange(6)} & 1) {{ goto {label}; }}")
    return f"s32 counted_loop(s32 n) {{ s32 i = 0; {' '.join(lines)} return 0; }}"


def _opener(lines):
    open_blocks = []
    for line in lines:
        if line.startswith("}"):
            open_blocks.pop()
        if line.endswith("{"):
            open_blocks.append(line)
    return open_blocks[-1]


@pytest.mark.parametrize("seed", range(12))
def test_removing_a_goto_keeps_the_meaning(seed):
    source = tangle(random.Random(seed))
    draft = draft_of("counted_loop", source)
    units = [
        draft.apply([edit]) for name in ("structure_goto", "goto_as_condition") for edit in offers(named(name), draft)
    ]
    machine = Machine(
        link(compilers.compiled("mips", samples.CONTEXT + source + batch("counted_loop", units), "-O1 -w"))
    )
    for number, unit in enumerate(units):
        for run in range(16):
            assert machine.observe("counted_loop", run, f"v{number}") == machine.observe("counted_loop", run), text(
                unit
            )


@pytest.mark.parametrize("seed", range(4))
def test_any_walk_of_rewrites_stays_c(seed):
    rng = random.Random(seed)
    for name, source in rng.sample(SOURCES, 10):
        draft = draft_of(name, source)
        for _ in range(40):
            if edits := offers(rng.choice(REWRITES), draft):
                draft = Draft(draft.apply([rng.choice(edits)]), draft.outer, False)
        assert preamble_text(parse_candidate(text(draft.unit), name, CONTEXT)[0]) == preamble_text(draft.unit)


def test_edits_in_different_places_combine():
    draft = draft_of("f", "void f(s32 a, s32 b) { gCount = a + b; gScale = a * b; }")
    swap, move = named("swap_operands"), named("move_statement")
    combined = draft.apply([offers(move, draft)[0], *offers(swap, draft)])
    assert text(combined.function.body).split("\n")[1:3] == ["gScale = b * a;", "gCount = b + a;"]


def named(name):
    return next(rewrite for rewrite in REWRITES if rewrite.name == name)


def test_a_member_is_not_taken_for_the_local_of_its_name():
    draft = draft_of("f", "void f(void) { s32 kind; gThings[0].kind = 1; }")
    assert offers(named("open_block"), draft) == []


def test_masking_in_place_is_an_assignment_and_takes_no_address():
    draft = draft_of("f", "s32 f(s32 a) { s32 t; t = a; a &= 7; return t + a; }")
    assert offers(named("inline_variable"), draft) == []
    assert "u8 a" in "".join(text(draft.apply([edit])) for edit in offers(named("retype_variable"), draft))


# Without optimisation, every one of these shows in the code.
TRUE = """\
s32 f(s32 a, s32 b) {
    s32 i;
    if (a > 5) { tell(a, 1); } else { tell(b - a, 2); }
    for (i = 0; i < b; i++) { gCount += ask(i) * a; }
    switch (a) { case 1: ask(3); break; case 4: tell(0, 0); break; }
    return i;
}
"""
DRAFT = """\
#define LIMIT 5
s32 f(s32 a, s32 b) {
    s32 i;
    if (a <= LIMIT) { tell(b - a, 2); } else { tell(a, 1); }
    i = 0;
    if (i < b) { do { gCount += a * ask(i); i++; } while (i < b); }
    if (a == 1) { ask(3); } else if (a == 4) { tell(0, 0); }
    return i;
}
"""


@pytest.mark.parametrize("compiler", ["thumb", "powerpc"])
def test_search_fixes_arms_loop_form_and_switch_in_a_persons_draft(project, compiler):
    project.configure(compiler, samples.CONTEXT, "-O0").task("f", TRUE).write("draft.c", DRAFT)
    done = project.suiko("search", "f", "draft.c", "--budget", 100)
    assert done.returncode == 0 and project.check(done.stdout).matched
    assert (project.root / "draft.c").read_text() == DRAFT


def test_a_seed_and_a_count_give_the_same_result_on_any_number_of_cores(project):
    project.configure("thumb", samples.CONTEXT, "-O0").task("f", TRUE).write(
        "draft.c", DRAFT.replace("ask(3)", "ask(77)")
    )
    first, second, other_seed = (
        project.results("search", "f", "draft.c", "--max-candidates", 600, "--budget", 200, "-j", jobs, "--seed", seed)[
            "f"
        ]
        for jobs, seed in ((1, 1), (3, 1), (1, 2))
    )
    figures = [
        (result["source"], result["candidates"], result["stages"][0]["outputs"])
        for result in (first, second, other_seed)
    ]
    assert figures[0] == figures[1] != figures[2]


def test_a_draft_that_does_not_compile_is_an_error_with_its_line(project):
    project.configure("thumb", samples.CONTEXT).task("f", TRUE).write("draft.c", DRAFT.replace("ask(3)", "ask(3"))
    done = project.suiko("search", "f", "draft.c")
    assert done.returncode == 2 and "line 7" in done.stderr


@pytest.mark.parametrize(
    ("use", "types"),
    [
        ("ask(t)", {"u32", "s16", "u16", "u8", "s8"}),
        ("t == 0x660B", {"u32", "s16", "u16"}),
        ("(s16)t < 0", {"u32", "s16", "u16", "s8"}),
        ("0xFF < t", {"u32", "s16", "u16"}),
        ("*(u8 *)t", {"u32"}),
    ],
)
def test_a_type_is_not_offered_if_it_would_decide_a_test_or_cut_a_pointer(use, types):
    draft = draft_of("f", f"s32 f(void) {{ s32 t; t = gCount; return {use}; }}")
    retype = named("retype_variable")
    assert {text(draft.apply([edit]).function.body).split()[1] for edit in offers(retype, draft)} == types


def lifter_with_one_pick(drafts):
    """Stands in for the lifter. Each statement's origin is its number from the end, which the pick does not change."""
    key = Key("inline", 4)

    def lift(chosen):
        unit, scope = parse_candidate(drafts[chosen.get(key, 0)], "f", CONTEXT)
        items = unit.function.body.items
        body = [
            item if isinstance(item, tree.Declare) else tree.altered(item, origin=(4 * (len(items) - number),))
            for number, item in enumerate(items)
        ]
        unit = tree.Unit(unit.preamble, tree.altered(unit.function, body=tree.Block(tuple(body))))
        return Start(unit, scope, {key: (2, chosen.get(key, 0))}, "lifted")

    return lift


def test_a_pick_is_changed_after_an_edit_and_the_edit_is_kept():
    lift = lifter_with_one_pick(
        ["void f(s32 a, s32 b) { gCount = 1; tell(a + b, 0); }", "void f(s32 x, s32 y) { gCount = 2; tell(x + y, 0); }"]
    )

    def cost(function):
        """The other pick does so much harm alone that its draft is never edited. After the swap, it is the match."""
        if "gCount = 2" in function:
            return 0 if "tell(y + x, 0);" in function else 1000
        return 10 if "tell(b + a, 0);" in function else 20

    def score(sources):
        return [
            SimpleNamespace(
                cost=cost(function),
                blame=frozenset([4]),
                misshapen=frozenset(),
                output=hash(function),
                slots=frozenset(),
            )
            for _, function in sources
        ]

    search = Search(score, "agbcc", is_declared=True, lifter=Relifter(lift, {"inline"}, 10), patience=10**6)
    match = next(best for best in islice(search.run([lift({})]), 30) if best and best.cost == 0)
    assert (match.trail, match.root) == (("inline", "swap_operands"), "lifted")
    assert search.pick_tallies["inline"].helped == 1 < search.pick_tallies["inline"].tried


@pytest.mark.parametrize("seed", range(3))
def test_edits_replayed_on_the_same_draft_give_the_same_c(seed):
    rng = random.Random(seed)
    for name, source in rng.sample(SOURCES, 8):
        unit, scope = parse_candidate(source, name, CONTEXT)
        edited, replayed = (Draft(located(unit, range(0, 4000, 4)), scope, False) for _ in range(2))
        for _ in range(6):
            move = Moves(edited, NO_BLAME, Experience("ido"), rng).single()
            again = moves_again(replayed, recorded(edited, [move]))
            edited, replayed = (Draft(combined(*step), scope, False) for step in ((edited, [move]), (replayed, again)))
            assert text(replayed.unit) == text(edited.unit), move.rewrite.name


def test_a_run_reports_how_often_each_rewrite_was_tried_and_helped(project):
    project.configure("gcc-thumb", samples.CONTEXT, "-O0")
    project.task("g", "void g(s32 a) { if (a > 5) { ask(1); } else { ask(2); } }")
    project.write("draft.c", "void g(s32 a) { if (a <= 5) { ask(2); } else { ask(1); } }")
    result = project.results("search", "g", "draft.c", "-j", 1)["g"]
    assert result["rewrites"]["swap_arms"] == {"tried": 1, "helped": 1}
    rows = json.loads(project.suiko("report", "--edits", "--json").stdout)["edits"]
    assert {"name": "swap_arms", "kind": "rewrite", "tried": 1, "helped": 1, "matches": 1} in rows
    assert sum(row["tried"] for row in rows) <= result["candidates"]
    assert "swap_arms rewrite 1 1 100.0% 1" in " ".join(project.suiko("report", "--edits").stdout.split())


def test_a_wrong_instruction_is_blamed_before_the_registers_that_it_disturbs():
    wrong_instruction, wrong_register, right = 0, 100, 200
    blame = Blame(frozenset([wrong_instruction, wrong_register]), frozenset([wrong_instruction]))
    assert blame.weight([wrong_instruction]) > blame.weight([wrong_register]) > blame.weight([right])
    only_registers = Blame(frozenset([wrong_register]), frozenset())
    assert only_registers.weight([wrong_register]) == blame.weight([wrong_instruction])
