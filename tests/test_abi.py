"""Where each calling convention puts arguments."""

import pytest

from suiko.machine.lowering.abi import AAPCS, MIPS_EABI, MIPS_O32, Shape

CHAR, INT, LONG_LONG = Shape(1, 1, False), Shape(4, 4, False), Shape(8, 8, False)
FLOAT, DOUBLE = Shape(4, 4, True), Shape(8, 8, True)
VECTOR = Shape(12, 4, False)
ABIS = {"aapcs": AAPCS, "o32": MIPS_O32, "eabi": MIPS_EABI}


def places(abi, shapes, is_variadic=False):
    """As `a0 a2,a3 sp+16`."""

    def word(number):
        return abi.arguments[number] if number < abi.register_words else f"sp+{abi.home(number)}"

    return " ".join(
        place.float_register or ",".join(map(word, range(place.word, place.end)))
        for place in abi.place(shapes, is_variadic)
    )


@pytest.mark.parametrize(
    ("abi", "shapes", "expected"),
    [
        ("aapcs", [CHAR, INT, INT, INT, CHAR, INT], "r0 r1 r2 r3 sp+0 sp+4"),
        ("aapcs", [INT, LONG_LONG, INT], "r0 r2,r3 sp+0"),
        ("aapcs", [INT, INT, INT, LONG_LONG], "r0 r1 r2 sp+0,sp+4"),
        ("aapcs", [INT, Shape(8, 4, False)], "r0 r1,r2"),
        ("aapcs", [FLOAT, DOUBLE], "r0 r2,r3"),
        ("aapcs", [INT, INT, VECTOR], "r0 r1 r2,r3,sp+0"),
        ("o32", [CHAR, INT, INT, INT, CHAR, INT], "a0 a1 a2 a3 sp+16 sp+20"),
        ("o32", [INT, LONG_LONG, INT], "a0 a2,a3 sp+16"),
        ("o32", [FLOAT, FLOAT, FLOAT], "f12 f14 a2"),
        ("o32", [FLOAT, DOUBLE, INT], "f12 f14 sp+16"),
        ("o32", [DOUBLE, INT], "f12 a2"),
        ("o32", [FLOAT, INT, FLOAT], "f12 a1 a2"),
        ("o32", [INT, FLOAT], "a0 a1"),
        ("o32", [VECTOR, VECTOR], "a0,a1,a2 a3,sp+16,sp+20"),
        ("eabi", [INT] * 10, "a0 a1 a2 a3 t0 t1 t2 t3 sp+0 sp+4"),
        ("eabi", [INT, INT, INT, LONG_LONG, INT], "a0 a1 a2 t0,t1 t2"),
        ("eabi", [*[INT] * 7, LONG_LONG], "a0 a1 a2 a3 t0 t1 t2 sp+0,sp+4"),
    ],
)
def test_arguments_are_placed_by_the_convention(abi, shapes, expected):
    assert places(ABIS[abi], shapes) == expected


def test_o32_passes_no_float_register_to_a_variadic_function():
    assert places(MIPS_O32, [DOUBLE, FLOAT], is_variadic=True) == "a0,a1 a2"


@pytest.mark.parametrize(("abi", "home_bytes"), [("aapcs", 0), ("o32", 16), ("eabi", 0)])
def test_the_first_word_on_the_stack_lies_above_the_homes(abi, home_bytes):
    assert ABIS[abi].home_bytes == home_bytes
    assert ABIS[abi].word_at(home_bytes) == len(ABIS[abi].arguments)


def test_a_register_carries_its_word():
    assert [MIPS_O32.word_in(register) for register in ("a3", "f12", "f14", "t0")] == [3, 0, 1, None]
    assert [MIPS_EABI.word_in(register) for register in ("a3", "t0", "t3", "t4")] == [3, 4, 7, None]
