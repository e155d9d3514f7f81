"""Decides which parts of the frame are objects: arrays, structs, and variables that have to be in memory.

    call &fill(frame-16)            the address is taken, so an object starts here
    u32[frame-12] = 0               it may be part of that object, or another local
    u32[frame-4] = lr               the object has ended by here

The code shows where an object starts but not where it ends, so its size is a pick.
"""

from collections.abc import Iterable, Iterator

from suiko.lift.abi.accesses import word_start
from suiko.lift.abi.frame.arrays import false_starts, is_array_of
from suiko.lift.abi.frame.slots import fits_variables
from suiko.lift.abi.frame.spills import is_spill, stores_variable
from suiko.lift.abi.frame.survey import Survey, Word
from suiko.lift.ir.algebra import operands
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.state import StackFrame, StackObject, State
from suiko.machine.lowering.abi import DOUBLE_WORD, WORD
from suiko.machine.lowering.operations import Var, parts
from suiko.machine.lowering.operators import Operator

# Nothing shows how many arguments `...` stands for, so the object is made larger than any list of them.
_MAX_UNNAMED_BYTES = 1 << 12
# For each option of the pick "struct parameter": no struct, three floats, two floats.
_STRUCT_PARAMETER_SIZES = (None, 3 * WORD, 2 * WORD)


def find_objects(state: State, survey: Survey) -> StackFrame:
    """The frame with its objects. The surest are found first, and the others fit around them."""
    finder = _Finder(state, survey)
    if state.interface.first_unnamed is not None:
        finder.add_unnamed_arguments(state.interface.first_unnamed)
    finder.guess_struct_parameter()
    finder.take_in_unread_stores()
    finder.add_addressed_objects()
    finder.add_unaddressed_objects()
    finder.add_punned_words()
    return finder.frame


class _Finder:
    def __init__(self, state: State, survey: Survey) -> None:
        self.frame = state.frame._replace(objects=tuple(state.interface.struct_parameters))
        self._setting = state.setting
        self._abi = state.setting.abi
        self._traits = state.setting.traits
        self._picks = state.picks
        self._is_declared = state.interface.declared is not None
        self._survey = survey
        # From here up lie the function's own arguments, and below it its locals.
        self._arguments_start = 0
        # By their starts, for objects that have to reach a store.
        self._least_sizes: dict[int, int] = {}

    def _add(self, found: StackObject) -> None:
        self.frame = self.frame._replace(objects=(*self.frame.objects, found))

    # Arguments

    def add_unnamed_arguments(self, first_word: int) -> None:
        """What `...` stands for is one object, if the function reads it."""
        start = self._abi.home(first_word)
        # The last argument with a name lies in the same row, and a pointer to it may be stepped on to the others.
        last_named = start - WORD
        self._arguments_start = min(0, last_named)
        is_pointed_at = any(offset >= last_named for offset in self._survey.taken)
        is_accessed = any(offset >= start for offset in self._survey.words)
        if is_pointed_at or is_accessed:
            unnamed = StackObject(start, _MAX_UNNAMED_BYTES)
            self._add(unnamed)
            self.frame = self.frame._replace(unnamed_arguments=unnamed)

    def guess_struct_parameter(self) -> None:
        """A vector that is passed by value arrives in words, which are stored in their homes and loaded as floats."""
        if self._is_declared:
            return
        floats = [offset for offset in range(0, self._abi.home_bytes, WORD) if self._is_loaded_as_float(offset)]
        if not floats:
            return
        start = floats[0]
        if start + WORD not in floats or start in self._survey.taken:
            return
        option = self._picks.choose("struct parameter", WHOLE_FUNCTION, len(_STRUCT_PARAMETER_SIZES), 0)
        if size := _STRUCT_PARAMETER_SIZES[option]:
            self._survey.taken[start] = size

    def _is_loaded_as_float(self, offset: int) -> bool:
        word = self._survey.words.get(offset)
        return word is not None and any(load.place.floating for load in word.loads)

    # Objects whose address is taken

    def take_in_unread_stores(self) -> None:
        """What is stored and never loaded is there for a callee, which is given a struct that starts further down.

        copy(&shot.at, at); shot.life = 8; spawn(&shot);
        """
        survey = self._survey
        for offset, word in sorted(survey.words.items()):
            if offset >= self._arguments_start or word.loads or not self._is_past_a_struct(offset):
                continue
            stored_at = min(store.step.at for store in word.stores)
            # A store may lie in the delay slot of the call that it is for.
            given_later = (
                start for start, takers in survey.takers.items() if any(step.at + WORD >= stored_at for step in takers)
            )
            start = max((start for start in given_later if start < offset), default=None)
            is_computed = not all(stores_variable(store, self._setting) for store in word.stores)
            if start is not None and is_computed and _first_between(survey.saved, start, offset) == offset:
                self._least_sizes[start] = offset + WORD - start

    def _is_past_a_struct(self, offset: int) -> bool:
        """An object of unknown size takes in what follows it by itself."""
        below = max((start for start in self._survey.taken if start <= offset), default=None)
        return below is not None and 0 < self._survey.taken[below] <= offset - below

    def add_addressed_objects(self) -> None:
        sure_starts = self._survey.taken.keys() - false_starts(self._survey, self._setting)
        for start, known_size in sorted(self._survey.taken.items()):
            if self.frame.holder(start):
                continue
            if start >= self._arguments_start:
                rest_of_word = WORD - start % WORD
                self._add(StackObject(start, max(rest_of_word, known_size), self._abi.word_at(start)))
            else:
                size = self._size_of_local(start, known_size, sure_starts)
                self._add(StackObject(start, max(size, self._least_sizes.get(start, 0))))

    def _size_of_local(self, start: int, struct_size: int, sure_starts: set[int]) -> int:
        # It ends by the next saved register, or by the top of the frame.
        limit = _first_between(self._survey.saved, start, 0)
        if struct_size and start + struct_size <= limit and not is_array_of(struct_size, start, self._survey):
            return self._size_of_structs(start, struct_size, limit)
        # It ends by the next object too. Where that may be no more than a part of this one, both are offered.
        ends = self._possible_ends(start, _first_between(sure_starts, start, limit))
        ends += self._possible_ends(start, _first_between(self._survey.taken, start, limit))
        ends = list(dict.fromkeys(ends))
        return ends[self._picks.choose("stack object", WHOLE_FUNCTION, len(ends), 0)] - start

    def _size_of_structs(self, start: int, struct_size: int, limit: int) -> int:
        """One struct, or an array of them that is never subscripted by a variable."""
        last_byte = start + struct_size - 1
        stored = [offset for offset, word in self._survey.words.items() if word.stores]
        end = _first_between([*self._survey.taken, *stored], last_byte, limit)
        if self._traits.reserves_slots_for_locals:
            # What is loaded there and never stored can only have been filled by the callee.
            last_loaded = max((offset for offset in self._survey.words if last_byte < offset < end), default=start)
            return min(end - start, ((last_loaded - start) // struct_size + 1) * struct_size)
        # Other compilers leave no room unused, so what is left over holds more of the same.
        count = (end - start) // struct_size
        return count * struct_size

    def _possible_ends(self, start: int, limit: int) -> list[int]:
        """The likeliest first. An object that is too large is harmless to the meaning; one that is too small is not."""
        first_spill = self._first_spill(start, limit)
        ends = [first_spill, limit]
        end_of_use = self._end_of_use(start, first_spill)
        if end_of_use is not None:
            # One that is only read may be a small buffer, which a callee fills.
            is_padded = first_spill - start <= WORD and bool(self._survey.words[word_start(start)].stores)
            if self._traits.reserves_slots_for_locals or is_padded:
                # The room above may belong to locals that live in registers, or be what pads a narrow one to a word.
                ends.insert(0, end_of_use)
            else:
                ends.append(end_of_use)
        ends.append(min(start + WORD, limit))
        return ends

    def _first_spill(self, start: int, limit: int) -> int:
        for offset in sorted(offset for offset in self._survey.words if start < offset < limit):
            if is_spill(self._survey.words[offset], self._survey, self._setting):
                return offset
        return limit

    def _end_of_use(self, start: int, limit: int) -> int | None:
        """Where the unbroken run of used words ends, if the object's first word is used as a scalar would be."""
        first_word = self._survey.words.get(word_start(start))
        if first_word is None or start in self._survey.indexed:
            return None
        # Narrow locals share a word.
        accesses = [access for access in first_word.accesses if start <= access.offset < limit]
        if {access.offset for access in accesses} != {start}:
            return None
        end = start + max(access.place.size for access in accesses)
        next_word = word_start(end + WORD - 1)
        while next_word < limit and next_word in self._survey.words:
            next_word += WORD
            end = next_word
        return min(end, limit)

    # Objects whose address is never taken

    def add_unaddressed_objects(self) -> None:
        """What is kept on the stack though registers are free: an array or a struct, or any local if unoptimised."""
        if self._traits.keeps_locals:
            for found in self._unoptimised_locals():
                self._add(found)
        elif self._traits.spills_only_when_short:
            for found in self._aggregates():
                if self._picks.whether("in memory", WHOLE_FUNCTION, default=True):
                    self._add(found)

    def _unoptimised_locals(self) -> list[StackObject]:
        """Each place that is stored to is a local of its own."""
        found: list[StackObject] = []
        for start, size, word in self._unclaimed_stores():
            if found and start < _end(found[-1]):
                continue
            found.append(StackObject(start, DOUBLE_WORD if self._starts_double(word) else size))
        return found

    def _aggregates(self) -> list[StackObject]:
        """Neighbouring places that are stored to, and are no spills, are the members of one object."""
        found: list[StackObject] = []
        for start, size, word in self._unclaimed_stores():
            if is_spill(word, self._survey, self._setting):
                continue
            if not found or start > _end(found[-1]):
                found.append(StackObject(start, size, is_volatile=size < WORD))
            elif start == _end(found[-1]):
                found[-1] = StackObject(found[-1].start, found[-1].size + size)
        return found

    def _unclaimed_stores(self) -> Iterator[tuple[int, int, Word]]:
        """The start and size of each place among the locals that is stored to and is in no object, from the bottom."""
        for offset, word in sorted(self._survey.words.items()):
            if offset >= self._arguments_start or offset in self._survey.saved or word.is_outgoing:
                continue
            for span in sorted(word.stored):
                if not self.frame.holder(offset + span.start):
                    yield offset + span.start, span.size, word

    def _starts_double(self, word: Word) -> bool:
        """Some machines move a double a word at a time, so it may show only in what the word comes from or goes to."""
        for store in word.stores:
            if store.place.size == DOUBLE_WORD or operands(store.step.value, Operator.FIRST_WORD):
                return True
        return any(type(load.step.target) is Var and self._is_first_of_pair(load.step.target) for load in word.loads)

    def _is_first_of_pair(self, variable: Var) -> bool:
        for read in self._survey.flow.reads.get(variable, ()):
            for part in parts(read.value):
                halves = operands(part, Operator.PAIR)
                if halves and halves[0] is variable:
                    return True
        return False

    def add_punned_words(self) -> None:
        """A word that is stored in one shape and loaded in another can only be said in C through memory."""
        for offset, word in sorted(self._survey.words.items()):
            if self.frame.holder(offset) or self.frame.holder(offset + WORD - 1):
                continue
            if not fits_variables(word, self._setting):
                self._add(StackObject(offset, WORD))


def _first_between(offsets: Iterable[int], start: int, limit: int) -> int:
    """The lowest of the offsets above `start`, or the limit if none comes before that."""
    return min((offset for offset in offsets if start < offset < limit), default=limit)


def _end(found: StackObject) -> int:
    return found.start + found.size
