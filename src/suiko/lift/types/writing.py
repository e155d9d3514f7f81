"""What the passes that declare, write and polish the C read and change."""

from typing import NamedTuple

from suiko.c import structs, tree
from suiko.c.semantics import Typer
from suiko.c.tree import Declare, Expr
from suiko.c.types import VOID, Signature, Type
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.lift.types.declarations import Declarations
from suiko.lift.types.inference import Inference
from suiko.lift.types.invention import Invention
from suiko.machine.lowering.operations import Address, Value, Var


class Local(NamedTuple):
    declaration: Declare
    # Its place on the stack, if the code shows one.
    home: int | None


class Writing:
    def __init__(self, state: State, inference: Inference) -> None:
        self.state, self.setting, self.picks = state, state.setting, state.picks
        self.uses, self.fitting, self.pointer_sums = inference
        self.flow = Dataflow(state.blocks)
        name = self.setting.function.name
        self.declarations = Declarations(self.setting.context, self.setting.paths, name, structs.tags(name))
        self.invention = Invention(self.declarations, self.fitting)
        self.scope = self.declarations.scope
        self.typer = Typer(self.scope)
        # A local must not hide a global that the function uses, though that is not declared yet.
        self._reserved = {self.setting.name_of(value) for value in self.uses.variables if type(value) is Address}
        self._reserved.add(name)

        # The signature. A struct that is returned through a pointer is built in the local `result`.
        self.parameters: list[Declare] = []
        self.returns: Type = VOID
        self.result: tree.Name | None = None

        # How each variable is written, and the name of each stack object by its start.
        self.locals: list[Local] = []
        self.variables: dict[Var, Expr] = {}
        self.stack_names: dict[int, str] = {}
        # Pointers to what has no name of its own.
        self.unnamed: dict[Value, Expr] = {}
        # The size and sign that a narrow variable's register is kept extended from.
        self.narrow: dict[Var, tuple[int, bool]] = dict(state.interface.narrow)
        # Locals that only serve to read a value's bits as another type.
        self.scratch: list[Declare] = []

        self.body = tree.Block(())
        self.unit: tree.Unit | None = None

        # What writing has shown: the types of the function pointers that were called, by the call's offset; the
        # callees whose prototypes do not suit their calls; and the variables that were cast to reach a member.
        self.pointer_signatures: dict[int, Signature] = {}
        self.misdeclared: set[str] = set()
        self.recast_names: set[str] = set()

    def new_scratch(self, ctype: Type) -> tree.Name:
        name = self.declarations.numbered_name("bits")
        self.declarations.reserve(name, ctype)
        self.scratch.append(Declare(name, ctype))
        return tree.Name(name)

    def new_name(self, stem: str, ctype: Type) -> str:
        """Declares the first of `stem`, `stem2`, `stem3`... that is free."""
        name, number = stem, 1
        while not self.declarations.is_free(name) or name in self._reserved:
            number += 1
            name = f"{stem}{number}"
        self.declarations.reserve(name, ctype)
        return name
