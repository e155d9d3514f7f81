"""Machine code as neutral operations. Delay slots, flags, address halves and literal pools do not get this far."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from suiko.machine.isa import signed
from suiko.machine.objects import Symbol


@dataclass(slots=True, eq=False)
class Var:
    """A register at first; later one of the separate values that it holds."""

    register: str
    # Some path reads it before any write.
    partial: bool = False
    # Where it was kept on the stack, if anywhere.
    home: int | None = None
    # The register that it was moved to, to keep it.
    moved_to: str = ""

    def __repr__(self) -> str:
        return f"{self.register}.{id(self) >> 4 & 0xFFF:x}"


@dataclass(slots=True, unsafe_hash=True)
class Const:
    value: int


@dataclass(slots=True, unsafe_hash=True)
class Address:
    symbol: Symbol
    offset: int


@dataclass(slots=True, unsafe_hash=True)
class Frame:
    """An address on the stack, counted from the stack pointer at entry."""

    offset: int


@dataclass(slots=True, unsafe_hash=True)
class Entry:
    """What the caller passed in one word of the arguments, or in a float register."""

    word: int
    floating: bool = False


@dataclass(slots=True, unsafe_hash=True)
class Load:
    """A place in memory. As a step's target, it is stored to."""

    address: "Value"
    size: int
    signed: bool = False
    floating: bool = field(default=False, compare=False)
    volatile: bool = field(default=False, compare=False)


@dataclass(slots=True, unsafe_hash=True)
class Op:
    """`size` is that of the floats involved; for a conversion between floats, of the result."""

    name: str
    args: tuple["Value", ...]
    size: int = 4


@dataclass(slots=True, unsafe_hash=True)
class Call:
    """The first of `args` is the callee. `stack` is the stack pointer at the call."""

    args: tuple["Value", ...]
    at: int
    stack: int = 0


Value: TypeAlias = Var | Const | Address | Frame | Entry | Load | Op | Call
Ending = Literal["goto", "branch", "switch", "return"]
ZERO = Const(0)
NOTHING = Op("nothing", ())


@dataclass(slots=True, eq=False)
class Step:
    target: Var | Load | None
    value: Value
    at: int
    # Of the instructions that have been folded into this one.
    origin: tuple[int, ...] = ()
    # Implied by a call or a wide write, not written by the compiler.
    implicit: bool = False
    wide: bool = False

    def copy(self) -> "Step":
        return Step(self.target, self.value, self.at, self.origin, self.implicit, self.wide)


@dataclass(slots=True, eq=False)
class Block:
    """Unless it ends in a plain `goto`, its last step is the condition, selector or result.

    A branch's successors are the taken one, then the other. A switch has one for each case, then the default.
    """

    at: int
    steps: list[Step] = field(default_factory=list)
    kind: Ending = "goto"
    successors: list["Block"] = field(default_factory=list, repr=False)
    cases: list[int] = field(default_factory=list)

    @property
    def body(self) -> list[Step]:
        return self.steps if self.kind == "goto" else self.steps[:-1]


class Abi(NamedTuple):
    arguments: tuple[str, ...]
    results: tuple[str, str]
    clobbered: frozenset[str]
    # The first word of arguments has a place on the stack too.
    has_homes: bool
    hardware: range
    float_arguments: tuple[str, ...] = ()
    float_result: str = ""

    def home(self, word: int) -> int:
        return 4 * (word if self.has_homes else word - len(self.arguments))


class Registers(dict[str, Var]):
    def __missing__(self, name: str) -> Var:
        self[name] = Var(name)
        return self[name]


class Routine(NamedTuple):
    blocks: list[Block]
    registers: Registers
    abi: Abi
    # What the epilogue tells, if anything.
    returns_value: bool | None = None


def is_float_register(name: str) -> bool:
    return name[0] == "f" and name[1:].isdigit()


def const(value: int) -> Const:
    return Const(signed(value))


def op(name: str, *args: Value | int, size: int = 4) -> Op:
    return Op(name, tuple([const(arg) if isinstance(arg, int) else arg for arg in args]), size)


def pair(first: Value, second: Value) -> Op:
    """A value of 64 bits, from its words in the order that memory has them. Which is the upper one is C's concern."""
    return Op("pair", (first, second))


def words_of(value: Value) -> tuple[Value, ...]:
    return Op("first word", (value,)), Op("second word", (value,))


def is_word_of(value: Value) -> bool:
    return type(value) is Op and value.name in ("first word", "second word")


def parts(value: Value) -> list[Value]:
    """The value and everything inside it, outermost first."""
    found = [value]
    for part in found:
        if type(part) is Op or type(part) is Call:
            found += part.args
        elif type(part) is Load:
            found.append(part.address)
    return found


def step_parts(step: Step) -> list[Value]:
    """Everything that a step evaluates."""
    return parts(step.value) + parts(step.target.address) if type(step.target) is Load else parts(step.value)


def at_address(load: Load, address: Value) -> Load:
    return load if address is load.address else Load(address, load.size, load.signed, load.floating, load.volatile)


def rebuilt(value: Value, change: Callable[[Value], Value]) -> Value:
    """Apply a change to every part, innermost first."""
    if type(value) is Op:
        value = Op(value.name, tuple([rebuilt(arg, change) for arg in value.args]), value.size)
    elif type(value) is Load:
        value = at_address(value, rebuilt(value.address, change))
    elif type(value) is Call:
        value = Call(tuple([rebuilt(arg, change) for arg in value.args]), value.at, value.stack)
    return change(value)


def rebuild_step(step: Step, change: Callable[[Value], Value]) -> None:
    step.value = rebuilt(step.value, change)
    if type(step.target) is Load:
        step.target = at_address(step.target, rebuilt(step.target.address, change))


def replaced(value: Value, old: Value, new: Value) -> Value:
    return rebuilt(value, lambda part: new if part == old else part)


def replace_in(step: Step, old: Value, new: Value) -> None:
    rebuild_step(step, lambda value: new if value == old else value)


def substitute(step: Step, values: Mapping[Var, Value]) -> None:
    if values:
        rebuild_step(step, lambda value: values.get(value, value) if type(value) is Var else value)
