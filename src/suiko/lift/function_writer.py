"""Writes the function: its signature, its locals and its statements."""

from functools import cached_property, partial
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.frames import laid_out
from suiko.c.printer import declarator, text
from suiko.c.scope import Entity
from suiko.c.tokens import IDENTIFIER
from suiko.c.tree import Declare, Stmt
from suiko.c.types import VOID, Array, Float, Int, Pointer, Signature, Struct, Type, is_nameable
from suiko.errors import UnsupportedError
from suiko.lift import graph
from suiko.lift.algebra import by_constant, operands
from suiko.lift.bitfields import written_bits
from suiko.lift.call_writer import CallWriter
from suiko.lift.dataflow import Dataflow
from suiko.lift.inference import Inference
from suiko.lift.structure import Writer
from suiko.lift.variables import interfere, narrow_parameter, narrow_variable
from suiko.machine.operations import NOTHING, Block, Entry, Frame, Load, Step, Var, parts


class Local(NamedTuple):
    declaration: Declare
    # Its place on the stack, if the code shows one.
    home: int | None


class FunctionWriter(CallWriter):
    def __init__(self, inference: Inference, blocks: list[Block], bottom: int) -> None:
        super().__init__(inference)
        self.blocks, self.bottom = blocks, bottom
        self.interface, self.picks = inference.interface, inference.picks
        self.flow = Dataflow(blocks)
        self.narrow.update(self.interface.narrow)
        self.locals: list[Local] = []
        self._statements: dict[Block, list[Stmt]] = {}
        self._reserved = {self.setting.function.name, *(self.setting.name_of(value) for value in inference.slots)}
        self._sharers: dict[object, list[Var]] = {}
        self._result: tree.Name | None = None
        self.parameters = self._parameters()
        self.returns = self._returns()
        self._declare_self()
        self._declare_locals()
        self.writer = Writer(self.statements, self.condition, self.integer, self.leave)

    def new_name(self, stem: str, ctype: Type) -> str:
        names = (stem + str(number) * (number > 1) for number in range(1, 1 << 16))
        name = next(name for name in names if self.declarations.is_free(name) and name not in self._reserved)
        self.scope.entities[name] = Entity("object", ctype)
        return name

    # The signature

    def _parameters(self) -> list[Declare]:
        declared = self.interface.declared
        in_memory = {found.word: found for found in self.inference.stack.objects if found.word is not None}
        listed: list[Declare] = []
        if declared and declared.parameters is not None:
            types = self.setting.passed_types(declared)
            names = [""] * self.setting.returns_in_memory(declared) + [*declared.names, *[""] * len(types)]
            entries = [Entry(place.word) for place in self.setting.passing(types)]
        else:
            entries, types = self._guessed_parameters(set(in_memory))
            names = [""] * len(types)
        for index, (entry, ctype) in enumerate(zip(entries, types, strict=True)):
            variable = self.interface.parameters.get(entry)
            if index == 0 and declared and self.setting.returns_in_memory(declared):
                self._result = tree.Name(self.new_name("result", declared.returns))
                self.locals.append(Local(Declare(self._result.name, declared.returns), None))
                self.variables[variable or Var("")] = build.address_of(self._result)
                continue
            name = self.new_name(names[index] or f"arg{len(listed)}", ctype)
            listed.append(Declare(name, ctype))
            if entry.word in in_memory and not entry.floating:
                self.stack_names[in_memory[entry.word].start] = name
            if variable and not (entry.word in in_memory and variable in self.flow.writes):
                self.variables[variable] = tree.Name(name)
        return listed

    def _guessed_parameters(self, in_memory: set[int]) -> tuple[list[Entry], list[Type]]:
        parameters = self.interface.parameters
        live = {entry for entry, variable in parameters.items() if variable in self.flow.reads}
        floats = max((entry.word + 1 for entry in live if entry.floating), default=0)
        count = max(
            [entry.word + 1 for entry in live if not entry.floating]
            + [word + 1 for word in self.interface.homed | in_memory],
            default=0,
        )
        count = self.interface.first_unnamed or count
        entries = [Entry(index, True) for index in range(floats)]
        types = [self.scope.spelled(Float(self.inference.slot(parameters[entry]).floating or 4)) for entry in entries]
        places = self.setting.passing(types)
        for word in range(places[-1].word + places[-1].words if places else 0, count):
            variable = parameters.get(Entry(word), Var(""))
            holder = self.inference.stack.holder(self.setting.abi.home(word))
            if parameters.get(Entry(word - 1)) in self.interface.wide or (holder and holder.word not in (None, word)):
                continue
            slot = self.inference.slot(variable)
            narrow = narrow_parameter(variable, self.blocks)
            if word in in_memory:
                found = next(found for found in self.inference.stack.objects if found.word == word)
                slot = self.inference.object(Frame(found.start))
                ctype = self.declarations.object_type(slot, found.size)
                ctype = (
                    self.declarations.view(slot, found.size) if isinstance(ctype, Array) and found.size > 4 else ctype
                )
            elif variable in self.narrow:
                ctype = self.scope.integer(
                    self.narrow[variable][0], self.narrow[variable][1] or self._is_sign_extended(variable)
                )
            elif narrow and self.interface.declared is None and self.picks.whether("narrow parameter", word, True):
                ctype = self.scope.integer(*narrow)
            else:
                ctype = self.declarations.type_of(slot)
            is_leading = (
                bool(self.setting.abi.float_arguments) and len(types) < 2 and all(isinstance(t, Float) for t in types)
            )
            if (
                isinstance(ctype, Array)
                or (self.scope.size_of(ctype) == 8 and variable not in self.interface.wide and word not in in_memory)
                or (isinstance(ctype, Float) and (is_leading or self.interface.declared))
            ):
                ctype = self.scope.integer(4, True)
            entries.append(Entry(word))
            types.append(ctype)
        return entries, types

    def _returns(self) -> Type:
        if self.interface.declared:
            return self.interface.declared.returns
        if self.interface.returns == "nothing":
            return VOID
        ctype = self.declarations.type_of(self.inference.returned)
        if self.setting.abi.float_result and isinstance(ctype, Float) != (self.interface.returns == "float"):
            return self.scope.integer(4, True) if isinstance(ctype, Float) else self.scope.spelled(Float(4))
        return ctype

    def _declare_self(self) -> None:
        if not self.interface.declared:
            types = tuple(parameter.type for parameter in self.parameters)
            signature = Signature(self.returns, types, self.interface.first_unnamed is not None)
            self.scope.entities[self.setting.function.name] = Entity("object", signature)

    # Locals

    def _declare_locals(self) -> None:
        for found in self.inference.stack.objects:
            if found is self.inference.stack.unnamed_arguments:
                self.unnamed[Frame(found.start)] = self._va_start()
            elif found.start not in self.stack_names:
                ctype = self.declarations.object_type(self.inference.object(Frame(found.start)), found.size)
                self.stack_names[found.start] = self.new_name(f"sp{found.start - self.bottom:X}", ctype)
                self.locals.append(Local(Declare(self.stack_names[found.start], ctype), found.start))
        for variable in dict.fromkeys([*self.flow.writes, *self.flow.reads]):
            if variable not in self.variables:
                ctype = self._variable_type(variable)
                if self._is_updated(variable, ctype) or self._joins_earlier(variable, ctype):
                    continue
                self.variables[variable] = name = tree.Name(self.new_name(self._stem(variable, ctype), ctype))
                self.locals.append(
                    Local(Declare(name.name, ctype), variable.home if (variable.home or 0) < 0 else None)
                )

    def _va_start(self) -> tree.Expr:
        """The address of the first argument that has no name, as the compiler's own `va_start` takes it."""
        last, habits = self.parameters[-1], self.setting.habits
        if habits.name in ("agbcc", "gcc2"):
            return tree.Cast(Pointer(VOID), tree.Call(tree.Name("__builtin_next_arg"), (tree.Name(last.name),)))
        if habits.homes_locals and (self.scope.size_of(last.type) or 1) % 4 == 0:
            return tree.Cast(Pointer(VOID), build.plus(build.address_of(tree.Name(last.name)), 1))
        raise UnsupportedError(f"{self.setting.function.name} uses `va_start` in a way that the lifter cannot write.")

    def _is_updated(self, variable: Var, ctype: Type) -> bool:
        """`x %= 8` leaves the new value in the old one's register, or in its place on the stack."""
        writes, arguments = self.flow.writes.get(variable, []), self.setting.abi.arguments
        if not writes or not self.setting.habits.homes_locals or variable in self.narrow:
            return False
        arrivals = {v: name for at, name in enumerate(arguments) if (v := self.interface.parameters.get(Entry(at)))}
        for own in parts(writes[0].value):
            if type(own) is not Var or own not in self.variables or own in self.narrow:
                continue
            register = own.moved_to or arrivals.get(own) or (own.register if own.register[0] == "s" else "")
            is_in_place = register == variable.register != "stack" or (
                own.home is not None and own.home == variable.home
            )
            declared = self.typer(self.variables[own])
            is_alike = declared == ctype or (
                isinstance(ctype, Int) and isinstance(declared, Int) and declared.size == 4
            )
            rivals = [other for other, name in self.variables.items() if name is self.variables[own]]
            if is_in_place and is_alike and not any(interfere(self.blocks, self._live, variable, r) for r in rivals):
                if self.picks.whether("same register", writes[0].at, True):
                    self.variables[variable] = self.variables[own]
                break
        return variable in self.variables

    def _joins_earlier(self, variable: Var, ctype: Type) -> bool:
        """Values of one type that take turns in a register may have been one variable."""
        sharers = self._sharers.setdefault((variable.register, declarator(ctype), self.narrow.get(variable)), [])
        if (
            sharers
            and variable in self.flow.writes
            and not variable.partial
            and variable.register not in ("stack", "result")
        ):
            is_likely = self.setting.habits.homes_locals and isinstance(ctype, Float)
            is_free = not any(interfere(self.blocks, self._live, variable, other) for other in sharers)
            if is_free and self.picks.whether("same register", self.flow.writes[sharers[0]][0].at, is_likely):
                self.variables[variable] = self.variables[sharers[0]]
                sharers.append(variable)
                return True
        if not sharers and variable in self.flow.writes and not variable.partial:
            sharers.append(variable)
        return False

    @cached_property
    def _live(self) -> dict[Block, set[Var]]:
        return graph.live_in(self.blocks)

    def _variable_type(self, variable: Var) -> Type:
        slot, narrow = self.inference.slot(variable), narrow_variable(variable, self.flow)
        if narrow and not slot.points:
            writes, habits = self.flow.writes[variable], self.setting.habits
            is_loaded = all(type(write.value) is Load for write in writes)
            is_widened = habits.shortens and not narrow[1] and self._is_compared_signed(variable)
            if self.picks.whether("narrow", writes[0].at, not is_widened and (habits.shortens or not is_loaded)):
                self.narrow[variable] = narrow
                return self.scope.integer(narrow[0], narrow[1] or self._is_sign_extended(variable))
        ctype = self.declarations.type_of(slot)
        return ctype if is_nameable(ctype) else Pointer(VOID)

    def _is_compared_signed(self, variable: Var) -> bool:
        tests = (
            operands(read.value, name)
            for read in self.flow.reads.get(variable, ())
            for name in ("lt", "le", "gt", "ge")
        )
        return any(variable in test for test in tests)

    def _is_sign_extended(self, variable: Var) -> bool:
        values = (part for read in self.flow.reads.get(variable, ()) for part in parts(read.value))
        return any((operands(part, "sext8") or operands(part, "sext16")) == (variable,) for part in values)

    def _stem(self, variable: Var, ctype: Type) -> str:
        writes = self.flow.writes.get(variable, [])
        if isinstance(ctype, Pointer):
            name = ctype.to.alias or (ctype.to.tag if isinstance(ctype.to, Struct) else "")
            is_named = isinstance(ctype.to, Struct) and name.isidentifier() and name[0].isupper() and "_" not in name
            return name[0].lower() + name[1:] if is_named and not name.isupper() else "ptr"
        steps = (by_constant(part, "add") for write in writes for part in parts(write.value))
        if isinstance(ctype, Int) and any(step and abs(step[1]) == 1 and variable in parts(step[0]) for step in steps):
            return next((name for name in "ijk" if self.declarations.is_free(name)), "i")
        return "temp" if len(writes) == 1 else "var"

    def _ordered_locals(self, used: set[str]) -> list[Declare]:
        loose = [local.declaration for local in self.locals if local.home is None and local.declaration.name in used]
        homed = sorted(
            (local for local in self.locals if local.home is not None and local.declaration.name in used),
            key=lambda local: local.home or 0,
        )
        loose += [declaration for declaration in self.scratch if declaration.name in used]
        if not self.setting.habits.homes_locals:
            return [local.declaration for local in homed] + loose
        homes = {declaration.name: home or 0 for declaration, home in homed}
        declared = [local.declaration for local in homed] + loose
        return laid_out(declared, homes, self.scope, lambda ctype: Declare(self.new_name("pad", ctype), ctype))

    # Statements

    def statements(self, block: Block) -> list[Stmt]:
        if block not in self._statements:
            steps = (step for step in block.body if type(step.value) is not Entry)
            effects = [(self._effect(step), step.origin) for step in steps]
            self._statements[block] = [
                tree.Evaluate(node, origin=origin) for node, origin in effects if not _is_idle(node)
            ]
        return self._statements[block]

    def _effect(self, step: Step) -> tree.Expr:
        target, value = step.target, step.value
        if type(target) is Var:
            return self.assignment(target, value)
        if type(target) is not Load:
            return self.value(value)
        if self.is_misaligned(target) or (type(value) is Load and self.is_misaligned(value) and target.size == 4):
            return self.misaligned_store(target, value)
        if (written := written_bits(target, value)) and (field := self.bit_field(written[0])):
            return build.assignment(field, self.integer(written[1], written[0].width))
        is_block = type(value) is Load and operands(value.address, "block")
        source_type = self.typer(self.lvalue(value)) if is_block and type(value) is Load else None
        node = self.lvalue(target, source_type, writes=True)
        return build.assignment(node, self.converted(value, self.typer(node)))

    def leave(self, block: Block) -> Stmt:
        step = block.steps[-1]
        # Old compilers let a function with a result end without one.
        is_unset = type(step.value) is Var and step.value not in self.flow.writes and step.value.register != "parameter"
        if step.value == NOTHING or (
            is_unset and step.value not in self.narrow and self.setting.habits.name != "modern"
        ):
            return tree.Return(self._result, origin=step.origin)
        return tree.Return(self.converted(step.value, self.returns), origin=step.origin)

    def with_aliases(self, body: list[Stmt]) -> list[Stmt]:
        """A parameter that is always cast to reach its members was cast once, into a variable."""
        casts: dict[str, tree.Cast] = {}
        fixed = {
            text(self.variables[v])
            for v in self.interface.parameters.values()
            if v in self.variables and self.flow.definition(v)
        }
        for node in tree.walk(tree.Block(tuple(body))):
            if isinstance(node, tree.Field) and isinstance(node.base, tree.Cast) and text(node.base.operand) in fixed:
                casts.setdefault(text(node.base), node.base)
        for number, (spelled, cast) in enumerate(casts.items()):
            if self.picks.whether("alias", -number, True):
                alias = tree.Name(self.new_name("self", cast.type))
                self.locals.insert(0, Local(Declare(alias.name, cast.type), None))
                change = partial(_aliased, spelled, alias)
                body = [tree.Evaluate(tree.Assign("", alias, cast)), *(tree.transform(item, change) for item in body)]
        return body

    def unit(self, body: list[Stmt]) -> tree.Unit:
        whole = tree.Block(tuple(body))
        used = set(IDENTIFIER.findall(text(whole))) - {
            node.name for node in tree.walk(whole) if isinstance(node, Declare)
        }
        function = tree.Function(
            self.setting.function.name,
            self.returns,
            tuple(self.parameters),
            tree.Block((*self._ordered_locals(used), *body)),
            self.interface.first_unnamed is not None,
        )
        # Trying out other ways to write an access leaves declarations that nothing uses.
        needed, preamble = set(IDENTIFIER.findall(text(function))), []
        candidates = [*self.declarations.structs, *self.declarations.externals.values()]
        while fresh := [item for item in candidates if item not in preamble and _name_of(item) in needed | {""}]:
            preamble += fresh
            needed.update(name for item in fresh for name in IDENTIFIER.findall(text(item)))
        return tree.Unit(tree.Block(tuple(item for item in candidates if item in preamble)), function)


def _aliased(spelled: str, alias: tree.Name, node: tree.Node) -> tree.Node:
    return alias if isinstance(node, tree.Cast) and text(node) == spelled else node


def _is_idle(node: tree.Expr) -> bool:
    return (
        isinstance(node, tree.Assign)
        and not node.op
        and isinstance(node.value, tree.Name)
        and text(node.target) == node.value.name
    )


def _name_of(item: Stmt) -> str:
    return item.tag if isinstance(item, tree.StructDefinition) else item.name if isinstance(item, Declare) else ""
