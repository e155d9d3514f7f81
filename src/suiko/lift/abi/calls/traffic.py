"""What the stack shows about parameters and arguments.

sw   a0, 32(sp)     a parameter is put in its home, in the caller's frame
sw   t6, 16(sp)     stored before a call and never loaded: the call's fifth argument
jal  many
"""

from suiko.lift.abi.accesses import Access, stack_use, word_start
from suiko.lift.ir import graph
from suiko.machine.lowering.abi import WORD, Abi
from suiko.machine.lowering.operations import Block, Call, Frame, Load, Registers, Step, Var


class StackTraffic:
    def __init__(self, blocks: list[Block], abi: Abi) -> None:
        self.calls: list[Step] = []
        # For each call, the stores since the call before, by the offset of each word in them.
        self.stores_before: dict[Step, dict[int, Access]] = {}
        # The words that the function loads, or takes the address of. They are no arguments of its calls.
        self.read: set[int] = set()
        # For each word of the function's own arguments, the stores of its register to its home.
        self.home_stores: dict[int, list[Access]] = {}

        stores: dict[int, Access] = {}
        saving_return_address = _first_use_of_link_register(blocks, abi)
        for step in graph.all_steps(blocks):
            if use := stack_use(step):
                self.read.update(word_start(load.offset) for load in use.loads)
                self.read.update(map(word_start, use.taken))
                if (store := use.store) and step is not saving_return_address:
                    stores.update(dict.fromkeys(range(store.offset, store.offset + store.place.size, WORD), store))
                    self._note_home_store(store, abi)
            if type(step.value) is Call:
                self.calls.append(step)
                self.stores_before[step] = stores
                stores = {}

    def _note_home_store(self, store: Access, abi: Abi) -> None:
        stored = store.step.value
        if not abi.has_homes or type(stored) is not Var or type(store.place.address) is not Frame:
            return
        word = abi.word_at(store.offset)
        if abi.word_in(stored.register) == word:
            self.home_stores.setdefault(word, []).append(store)

    @property
    def homed(self) -> set[int]:
        """The words of the function's own arguments that it stores in their homes."""
        return set(self.home_stores)

    def idle_home_stores(self) -> set[Step]:
        """Those that are never loaded again. A compiler makes them for a parameter that it has no use for."""
        idle: set[Step] = set()
        for stores in self.home_stores.values():
            idle.update(store.step for store in stores if store.offset not in self.read)
        return idle


def _first_use_of_link_register(blocks: list[Block], abi: Abi) -> Step | None:
    """ARM may pop the return address straight into the program counter, and then it looks as if it were never read."""
    for step in blocks[0].steps:
        if any(type(value) is Var and value.register == abi.link_register for value in (step.target, step.value)):
            return step
    return None


def argument_word(word: int, abi: Abi, registers: Registers, stack: int = 0) -> Var | Load:
    """Where a word of the arguments travels, for a call made with the stack pointer at `stack`."""
    if word < abi.register_words:
        return registers[abi.arguments[word]]
    return Load(Frame(stack + abi.home(word)), WORD)
