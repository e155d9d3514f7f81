"""Lists how the function uses each word of its stack frame, and removes the prologue's saving of registers."""

from dataclasses import dataclass, field
from typing import NamedTuple

from suiko.c.types import Pointer, Struct
from suiko.lift.abi.accesses import Access, StackUse, stack_use
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import operands
from suiko.lift.ir.dataflow import Dataflow, blank
from suiko.lift.state import State
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Call, Frame, Step, Var
from suiko.machine.lowering.operators import Operator


class Span(NamedTuple):
    """Some of the bytes of one word."""

    start: int
    size: int


WHOLE_WORD = Span(0, WORD)
# How many bytes above the stack pointer one instruction can store a word, on any machine. This is Thumb's limit.
_SHORTEST_REACH = 1024


@dataclass
class Word:
    """The accesses that touch one aligned word of the frame."""

    loads: list[Access] = field(default_factory=list)
    stores: list[Access] = field(default_factory=list)
    loaded: set[Span] = field(default_factory=set)
    stored: set[Span] = field(default_factory=set)
    # Whether a call takes an argument from it.
    is_outgoing: bool = False

    @property
    def accesses(self) -> list[Access]:
        return self.loads + self.stores


class Survey:
    def __init__(self, state: State) -> None:
        self._state = state
        self.flow = Dataflow(state.blocks)
        # By offset, those that are loaded or stored outright.
        self.words: dict[int, Word] = {}
        # The steps that do that.
        self.steps: set[Step] = set()
        # Where the prologue saves the caller's registers. No object reaches across one.
        self.saved: set[int] = set()
        # Each offset whose address is taken, with the size of the struct that is known to be there, or 0.
        self.taken: dict[int, int] = dict(state.frame.copied)
        # The steps that take each.
        self.takers: dict[int, list[Step]] = {}
        # Those offsets that an index is added to.
        self.indexed: set[int] = set()

        for step in graph.all_steps(state.blocks):
            use = stack_use(step)
            if use is None:
                continue
            if use.store and self._saves_register(step):
                self.saved.add(use.store.offset)
                blank(step)
                continue
            self._note_accesses(step, use)
            self._note_addresses(step, use)
        # A local that is given an unset value first looks like a saved register, until it is put to use.
        self.saved -= self.taken.keys()
        self.saved -= {offset for offset, word in self.words.items() if word.stores}

    def is_stored_through_pointer(self, word: Word) -> bool:
        """Whether a store to it goes by way of another register, though the stack pointer would reach it."""
        frame = self._state.frame
        in_reach = [store for store in word.stores if store.offset < frame.bottom + _SHORTEST_REACH]
        return any(store.step.at not in frame.direct_stores for store in in_reach)

    def _saves_register(self, store: Step) -> bool:
        """What the function never sets, and is no parameter, is the caller's."""
        return type(store.value) is Var and store.value not in self.flow.writes

    def _note_accesses(self, step: Step, use: StackUse) -> None:
        for load in use.loads:
            for word in self._words_touched_by(load):
                word.loads.append(load)
                word.loaded.add(_span(load))
                if type(step.value) is Call:
                    word.is_outgoing = True
        if use.store:
            for word in self._words_touched_by(use.store):
                word.stores.append(use.store)
                word.stored.add(_span(use.store))

    def _words_touched_by(self, access: Access) -> list[Word]:
        self.steps.add(access.step)
        for offset in access.words:
            if offset not in self.words:
                self.words[offset] = Word()
        return [self.words[offset] for offset in access.words]

    def _note_addresses(self, step: Step, use: StackUse) -> None:
        for offset in use.taken:
            self.taken.setdefault(offset, 0)
            self.takers.setdefault(offset, []).append(step)
        for term in operands(step.value, Operator.ADD):
            if type(term) is Frame:
                self.indexed.add(term.offset)
        if type(step.value) is Call:
            self._note_struct_sizes(step.value)

    def _note_struct_sizes(self, call: Call) -> None:
        """A callee that takes a pointer to a struct shows how much lies at the address that it is given."""
        setting = self._state.setting
        signature = self._state.interface.signatures.get(call.at)
        if signature is None:
            return
        for argument, ctype in zip(call.args[1:], setting.passed_types(signature), strict=False):
            if type(argument) is Frame and isinstance(ctype, Pointer) and isinstance(ctype.to, Struct):
                size = setting.context.size_of(ctype.to) or 0
                self.taken[argument.offset] = max(self.taken[argument.offset], size)


def _span(access: Access) -> Span:
    """An access of 64 bits counts as one of each of its words."""
    return Span(access.offset % WORD, min(access.place.size, WORD))
