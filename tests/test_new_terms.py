"""A match is written again in the types that the project has now; and what counts against its types."""

import pytest
from support import compilers

from suiko.c.blemishes import type_blemishes
from suiko.c.context import Context
from suiko.c.semantics import Typer, scope_of
from suiko.c.statements import parse_candidate
from suiko.c.transforms.restructuring import Way
from suiko.c.types import Struct
from suiko.lift.shared import Shared
from suiko.machine.function import read_function
from suiko.tidy.new_terms import NewTerms

CONTEXT = """typedef unsigned char u8; typedef struct { short x, y; } Point;
struct Boss { Point at; u8 mode : 3, layer : 5; u8 odd[3]; struct Arm *arm; Point path[4]; unsigned short timer; };
struct Arm { int length, angle; };
void show(Point *), hurt(struct Boss *);
"""
OLD = """struct Unk2_f { u8 pad0[4]; int unk4; };
struct Unk1_f { short unk0, unk2; u8 unk4_0 : 3; u8 unk4_3 : 5; u8 pad5[1]; short unk6; struct Unk2_f *unk8;
    short unkC[8]; short unk1C; };
void hurt(struct Unk1_f *);
int f(struct Unk1_f *p, int i) { hurt(p); BODY }"""


def code(source):
    return read_function(compilers.as_object(compilers.compiled("gcc-arm", source, "-O1 -fno-strict-aliasing")), "f")


@pytest.mark.parametrize(
    ("body", "way", "expected"),
    [
        ("p->unk2++; p->unk4_3 = i; return p->unk8->unk4;", Way.PLAIN, ["p->at.y++", "p->layer = i", "p->arm->angle"]),
        ("show((Point *)&p->unkC[2]); return p->unkC[3];", Way.PLAIN, ["&p->path[1]", "return p->path[1].y"]),
        ("p->unk1C = 1; hurt(p); return p->unk1C;", Way.OLD_TYPES, ["p->timer = 1", "return (short)p->timer"]),
        ("return p->unk6 + p->unk0;", Way.PLAIN, ["((struct Unk1_f *)p)->unk6 + p->at.x"]),
        ("return p->unk8->unk4;", Way.OLD_STRUCTS, ["(struct Unk1_f *)p)->unk8"]),
    ],
)
def test_members_are_found_by_their_offsets(body, way, expected):
    old = OLD.replace("BODY", body)
    new = NewTerms(old, "f", Context(CONTEXT), Shared({})).written(way)
    assert "int f(struct Boss *p, int i)" in new and "void hurt" not in new
    assert [part for part in expected if part not in new] == []
    assert ("struct Unk1_f {" in new) == any("Unk1_f" in part for part in expected)
    before, after = code(CONTEXT.replace(", hurt(struct Boss *)", "") + old), code(CONTEXT + new)
    assert [row.opcode for row in before.rows] == [row.opcode for row in after.rows]


def test_macros_are_not_taken_for_functions_or_numbers():
    old = OLD.replace("BODY", "p = DATA_OF(i); show(NULL); return HALF(p->unk2) + *REGISTER;")
    new = NewTerms(old, "f", Context(CONTEXT), Shared({})).written(Way.PLAIN, ["DATA_OF", "NULL", "HALF", "REGISTER"])
    assert "p = DATA_OF(i); show(NULL); return HALF(p->at.y) + *REGISTER;" in " ".join(new.split())


def test_the_only_struct_on_offer_that_fits_is_taken():
    old = "struct Unk1_f { u8 pad0[4]; int unk4; }; void *get(void); int f(void) { return ((struct Unk1_f *)get())->unk4; }"
    offered = Shared({"call@0x2": Struct("Arm"), "call@0x8": Struct("Boss")})
    assert "((struct Arm *)get())->angle" in NewTerms(old, "f", Context(CONTEXT), offered).written(Way.PLAIN)
    assert not NewTerms(old, "f", Context(CONTEXT), Shared({})).has_news


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("int f(struct Own *p) { return p->a; }", {"own struct"}),
        ("int f(struct Boss *p) { return ((struct Own *)p)->a; }", {"struct cast"}),
        ("int f(struct Boss *p) { return ((int (*)(void))show)(); }", {"function cast"}),
        ("int f(struct Boss *p, void *g) { show((Point *)p); return ((int (*)(void))g)(); }", set()),
        ("int f(struct Boss *p, struct Own *other) { return p->timer + other->a; }", set()),
    ],
)
def test_what_counts_against_a_matchs_types(function, expected):
    unit, scope = parse_candidate("struct Own { int a; };" + function, "f", Context(CONTEXT))
    assert type_blemishes(unit.function, Typer(scope_of(unit, scope)), ["Own"], [Struct("Boss")], []) == expected
