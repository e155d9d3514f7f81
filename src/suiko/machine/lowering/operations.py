"""The lifter's intermediate representation, the IR: blocks of steps, each of which puts a value somewhere.

    ldrh r1, [r0, #10]        r1 = u16[r0 + 10]
    subs r1, #1               r1 = r1 - 1
    strh r1, [r0, #10]        u16[r0 + 10] = r1

Delay slots, flags, address halves and literal pools do not get this far. Blocks and steps are changed in place. A value
never is, so steps and snapshots can share it, and it knows from the start which variables it reads.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from suiko.machine.isa import signed
from suiko.machine.lowering.abi import Abi
from suiko.machine.lowering.operators import Operator
from suiko.machine.objects import Symbol

# What stands in place of a register's name for a parameter, a stack slot and the result of a call.
PARAMETER, STACK, RESULT = "parameter", "stack", "result"


class Var:
    """A register at first; later one of the separate values that it holds. Two are never equal."""

    __slots__ = ("home", "moved_to", "partial", "register")
    has_effect = False

    def __init__(self, register: str, home: int | None = None) -> None:
        self.register = register
        # Where it was kept on the stack, if anywhere.
        self.home = home
        # Some path reads it before any write.
        self.partial = False
        # The register that it was moved to, to keep it.
        self.moved_to = ""

    @property
    def variables(self) -> tuple["Var", ...]:
        return (self,)

    @property
    def is_parameter(self) -> bool:
        return self.register == PARAMETER

    @property
    def is_stack_slot(self) -> bool:
        return self.register == STACK

    @property
    def is_call_result(self) -> bool:
        return self.register == RESULT

    def __repr__(self) -> str:
        return f"Var({self.register!r})"


class _Leaf:
    __slots__ = ()
    variables: tuple[Var, ...] = ()
    has_effect = False


@dataclass(slots=True, unsafe_hash=True)
class Const(_Leaf):
    value: int


@dataclass(slots=True, unsafe_hash=True)
class Address(_Leaf):
    symbol: Symbol
    offset: int


@dataclass(slots=True, unsafe_hash=True)
class Frame(_Leaf):
    """An address on the stack, counted from the stack pointer at entry."""

    offset: int


@dataclass(slots=True, unsafe_hash=True)
class Entry(_Leaf):
    """What the caller passed in one word of the arguments, or in a float register."""

    word: int
    floating: bool = False


class _Compound:
    """A value with others inside it. Passes ask these things of every step many times, so they are worked out once."""

    __slots__ = ("_hash", "has_effect", "variables")
    # Once for each time that it reads one.
    variables: tuple[Var, ...]
    # Whether it calls, or reads something volatile.
    has_effect: bool
    _hash: int

    def _gather(self, inner: tuple["Value", ...], has_effect: bool) -> None:
        variables: tuple[Var, ...] = ()
        for value in inner:
            variables += value.variables
            has_effect = has_effect or value.has_effect
        self.variables, self.has_effect, self._hash = variables, has_effect, 0

    def _remember(self, hashed: int) -> int:
        self._hash = hashed
        return hashed


@dataclass(slots=True)
class Load(_Compound):
    """A place in memory. As a step's target, it is stored to."""

    address: "Value"
    size: int
    signed: bool = False
    floating: bool = field(default=False, compare=False)
    volatile: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        self._gather((self.address,), self.volatile)

    def __hash__(self) -> int:
        return self._hash or self._remember(hash((self.address, self.size, self.signed)))


@dataclass(slots=True)
class Op(_Compound):
    """`size` is that of the floats involved; for a conversion between floats, of the result."""

    operator: Operator
    args: tuple["Value", ...]
    size: int = 4

    def __post_init__(self) -> None:
        self._gather(self.args, has_effect=self.operator is Operator.AFTER and type(self.args[0]) is Load)

    def __hash__(self) -> int:
        return self._hash or self._remember(hash((self.operator, self.args, self.size)))


@dataclass(slots=True)
class Call(_Compound):
    """The first of `args` is the callee. `stack` is the stack pointer at the call."""

    args: tuple["Value", ...]
    at: int
    stack: int = 0

    def __post_init__(self) -> None:
        self._gather(self.args, has_effect=True)

    def __hash__(self) -> int:
        return self._hash or self._remember(hash((self.args, self.at, self.stack)))


Value: TypeAlias = Var | Const | Address | Frame | Entry | Load | Op | Call
Ending = Literal["goto", "branch", "switch", "return"]
ZERO = Const(0)
NOTHING = Op(Operator.NOTHING, ())
# In place of an instruction's offset, for what happens before the first.
ON_ENTRY = -1


@dataclass(slots=True, eq=False)
class Step:
    target: Var | Load | None
    value: Value
    # The offset of its instruction.
    at: int
    # Those of all the instructions that have been folded into it.
    origin: tuple[int, ...] = ()
    # Implied by a call or a wide write, not written by the compiler.
    implicit: bool = False
    # It writes a double.
    wide: bool = False

    @property
    def reads(self) -> tuple[Var, ...]:
        """Each variable, once for each time that it is read."""
        if type(self.target) is Load:
            return self.value.variables + self.target.variables
        return self.value.variables

    @property
    def has_effect(self) -> bool:
        """Whether it stores, calls, or reads something volatile."""
        return type(self.target) is Load or self.value.has_effect

    def copy(self) -> "Step":
        return Step(self.target, self.value, self.at, self.origin, self.implicit, self.wide)

    def absorb(self, other: "Step") -> None:
        """Notes that it now does the other step's work too."""
        self.origin += tuple([at for at in other.origin if at not in self.origin])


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


def op(operator: Operator, *args: Value | int, size: int = 4) -> Op:
    return Op(operator, tuple([const(arg) if isinstance(arg, int) else arg for arg in args]), size)


def pair(first: Value, second: Value) -> Op:
    """A value of 64 bits, from its words in the order that memory has them. Which is the upper one is C's concern."""
    return Op(Operator.PAIR, (first, second))


def words_of(value: Value) -> tuple[Value, ...]:
    return Op(Operator.FIRST_WORD, (value,)), Op(Operator.SECOND_WORD, (value,))


def is_word_of(value: Value) -> bool:
    return type(value) is Op and value.operator in (Operator.FIRST_WORD, Operator.SECOND_WORD)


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
    """Applies a change to every part, innermost first. A part in which nothing changes is not copied."""
    if type(value) is Op:
        if args := _rebuilt_arguments(value.args, change):
            value = Op(value.operator, args, value.size)
    elif type(value) is Load:
        value = at_address(value, rebuilt(value.address, change))
    elif type(value) is Call and (args := _rebuilt_arguments(value.args, change)):
        value = Call(args, value.at, value.stack)
    return change(value)


def _rebuilt_arguments(args: tuple[Value, ...], change: Callable[[Value], Value]) -> tuple[Value, ...] | None:
    """None if all stay as they are."""
    new_args, is_changed = [], False
    for old in args:
        new = rebuilt(old, change)
        new_args.append(new)
        is_changed = is_changed or new is not old
    return tuple(new_args) if is_changed else None


def rebuild_step(step: Step, change: Callable[[Value], Value]) -> None:
    step.value = rebuilt(step.value, change)
    if type(step.target) is Load:
        step.target = at_address(step.target, rebuilt(step.target.address, change))


def replaced(value: Value, old: Value, new: Value) -> Value:
    return rebuilt(value, lambda part: new if part == old else part)


def replace_in(step: Step, old: Value, new: Value) -> None:
    rebuild_step(step, lambda value: new if value == old else value)


def substitute(step: Step, values: Mapping[Var, Value]) -> None:
    if not values.keys().isdisjoint(step.reads):
        rebuild_step(step, lambda value: values.get(value, value) if type(value) is Var else value)
