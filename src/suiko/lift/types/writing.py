"""What the passes that declare, write and polish the C read and change."""

from typing import NamedTuple

from suiko.c import tree
from suiko.c.scope import Entity
from suiko.c.semantics import Typer
from suiko.c.tree import Declare, Expr
from suiko.c.types import VOID, Signature, Type
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.lift.types.declarations import Declarations
from suiko.lift.types.inference import Inference
from suiko.machine.lowering.operations import Value, Var


class Local(NamedTuple):
    declaration: Declare
    # Its place on the stack, if the code shows one.
    home: int | None


class Writing:
    def __init__(self, state: State, inference: Inference) -> None:
        self.state, self.setting, self.picks = state, state.setting, state.picks
        self.inference = inference
        self.flow = Dataflow(state.blocks)
        self.declarations = Declarations(inference)
        self.scope = self.declarations.scope
        self.typer = Typer(self.scope)
        self._reserved = {self.setting.function.name, *(self.setting.name_of(value) for value in inference.slots)}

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

        # What writing the calls has shown: the types of the function pointers that were called, by the call's
        # offset, and the callees whose prototypes do not suit their calls.
        self.pointer_signatures: dict[int, Signature] = {}
        self.misdeclared: set[str] = set()

    def new_name(self, stem: str, ctype: Type) -> str:
        """Declares the first of `stem`, `stem2`, `stem3`... that is free."""
        name, number = stem, 1
        while not self.declarations.is_free(name) or name in self._reserved:
            number += 1
            name = f"{stem}{number}"
        self.scope.entities[name] = Entity("object", ctype)
        return name
