"""What the function takes and returns, and what each of its calls passes. Runs while variables are registers."""

from dataclasses import replace

from suiko.c.types import Float, Signature, Struct, Type, Void
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import operands
from suiko.lift.ir.webs import NEVER_SET, UNSET, Reaching, reaching_writes
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.state import StackObject, State
from suiko.machine.lowering.abi import Passing
from suiko.machine.lowering.operations import (
    NOTHING,
    PARAMETER,
    RESULT,
    Block,
    Call,
    Entry,
    Frame,
    Load,
    Op,
    Registers,
    Step,
    Value,
    Var,
    is_float_register,
    is_word_of,
    op,
    pair,
    parts,
    step_parts,
    words_of,
)
from suiko.machine.lowering.operators import Operator
from suiko.machine.summary import symbol_name

# A struct that arrives in registers has no place on the stack; it is given one far above the real ones.
_REGISTER_HOMES = 0x10000
_MAX_WORDS = 32


def trust_prototypes(state: State) -> None:
    """A prototype that was inferred for a callee is only a guess, which a pick can drop."""
    setting, function = state.setting, state.setting.function
    if not setting.inferred:
        return
    first_uses = {symbol_name(function, row): row.offset for row in reversed(function.rows) if row.reference}
    trusted = {
        name: found
        for name, found in setting.inferred.items()
        if state.picks.whether("callee's prototype", first_uses.get(name, WHOLE_FUNCTION), True)
    }
    state.setting = replace(setting, inferred=trusted)


def resolve_calls(state: State) -> None:
    """Finds the function's parameters and result, and the arguments of its calls."""
    _Calls(state).resolve(state.returns_value)


class _Calls:
    def __init__(self, state: State) -> None:
        setting, registers = state.setting, state.registers
        self.blocks, self.registers, self.setting, self.picks = state.blocks, Registers(registers), setting, state.picks
        self.abi, self.pointer_signatures = setting.abi, setting.pointer_signatures
        self.interface = state.interface
        self.interface.declared = setting.signature(setting.function.name)
        self._used: set[Step] = set()
        self._states: dict[Step, Reaching] = {}
        # By call: the offsets stored to since the last one, and whether from a float register.
        self._stored: dict[Step, dict[int, bool]] = {}
        self._read: set[int] = set()
        self._counts: dict[str, int | None] = {}
        self._first_home_at = 1 << 30
        self._has_floats = any(map(is_float_register, registers))

    def resolve(self, returns_value: bool | None) -> None:
        self._survey_stack()
        self.blocks.insert(0, Block(-1, self._entry_steps(), successors=[self.blocks[0]]))
        calls = [step for step in graph.all_steps(self.blocks) if type(step.value) is Call]
        self._add_results(set(calls))
        exits = [block.steps[-1] for block in self.blocks if block.kind == "return"]
        watched = {*calls, *exits}
        for step, state in reaching_writes(self.blocks, self.abi.clobbered):
            if step in watched:
                self._states[step] = dict(state)
            if step.at >= 0 and not self._is_homing(step):
                self._use(step, state)
        for step in calls:
            self._pass_declared(step)
        for step in calls:
            self._pass_guessed(step)
        self._return(exits, returns_value)

    def _use(self, step: Step, state: Reaching) -> None:
        for part in step_parts(step):
            # A running total is read by its own update, and is no less a result for that.
            if type(part) is Var and part is not step.target:
                self._used |= state.get(part, NEVER_SET)

    def _survey_stack(self) -> None:
        """Note the stores since the last call, which may be the next one's arguments."""
        stored: dict[int, bool] = {}
        for step in graph.all_steps(self.blocks):
            evaluated = step_parts(step)
            address = step.target.address if type(step.target) is Load else NOTHING
            if (
                type(step.target) is Load
                and type(place := (operands(address, Operator.UNALIGNED) or (address,))[0]) is Frame
            ):
                start, is_single = (
                    place.offset,
                    step.target.floating and type(step.value) is Var and step.target.size == 4,
                )
                stored.update(dict.fromkeys(range(start, start + step.target.size, 4), is_single))
                evaluated.remove(place)
            self._read.update(part.offset & ~3 for part in evaluated if type(part) is Frame)
            if type(step.value) is Call:
                self._stored[step], stored = stored, {}

    def _is_homing(self, step: Step) -> bool:
        place, arguments = step.target, self.abi.arguments + self.abi.float_arguments
        if type(place) is not Load or type(place.address) is not Frame or type(step.value) is not Var:
            return False
        word, name = place.address.offset // 4, step.value.register
        if not self.abi.has_homes or name not in arguments or arguments.index(name) % 4 != word:
            return False
        self.interface.homed.add(word)
        if word == 0:
            self._first_home_at = min(self._first_home_at, step.at)
        return place.address.offset not in self._read

    def _word(self, word: int, stack: int = 0) -> Var | Load:
        if word < len(self.abi.arguments):
            return self.registers[self.abi.arguments[word]]
        return Load(Frame(stack + self.abi.home(word)), 4)

    # The function's own parameters

    def _entry_steps(self) -> list[Step]:
        declared, steps = self.interface.declared, []

        def receive(entry: Entry) -> Var:
            variable = self.interface.parameters[entry] = Var(PARAMETER)
            steps.append(Step(variable, entry, -1))
            return variable

        if declared is None or declared.parameters is None:
            words = len(self.abi.arguments)
            above = [offset for offset in self._read if offset >= self.abi.home(words)]
            words += (max(above) - self.abi.home(words - 1)) // 4 if above else 0
            for word in range(self.interface.first_unnamed or min(words, _MAX_WORDS)):
                steps.append(Step(self._word(word), receive(Entry(word)), -1))
            for index, name in enumerate(self.abi.float_arguments):
                steps.append(Step(self.registers[name], receive(Entry(index, True)), -1))
            return steps
        types = self.setting.passed_types(declared)
        for ctype, place in zip(types, self.setting.passing(types, declared.variadic), strict=True):
            words_taken = range(place.word, place.word + place.words)
            if isinstance(ctype, Struct):
                in_registers = not self.abi.has_homes and words_taken[-1] < len(self.abi.arguments)
                start = self.abi.home(place.word) + _REGISTER_HOMES * in_registers
                self.interface.struct_parameters.append(StackObject(start, 4 * place.words, place.word))
                for index, word in enumerate(words_taken[: max(0, len(self.abi.arguments) - place.word)]):
                    steps.append(Step(self._word(word), Load(Frame(start + 4 * index), 4), -1))
                continue
            variable = receive(Entry(place.word))
            if place.float_register:
                steps.append(Step(self.registers[place.float_register], variable, -1, wide=place.words == 2))
            else:
                values = words_of(variable) if place.words == 2 else (variable,)
                steps += [Step(self._word(word), value, -1) for word, value in zip(words_taken, values, strict=True)]
        return steps

    # Calls

    def _prototype(self, call: Call) -> Signature | None:
        return self.setting.signature(self.setting.name_of(call.args[0])) or self.pointer_signatures.get(call.at)

    def _add_results(self, calls: set[Step]) -> None:
        for block in self.blocks:
            block.steps = [
                new for step in block.steps for new in (self._with_results(step) if step in calls else [step])
            ]

    def _with_results(self, step: Step) -> list[Step]:
        assert type(step.value) is Call
        prototype, result = self._prototype(step.value), self.registers[RESULT]
        returns = prototype.returns if prototype else None
        is_wide = returns is not None and not isinstance(returns, Struct) and self.setting.context.size_of(returns) == 8
        words = words_of(result) if is_wide else (result, op(Operator.SECOND_RESULT, result))
        values = dict(zip(self.abi.results, words, strict=True))
        if self.abi.float_result:
            values[self.abi.float_result] = op(Operator.FLOAT_RESULT, result)
        return [step, *(Step(self.registers[name], value, step.at, implicit=True) for name, value in values.items())]

    def _writes(self, step: Step, register: str) -> frozenset[Step]:
        return self._states[step].get(self.registers[register], NEVER_SET)

    def _is_written(self, step: Step, register: str) -> bool:
        return UNSET not in self._writes(step, register)

    def _is_set(self, step: Step, register: str) -> bool:
        return all(
            write is not UNSET and not operands(write.value, Operator.SECOND_RESULT)
            for write in self._writes(step, register)
        )

    def _is_fresh(self, step: Step, register: str) -> bool:
        """Whether a register was set for no other purpose than this step."""
        unused = [write for write in self._writes(step, register) if write not in self._used and not write.implicit]
        return self._is_set(step, register) and any(write.at >= 0 or self._passes_through(register) for write in unused)

    def _passes_through(self, register: str) -> bool:
        """Where the prologue stores every unused parameter, one that is neither used nor stored is passed on."""
        declared, words = self.interface.declared, self.abi.arguments
        if (
            not self.setting.traits.stores_unused_parameters
            or register not in words
            or words.index(register) in self.interface.homed
        ):
            return False
        return bool(declared and declared.parameters) or words.index(register) < max(self.interface.homed, default=0)

    def _argument(self, step: Step, stack: int, ctype: Type, place: Passing) -> Value:
        if place.float_register:
            return op(Operator.FLOAT, self.registers[place.float_register], size=4 * place.words)
        words: list[Value] = [self._word(word, stack) for word in range(place.word, place.word + place.words)]
        for index, word in enumerate(words):
            # What a call left in its second result register is no argument, unless it is a second word.
            if type(word) is Var and not (self._is_written if index else self._is_set)(step, word.register):
                words[index] = Var("unset")
        if isinstance(ctype, Struct):
            return Op(Operator.WORDS, tuple(words))
        return pair(words[0], words[1]) if place.words == 2 else words[0]

    def _pass_declared(self, step: Step) -> None:
        call = step.value
        assert type(call) is Call
        prototype = self._prototype(call)
        if prototype and prototype.parameters is not None:
            types = self.setting.passed_types(prototype)
            places = self.setting.passing(types, prototype.variadic)
            arguments = [self._argument(step, call.stack, *pair) for pair in zip(types, places, strict=True)]
            step.value = replace(call, args=(*call.args, *arguments))
            self.interface.signatures[call.at] = prototype
            self._use(step, self._states[step])

    def _float_arguments(self, step: Step) -> list[Passing]:
        names = self.abi.float_arguments
        count = max((i + 1 for i, name in enumerate(names) if self._is_fresh(step, name)), default=0)
        usable = next((i for i, name in enumerate(names) if not self._is_set(step, name)), len(names))
        # A gap before a later argument is a float that is already in place.
        if not count and usable and any(write.at >= 0 for write in self._writes(step, names[0])):
            count = int(not any(write.at >= 0 for write in self._writes(step, self.abi.arguments[0])))
        count = self.picks.choose("float arguments", step.at, usable + 1, min(count, usable)) if self._has_floats else 0
        sizes = [8 if any(write.wide for write in self._writes(step, name)) else 4 for name in names[:count]]
        return self.setting.passing([Float(size) for size in sizes])

    def _word_counts(self, step: Step, first: int) -> tuple[int, int]:
        """How many words a call seems to pass, and how many it could."""
        call = step.value
        assert type(call) is Call
        names, stored = self.abi.arguments, self._stored[step]
        most = first
        while most < len(names) and self._is_set(step, names[most]) and self.registers[names[most]] is not call.args[0]:
            most += 1
        if most % 2 and most < 3 and all(self._is_fresh(step, name) for name in names[most + 1 : most + 3]):
            most = 4 if most == 1 else most  # The hole before a double.
        likely = max((word + 1 for word in range(first, most) if self._is_fresh(step, names[word])), default=first)
        likely = max([likely, *(word + 1 for word in self._filled_homes(step, call, range(first, most)))])
        # A value is only put in an argument register once the result registers are taken, or to be passed.
        if self.setting.traits.fills_result_registers_first and likely == 0 < most:
            writes = self._writes(step, names[0])
            likely = int(all(not w.implicit and (w.at >= 0 or self._stays_in_register(w, call)) for w in writes))
        # The callee's address goes in the first register that is free.
        if (
            most < len(names)
            and self.registers[names[most]] is call.args[0]
            and all(w.at < 0 for name in names[likely:most] for w in self._writes(step, name))
        ):
            likely = most
        if most >= len(names):
            while (offset := call.stack + self.abi.home(most)) in stored and offset not in self._read:
                likely = most = most + 1
        if likely == 0 < most and not self.abi.has_homes:
            writes = self._writes(step, names[0])
            likely = int(all(type(write.value) is Var for write in writes))
        return likely, most

    def _stays_in_register(self, entry: Step, call: Call) -> bool:
        """A first parameter that the prologue moves to the stack is loaded again for any call that passes it."""
        return entry in self._used and self._first_home_at >= call.at

    def _came_from_float(self, step: Step, word: Value) -> bool:
        if type(word) is Var:
            return all(
                type(write.value) is Var and is_float_register(write.value.register)
                for write in self._writes(step, word.register)
            )
        return type(word) is Load and type(word.address) is Frame and self._stored[step].get(word.address.offset, False)

    def _pass_guessed(self, step: Step) -> None:
        """The arguments that no prototype accounts for."""
        call = step.value
        assert type(call) is Call
        prototype = self.interface.signatures.get(call.at)
        floats = [] if prototype else self._float_arguments(step)
        places = self.setting.passing(self.setting.passed_types(prototype)) if prototype else floats
        first = places[-1].word + places[-1].words if places else 0
        count, most = self._word_counts(step, first)
        if not prototype:
            count = self._agreed_count(step, call, first, count, most)
        elif not prototype.variadic:
            if count == first or not self._contradicts_prototype(step, count):
                return
            del self.interface.signatures[call.at]
        arguments = [op(Operator.FLOAT, self.registers[place.float_register], size=4 * place.words) for place in floats]
        words: list[Value] = [self._word(word, call.stack) for word in range(first, count)]
        if not prototype:
            words = [op(Operator.FLOAT_WORD, word) if self._came_from_float(step, word) else word for word in words]
        if homes := self._filled_homes(step, call, range(first, min(4, count))):
            struct = slice(homes[0] - first, None if homes[-1] == 3 else homes[-1] + 1 - first)
            words[struct] = [Op(Operator.WORDS, tuple(words[struct]))]
        step.value = replace(call, args=(*call.args, *arguments, *words))
        self._use(step, self._states[step])

    def _filled_homes(self, step: Step, call: Call, words: range) -> list[int]:
        """A caller that fills the arguments' places on the stack is passing a struct."""
        offsets = {word: call.stack + 4 * word for word in words} if self.abi.has_homes else {}
        return [word for word, offset in offsets.items() if offset < 0 and offset in self._stored[step]]

    def _contradicts_prototype(self, step: Step, count: int) -> bool:
        """The context can be wrong, but it takes a register set for nothing else to show that."""
        last = self.abi.arguments[min(count, len(self.abi.arguments)) - 1]
        is_shown = count > len(self.abi.arguments) or (
            self._is_fresh(step, last) and any(w.at >= 0 for w in self._writes(step, last))
        )
        return is_shown and self.picks.whether("extra arguments", step.at, True)

    def _agreed_count(self, step: Step, call: Call, first: int, likely: int, most: int) -> int:
        """All calls of one function pass as much as the most telling one, if they can."""
        name = self.setting.name_of(call.args[0])
        if name not in self._counts or not name:
            others = [other for other in self._stored if call.args[0] in parts(other.value)[1:2]] if name else [step]
            spans = [self._word_counts(other, first) for other in others]
            agreed = min(max(span[0] for span in spans), min(span[1] for span in spans))
            self._counts[name] = self.picks.choose("arguments", step.at, most + 1, agreed) if agreed >= likely else None
        count = self._counts[name]
        return likely if count is None or likely > max(4, count) else min(most, count)

    # The result

    def _drop_void_results(self, exits: list[Step]) -> None:
        """Old compilers let a function end without its result, and then what a last call left is none."""
        for step in exits:
            for write in self._writes(step, self.abi.results[0]):
                called = self.interface.signatures.get(write.at)
                if write.implicit and called and isinstance(called.returns, Void) and write not in self._used:
                    write.target = None

    def _ends_in_wide_result(self, exits: list[Step]) -> bool:
        halves = [write for step in exits for name in self.abi.results for write in self._writes(step, name)]
        return bool(halves) and all(is_word_of(w.value) and w not in self._used for w in halves)

    def _return(self, exits: list[Step], returns_value: bool | None) -> None:
        declared, abi = self.interface.declared, self.abi
        value: Value = self.registers[abi.results[0]]
        if declared:
            in_memory = self.setting.returns_in_memory(declared)
            is_float = isinstance(declared.returns, Float) and bool(abi.float_result)
            kind = 0 if isinstance(declared.returns, Void) or in_memory else 2 if is_float else 1
            if kind and self.setting.traits.may_omit_result:
                self._drop_void_results(exits)
                is_made = any(self._is_fresh(step, abi.float_result if is_float else abi.results[0]) for step in exits)
                kind = kind if is_made or self.picks.whether("result", WHOLE_FUNCTION, True) else 0
            if kind == 1 and self.setting.context.size_of(declared.returns) == 8:
                value = pair(value, self.registers[abi.results[1]])
        else:
            names = [name for name in (abi.results[0], abi.float_result) if name]
            fresh = [any(self._is_fresh(step, name) for step in exits) for name in names]
            kind = int(returns_value) if returns_value is not None else fresh.index(True) + 1 if any(fresh) else 0
            if self._ends_in_wide_result(exits) and returns_value is not False:
                kind, value = 1, pair(value, self.registers[abi.results[1]])
            elif returns_value is None:
                usable = [any(self._is_set(step, name) for step in exits) for name in names]
                kind = self.picks.choose(
                    "result", WHOLE_FUNCTION, 1 + (2 if usable[-1] and len(names) > 1 else usable[0]), kind
                )
        self.interface.returns = ("nothing", "word", "float")[kind]
        for step in exits:
            step.value = (NOTHING, value, self.registers[abi.float_result])[kind]
