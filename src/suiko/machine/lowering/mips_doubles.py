"""A double lives in a pair of float registers, and code moves it both whole and a word at a time.

    mtc1 $a2, $f15              f15 = a2
    mtc1 $a3, $f14              f14 = a3;  f14 = pair(f15, f14)
    add.d $f0, $f14, $f14       f0 = f14 + f14;  f1 = first_word(f0)
    mfc1 $v0, $f1               v0 = f1

The even register stands for the whole double. This adds the steps on the right that join and split it.
"""

from collections.abc import Callable
from typing import NamedTuple

from suiko.errors import UnsupportedError
from suiko.machine.lowering.operations import (
    NOTHING,
    Block,
    Call,
    Routine,
    Step,
    Value,
    Var,
    pair,
    replace_in,
    words_of,
)

# Stands for the caller, among the steps that may have written a register.
_CALLER = Step(None, NOTHING, 0)


class Read(NamedTuple):
    step: Step
    # Of the float register.
    number: int


class Doubles:
    def __init__(self, routine: Routine, is_big_endian: bool) -> None:
        self._blocks, self._registers, self._abi = routine.blocks, routine.registers, routine.abi
        self._is_big_endian = is_big_endian
        self._block_of = {step: block for block in self._blocks for step in block.steps}
        self._predecessors: dict[Block, list[Block]] = {block: [] for block in self._blocks}
        for block in self._blocks:
            for successor in block.successors:
                self._predecessors[successor].append(block)
        # Each write of a whole double, with its even register, whose upper word has been put in the odd one.
        self._split: set[tuple[Step, int]] = set()

    def resolve(self, whole_reads: list[Read], word_reads: list[Read], has_odd_singles: bool) -> None:
        for step, number in whole_reads:
            for write in self._last_writes(step, number, self._writes_either(number)):
                if not self._is_whole(write):
                    self._join_after(write, number)
        if not has_odd_singles:
            self._join_passed_on()
        # An upper word that is read shows that a call's result, or a parameter, is a double.
        for step, number in word_reads:
            if number % 2:
                self._make_upper_word(step, number - 1)
        for step, number in word_reads:
            word = self._upper_word(step, number - 1) if number % 2 else self._lower_word(step, number)
            replace_in(step, self._register(number), word)

    def _join_passed_on(self) -> None:
        """A call or a return does not say what size it takes. Only a double has its odd register written."""
        for block in self._blocks:
            for step in list(block.steps):
                if type(step.value) is Call:
                    names = self._abi.float_arguments
                elif block.kind == "return" and step is block.steps[-1]:
                    names = (self._abi.float_result,)
                else:
                    continue
                for number in (int(name[1:]) for name in names):
                    for write in self._last_writes(step, number, self._writes_either(number)):
                        if self._completes_double(write, number):
                            self._join_after(write, number)

    def _completes_double(self, write: Step, even: int) -> bool:
        odd = self._register(even + 1)
        if write.target is odd:
            return True
        if self._is_whole(write):
            return False
        return all(earlier.target is odd for earlier in self._last_writes(write, even, self._writes_either(even)))

    def _join_after(self, write: Step, even: int) -> None:
        join = Step(self._register(even), NOTHING, write.at, write.origin, wide=True)
        self._insert_after(write, join)
        self._make_upper_word(join, even)
        upper, lower = self._register(even + 1), self._lower_word(join, even)
        join.value = pair(upper, lower) if self._is_big_endian else pair(lower, upper)
        self._split.add((join, even))

    def _make_upper_word(self, reader: Step, even: int) -> None:
        """Sees to it that the odd register holds the upper word, on every path to a step."""
        whole, odd = self._register(even), self._register(even + 1)
        for write in self._last_writes(reader, even, lambda step: step.target is odd or self._sets_double(step, even)):
            is_saved_for_caller = write is _CALLER and whole.register not in self._abi.float_arguments
            if write.target is not odd and not is_saved_for_caller and (write, even) not in self._split:
                self._split.add((write, even))
                self._insert_after(write, Step(odd, self._words(even)[0], write.at, implicit=True))

    def _upper_word(self, reader: Step, even: int) -> Value:
        """Named as a part of the double, for as long as the even register holds that."""
        register = self._register(even)
        writes = self._last_writes(reader, even, lambda step: step.target is register)
        is_intact = all((write, even) in self._split for write in writes) and all(
            write.implicit or write.wide for write in self._last_writes(reader, even, self._writes_either(even))
        )
        return self._words(even)[0] if is_intact else self._register(even + 1)

    def _lower_word(self, reader: Step, even: int) -> Value:
        register = self._register(even)
        writes = self._last_writes(reader, even, lambda step: step.target is register)
        are_doubles = {write.wide or (write, even) in self._split for write in writes}
        if len(are_doubles) > 1:
            raise UnsupportedError(f"At offset {reader.at:#x}, $f{even} holds a double on some paths only.")
        return self._words(even)[1] if True in are_doubles else register

    def _words(self, even: int) -> tuple[Value, ...]:
        """The upper word of a double, and the lower."""
        words = words_of(self._register(even))
        return words if self._is_big_endian else words[::-1]

    def _register(self, number: int) -> Var:
        return self._registers[f"f{number}"]

    def _writes_either(self, even: int) -> Callable[[Step], bool]:
        halves = self._register(even), self._register(even + 1)
        return lambda step: step.target in halves

    def _sets_double(self, step: Step, even: int) -> bool:
        return step.wide and step.target is self._register(even)

    @staticmethod
    def _is_whole(write: Step) -> bool:
        return write.wide or write is _CALLER or type(write.value) is Call

    def _last_writes(self, reader: Step, even: int, is_write: Callable[[Step], bool]) -> list[Step]:
        """The last write on each path to a step. A call writes the registers that it need not keep."""
        is_clobbered = self._register(even).register in self._abi.clobbered
        found: dict[Step, None] = {}
        start = self._block_of[reader]
        pending, seen = [(start, start.steps.index(reader))], set[Block]()
        while pending:
            block, end = pending.pop()
            for step in reversed(block.steps[:end]):
                if is_write(step) or (is_clobbered and type(step.value) is Call):
                    found[step] = None
                    break
            else:
                if block is self._blocks[0]:
                    found[_CALLER] = None
                pending += [(source, len(source.steps)) for source in self._predecessors[block] if source not in seen]
                seen.update(self._predecessors[block])
        return list(found)

    def _insert_after(self, earlier: Step, step: Step) -> None:
        block = self._blocks[0] if earlier is _CALLER else self._block_of[earlier]
        block.steps.insert(0 if earlier is _CALLER else block.steps.index(earlier) + 1, step)
        self._block_of[step] = block
