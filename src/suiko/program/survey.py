"""Reads a function's code, once and without lifting it, for what it does with pointers.

ldr r4, [r0, #8]; ldrh r1, [r4, #2]; adds r0, #16; bl Show

`arg0` has a word at 8, `arg0 8` has a halfword at 2, and `Show` is passed `arg0` plus 16
"""

from collections.abc import Sequence
from itertools import count, takewhile
from typing import Any, NamedTuple

from suiko.lift import routes
from suiko.lift.ir import graph
from suiko.lift.ir.algebra.conditions import SIGNED_ORDERS
from suiko.lift.ir.sums import is_address_like, low_zeros
from suiko.lift.lifter import LOWERINGS, MAX_INSTRUCTIONS
from suiko.lift.routes import Route
from suiko.machine import objects
from suiko.machine.data import ProjectSymbols, datum_at
from suiko.machine.function import Function
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Address, Block, Call, Const, Load, Op, Step, Value, Var
from suiko.machine.lowering.operators import Operator
from suiko.machine.references import has_own_name, named
from suiko.program import loops

_MAX_STEPS = 6
_MAX_ARGUMENT_WORDS = 8
_MAX_TABLE_ROWS = 256
_MAX_ALTERNATIVES = 32
# Routes that lead to nothing that another function could have: the stack, and values that cannot be followed.
_STACK, _UNKNOWN = "?stack", "?"


class Use(NamedTuple):
    """A load or a store, relative to a pointer."""

    offset: int
    size: int
    # Of the array that it is in, if it is indexed.
    stride: int
    is_signed: bool
    is_float: bool
    # Whether the offset was added to a global's address before the index was, as for `table[i][1]`.
    is_column: bool = False
    # Those of its further indices, as of `j` in `a[i].b[j]`. The longest is first.
    inner_strides: tuple[int, ...] = ()

    @classmethod
    def recalled(cls, stored: Any) -> "Use":
        """From the list that JSON makes of it."""
        *fields, inner_strides = stored
        return cls(*fields)._replace(inner_strides=tuple(inner_strides))


class Passed(NamedTuple):
    """A pointer plus an offset; or, with no route, a number."""

    route: Route
    offset: int


class CallSite(NamedTuple):
    at: int
    # Empty for a call through a pointer that may be anything. A call through a table is listed for each entry.
    callee: str
    # By word. Those that the callee does not take hold whatever was left there.
    arguments: tuple[Passed | None, ...]
    # The pointer that is called, if it was loaded from a member or a table.
    through: Route = ""


class Stored(NamedTuple):
    place: Passed
    value: Passed


class Element(NamedTuple):
    """The address of an element of a member array, as it is passed."""

    array: Passed
    stride: int
    callee: str
    word: int


class Length(NamedTuple):
    """A loop takes an index from 0 up to this many elements."""

    array: Passed
    stride: int
    elements: int


class Survey(NamedTuple):
    uses: dict[Route, list[Use]]
    calls: list[CallSite]
    # Of whole words, in no array.
    stores: list[Stored]
    # The parameters and the calls' results that it reads, if only to move them.
    read: list[Route]
    # The stores that are narrower, or into an array.
    other_stores: Sequence[Stored] = ()
    elements: Sequence[Element] = ()
    lengths: Sequence[Length] = ()
    # What is in the result's register wherever it returns, if that is one pointer.
    returned: Route = ""

    @classmethod
    def recalled(cls, stored: Any) -> "Survey":
        """From the lists that JSON makes of it."""
        uses, calls, stores, read, other_stores, elements, lengths, returned = stored
        return cls(
            {route: list(map(Use.recalled, found)) for route, found in uses.items()},
            [
                CallSite(at, name, tuple(one and Passed(*one) for one in passed), through)
                for at, name, passed, through in calls
            ],
            [Stored(Passed(*place), Passed(*value)) for place, value in stores],
            read,
            [Stored(Passed(*place), Passed(*value)) for place, value in other_stores],
            [Element(Passed(*array), *rest) for array, *rest in elements],
            [Length(Passed(*array), *rest) for array, *rest in lengths],
            returned,
        )


NOTHING_SEEN = Survey({}, [], [], [])


class _Known(NamedTuple):
    """`route * factor + offset`, perhaps plus an index times `stride`. A number has no route."""

    route: Route
    offset: int = 0
    factor: int = 1
    stride: int = 0
    is_column: bool = False
    # What the index was made from.
    counter: Route = ""
    # What any further indices are multiplied by. Each is less than the stride; or, with no stride, the factor.
    inner: tuple[int, ...] = ()


# What is in each register, and in each word of the stack by its offset.
_Held = dict[Var | int, _Known]


def can_survey(function: Function) -> bool:
    return function.isa.name in LOWERINGS and function.instructions <= MAX_INSTRUCTIONS


def survey(function: Function, project: ProjectSymbols) -> Survey:
    return _Surveyor(function, project).run()


class _Surveyor:
    def __init__(self, function: Function, project: ProjectSymbols) -> None:
        self._file, self._project = function.file, project
        self._blocks, self._registers, self._abi, _ = LOWERINGS[function.isa.name](function, project).routine()
        self._clobbered = [self._registers[name] for name in self._abi.clobbered]
        self._held: _Held = {}
        self._unknowns = count()
        self._symbols: dict[Route, objects.Symbol] = {}
        self._uses: dict[Route, set[Use]] = {}
        self._calls: list[CallSite] = []
        self._stores: dict[Stored, None] = {}
        self._other_stores: dict[Stored, None] = {}
        self._elements: dict[Element, None] = {}
        self._read: set[Route] = set()
        # For a value that is the address of one global or member on one path, and of another on another: all of those.
        self._either: dict[Route, list[_Known]] = {}
        # For a value that was loaded from a table: where its column starts, and the stride.
        self._tables: dict[Route, _Known] = {}
        # For a value that was narrowed: what from. A loop's counter is, before it is scaled or compared.
        self._narrowed: dict[Route, Route] = {}
        # The places that each index has led to since a loop's test last compared it.
        self._indexed: dict[Route, dict[_Known, None]] = {}
        self._lengths: dict[Length, None] = {}
        # For a byte or a halfword that was loaded from a member: the pointer, and the load.
        self._narrow_loads: dict[Route, tuple[Route, Use]] = {}
        # For the result of a call by name: the callee.
        self._makers: dict[_Known | None, Route] = {}

    def run(self) -> Survey:
        predecessors = graph.predecessors(self._blocks)
        leaving: dict[Block, _Held] = {}
        for block in loops.reverse_postorder(self._blocks[0]):
            known = [leaving[source] for source in predecessors[block] if source in leaving]
            self._held = self._common(known) if known else self._on_entry()
            if latches := [source for source in predecessors[block] if source not in leaving]:
                self._forget_what_changes(loops.loop_of(block, latches, predecessors))
            for step in block.steps:
                self._follow(step)
            if test := loops.counter_test(block, leaving):
                self._note_lengths(test)
            leaving[block] = self._held
        uses = {route: sorted(found) for route, found in self._uses.items()}
        results = {routes.of_result(call.at) for call in self._calls if call.through}
        read = sorted(route for route in self._read if route in results or routes.parameter_word(route) is not None)
        other_stores, elements, lengths = list(self._other_stores), list(self._elements), list(self._lengths)
        returned = self._returned([held for block, held in leaving.items() if block.kind == "return"])
        return Survey(uses, self._calls, list(self._stores), read, other_stores, elements, lengths, returned)

    def _returned(self, exits: list[_Held]) -> Route:
        results = {held.get(self._registers[self._abi.results[0]]) for held in exits}
        only = results.pop() if len(results) == 1 else None
        return only.route if only and only.route in self._uses and only == _Known(only.route) else ""

    def _note_lengths(self, test: loops.CounterTest) -> None:
        counter, limit = self._evaluate(test.counter), self._evaluate(test.limit)
        turns = limit.offset + test.extra_turns
        if counter.factor == 1 and not limit.route and 1 < turns <= _MAX_TABLE_ROWS:
            for place in self._indexed.pop(self._before_narrowing(counter.route), ()):
                self._lengths[Length(Passed(place.route, place.offset), place.stride, turns)] = None

    def _before_narrowing(self, route: Route) -> Route:
        return self._narrowed.get(route, route)

    def _note_index(self, place: _Known) -> None:
        if place.counter and not _is_fixed(place):
            self._indexed.setdefault(place.counter, {})[place] = None

    def _common(self, states: list[_Held]) -> _Held:
        """What holds on every path."""
        first, *others = states
        if not others:
            return dict(first)
        common: _Held = {}
        for at, known in first.items():
            rivals = [other.get(at) for other in others]
            if rivals.count(known) == len(rivals) or self._are_made_alike([known, *rivals]):
                common[at] = known
            elif addresses := self._addresses_among([known, *rivals]):
                common[at] = self._one_of(addresses)
        return common

    def _are_made_alike(self, values: Sequence[_Known | None]) -> bool:
        """After `if (c) t = Create(f); else t = Create(g);`, either result can stand for both."""
        makers = {self._makers.get(value) for value in values}
        return len(makers) == 1 and None not in makers

    def _alternatives(self, known: _Known) -> list[_Known]:
        """What it may be."""
        if known.route not in self._either or known.factor != 1:
            return [self._named(known)]
        moved = (one._replace(offset=one.offset + known.offset) for one in self._either[known.route])
        return [one._replace(stride=known.stride or one.stride) for one in moved]

    def _addresses_among(self, values: Sequence[_Known | None]) -> list[_Known]:
        """Those of globals; or all of them, if they lie in one object. Any others may well be numbers."""
        known = [one for value in values if value for one in self._alternatives(value)]
        if None not in values and _is_followed(known[0]) and known[0].route != _STACK:
            is_one_object = all(one.route == known[0].route and one.factor == 1 for one in known)
            if is_one_object:
                return known
        return [one for one in known if routes.global_name(one.route)]

    def _one_of(self, addresses: list[_Known]) -> _Known:
        known = self._new()
        self._either[known.route] = list(dict.fromkeys(addresses))[:_MAX_ALTERNATIVES]
        return known

    def _on_entry(self) -> _Held:
        held: _Held = {self._registers[self._abi.stack_pointer]: _Known(_STACK)}
        for word in range(_MAX_ARGUMENT_WORDS):
            held[self._place_of(word, 0)] = _Known(routes.of_parameter(word))
        return held

    def _place_of(self, word: int, stack: int) -> Var | int:
        in_registers = self._abi.arguments
        return self._registers[in_registers[word]] if word < len(in_registers) else stack + self._abi.home(word)

    def _forget_what_changes(self, loop: list[Block]) -> None:
        """A pointer that only steps along is into an array. Of anything else that the loop writes, nothing is known."""
        stack_pointer = self._registers[self._abi.stack_pointer]
        amounts = {register: amount for block in loop for register, amount in loops.amounts_stepped(block).items()}
        stepping: _Held = {
            register: known._replace(stride=abs(amount))
            for register, amount in amounts.items()
            if (known := self._held.get(register))
            and known.route
            and not known.stride
            and register is not stack_pointer
        }
        for step in graph.all_steps(loop):
            if type(step.value) is Call:
                self._clobber()
            elif type(step.target) is Var and step.target is not stack_pointer:
                self._held[step.target] = self._new()
        self._held |= stepping

    def _clobber(self) -> None:
        for register in self._clobbered:
            self._held.pop(register, None)

    def _follow(self, step: Step) -> None:
        if type(step.value) is Call:
            self._note_call(step.value)
            return
        value = self._evaluate(step.value)
        if type(step.target) is Var:
            self._held[step.target] = value
        elif type(step.target) is Load:
            self._note_store(step.target, value)

    def _note_store(self, target: Load, value: _Known) -> None:
        place = self._note_use(target, self._evaluate(target.address))
        if target.size != WORD or place.stride:
            if _is_followed(place) and _is_followed(value) and not value.offset:
                self._other_stores[Stored(Passed(place.route, place.offset), Passed(value.route, 0))] = None
        elif place.route == _STACK:
            self._held[place.offset] = value
        elif place.route and (owner := _passed(place)):
            for stored in map(_passed, self._alternatives(value)):
                if stored and stored.route:
                    self._stores[Stored(owner, stored)] = None

    def _note_call(self, call: Call) -> None:
        stack = self._held.get(self._registers[self._abi.stack_pointer], _Known(_STACK)).offset
        held = [self._held.get(self._place_of(word, stack)) for word in range(_MAX_ARGUMENT_WORDS)]
        arguments = [known and (_passed_local(known) or _passed(self._named(known))) for known in held]
        variants = [arguments]
        for word, known in enumerate(held):
            for one in self._alternatives(known) if known and known.route in self._either else ():
                variants.append([*arguments[:word], _passed(one), *arguments[word + 1 :]])
        target = self._evaluate(call.args[0])
        through = target.route if routes.last_step(target.route)[0] and not target.offset else ""
        for callee in self._callees(target) or [""]:
            self._calls += [CallSite(call.at, callee, _without_last_unknowns(one), through) for one in variants]
            for word, known in enumerate(held[: self._abi.register_words]):
                if callee and known and _is_element_of_a_member(known):
                    self._elements[Element(Passed(known.route, known.offset), known.stride, callee, word)] = None
                    self._note_index(known)
        self._clobber()
        result = self._held[self._registers[self._abi.results[0]]] = _Known(routes.of_result(call.at))
        if routes.global_name(target.route):
            self._makers[result] = target.route

    def _callees(self, target: _Known) -> list[str]:
        if target.route in self._tables:
            return self._functions_in(self._tables[target.route])
        return [routes.global_name(function.route) for function in self._alternatives(target)]

    def _functions_in(self, table: _Known) -> list[str]:
        """Those that one column of a table points at."""
        symbol = self._symbols[table.route]
        for file, found in [(self._file, symbol)] if symbol.is_defined else self._project.definitions(symbol.name)[:1]:
            datum = datum_at(file, found, table.offset)
            size = min(datum.end - datum.offset, _MAX_TABLE_ROWS * table.stride)
            column = [entry for at, entry in datum.pointers(0, size).items() if at % table.stride == 0]
            return list(dict.fromkeys(named(file, entry.symbol, entry.addend)[0].name for entry in column))
        return []

    def _note_use(self, load: Load, address: _Known) -> _Known:
        for place in filter(_is_followed, self._alternatives(address)):
            use = Use(place.offset, load.size, place.stride, load.signed, load.floating, place.is_column, place.inner)
            self._uses.setdefault(place.route, set()).add(use)
            self._note_index(place)
        return self._named(address)

    def _named(self, known: _Known) -> _Known:
        """An address in a section, by the symbol that it lies in."""
        if known.route not in self._symbols or has_own_name(self._symbols[known.route]):
            return known
        symbol, offset = named(self._file, self._symbols[known.route], known.offset)
        return (
            known._replace(route=routes.of_global(symbol.name), offset=offset) if has_own_name(symbol) else self._new()
        )

    def _new(self) -> _Known:
        return _Known(f"{_UNKNOWN}{next(self._unknowns)}")

    def _evaluate(self, value: Value) -> _Known:
        if type(value) is Var:
            if value not in self._held:
                self._held[value] = self._new()
            self._read.add(self._held[value].route)
            return self._held[value]
        if type(value) is Const:
            return _Known("", value.value)
        if type(value) is Op:
            return self._operation(value.operator, [self._evaluate(operand) for operand in value.args])
        if type(value) is Load:
            return self._loaded(value)
        if type(value) is not Address:
            return self._new()
        route = routes.of_global(value.symbol.name)
        self._symbols[route] = value.symbol
        return _Known(route, value.offset)

    def _loaded(self, load: Load) -> _Known:
        address = self._evaluate(load.address)
        place = self._note_use(load, address)
        if place.route == _STACK and load.size == WORD and place.stride == WORD:
            return self._from_array(place.offset)
        if place.route == _STACK and load.size == WORD and not place.stride:
            return self._held.get(place.offset) or self._new()
        is_followed = _is_followed(place) and not load.floating and place.route.count(" ") < _MAX_STEPS
        found = _Known(routes.loaded(place.route, place.offset)) if is_followed else self._new()
        if is_followed and load.size < WORD and not place.stride and place.route in self._uses:
            self._narrow_loads[found.route] = place.route, Use(place.offset, load.size, 0, False, False)
        if load.size == WORD and address.stride and address.route in self._symbols:
            self._tables[found.route] = address
        return found

    def _from_array(self, start: int) -> _Known:
        """An element of a local array of pointers is one of those that were put there."""
        elements = takewhile(bool, (self._held.get(offset) for offset in count(start, WORD)))
        stored = [self._named(element) for element in elements if element]
        alike = list(takewhile(lambda element: element.route == stored[0].route, stored))
        addresses = self._addresses_among(alike) if len(alike) > 1 else []
        return self._one_of(addresses) if addresses else self._new()

    def _operation(self, operator: Operator, operands: list[_Known]) -> _Known:
        if operator is Operator.UNALIGNED:
            return operands[0]
        if len(operands) != 2:
            return self._new()
        left, right = operands
        if operator is Operator.SAR or operator in SIGNED_ORDERS:
            self._note_sign(left)
        if operator is Operator.ADD:
            return self._sum(left, right)
        if operator is Operator.SUB:
            return self._sum(left, _times(right, -1))
        if right.route:
            return self._new()
        if left.stride or left.inner:
            # What seemed to be an element's address was a sum of two indices.
            left = self._new()
        if operator is Operator.SHL:
            return _times(left, 1 << (right.offset & 31))
        if operator in (Operator.SHR, Operator.SAR) and left.route and left.factor >= 1 << (right.offset & 31):
            # A narrow index may be extended and scaled at once: shifted up by 16, and then down by 13.
            narrow = self._new()._replace(factor=left.factor >> (right.offset & 31))
            self._narrowed[narrow.route] = self._before_narrowing(left.route)
            return narrow
        if operator is Operator.AND and right.offset > 0 and not right.offset & 1:
            return self._new()._replace(factor=1 << low_zeros(right.offset))
        if operator is Operator.MUL:
            return _times(left, right.offset)
        # MIPS moves a register, and builds a constant, with `or`.
        if operator is Operator.OR and not (left.route and right.offset):
            return left._replace(offset=left.offset | right.offset)
        return self._new()

    def _note_sign(self, value: _Known) -> None:
        """`timer-- > 0` loads a signed halfword without its sign, and shifts it up to the sign bit to compare it."""
        owner, use = self._narrow_loads.get(value.route, ("", None))
        if use and not value.offset and value.factor == 1 << 8 * (WORD - use.size):
            self._uses[owner].add(use._replace(is_signed=True))

    def _sum(self, left: _Known, right: _Known) -> _Known:
        if not left.route or self._rank_as_base(right) > self._rank_as_base(left):
            left, right = right, left
        if not right.route:
            if left.route and left.factor == 1 and not _is_fixed(left) and is_address_like(Const(right.offset)):
                return _Known(*routes.based(left.route, left.offset + right.offset))
            return left._replace(offset=left.offset + right.offset)
        if left.route == right.route and not (left.stride or right.stride or left.inner or right.inner):
            return _Known(left.route, left.offset + right.offset, left.factor + right.factor)
        if left.factor > 1 and right.factor > 1:
            # The offset of `a[i][j]`.
            factor, *inner = sorted({left.factor, right.factor, *left.inner, *right.inner}, reverse=True)
            return self._new()._replace(offset=left.offset + right.offset, factor=factor, inner=tuple(inner))
        if self._rank_as_base(left) == self._rank_as_base(right):
            return self._new()
        is_column = bool(routes.global_name(left.route)) and 0 < left.offset < right.factor
        stride, *inner = sorted({left.stride, abs(right.factor), *left.inner, *right.inner} - {0} or {0}, reverse=True)
        counter = left.counter if stride == left.stride else self._before_narrowing(right.route)
        return _Known(left.route, left.offset + right.offset, 1, stride, is_column, counter, tuple(inner))

    def _rank_as_base(self, known: _Known) -> int:
        """An index of bytes is not scaled. Then the base is the one that has been used as a pointer already."""
        if not known.route or known.factor != 1:
            return 0
        if _is_fixed(known):
            return 4
        if known.route in self._uses or known.route in self._either:
            return 3
        # With an offset, it is likelier a member array than a number.
        return 2 if known.offset > 0 and _is_followed(known) else 1


def _is_fixed(known: _Known) -> bool:
    return known.route == _STACK or bool(routes.global_name(known.route))


def _is_followed(known: _Known) -> bool:
    return known.factor == 1 and bool(known.route) and not known.route.startswith(_UNKNOWN)


def _is_element_of_a_member(known: _Known) -> bool:
    return bool(known.stride) and not known.inner and _is_followed(known) and not _is_fixed(known)


def _times(known: _Known, number: int) -> _Known:
    return _Known(known.route, known.offset * number, known.factor * number if known.route else 1)


def _passed(known: _Known) -> Passed | None:
    is_told = not known.route or (_is_followed(known) and (not known.stride or _is_fixed(known)))
    return Passed(known.route, known.offset) if is_told else None


def _passed_local(known: _Known) -> Passed | None:
    is_local = known.route == _STACK and known.factor == 1 and not known.stride and known.offset < 0
    return Passed(routes.of_local(known.offset), 0) if is_local else None


def _without_last_unknowns(arguments: list[Passed | None]) -> tuple[Passed | None, ...]:
    count = max((word + 1 for word, argument in enumerate(arguments) if argument), default=0)
    return tuple(arguments[:count])
