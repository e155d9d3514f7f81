"""All that a function can reach, made up as it is read. The stack's addresses differ by side, and so never count."""

from collections.abc import Hashable
from typing import Literal, NamedTuple

from suiko.behaviour.helpers import UndefinedError
from suiko.behaviour.image import Image
from suiko.behaviour.inputs import Inputs

STACK_BOTTOM, STACK, STACK_TOP = 0x7B00_0000, 0x7B0F_0000, 0x7B10_0000
ON_STACK, UNSET = 0x7B7B_7B7B, 0xA5
# With -trapuv, IDO's code fills its frame with this word first.
_IDO_UNSET = 0xFFFA_5A5A
# Added to a byte that was written as part of a NaN.
_OF_NAN = 0x100
_NULL_PAGE, _MAX_BUFFER = 0x1_0000, 0x1000
# How far a register may lie from the address that the code starts with.
_DEVICE_BYTES = 0x10000


class Event(NamedTuple):
    kind: Literal["call", "hardware read", "hardware write", "return"]
    subject: str | int
    values: tuple[object, ...]
    # The bytes that were written since the event before.
    writes: dict[int, int]


def is_on_stack(address: int) -> bool:
    return STACK_BOTTOM <= address < STACK_TOP


def are_alike(left: int, right: int) -> bool:
    """Of two bytes that were written."""
    return left & 0xFF == right & 0xFF or bool(left & right & _OF_NAN)


class Memory:
    def __init__(
        self,
        image: Image,
        inputs: Inputs,
        initial: dict[tuple[int, int], int],
        hardware: tuple[range, ...],
        variables: set[int],
        named_hardware: set[int],
    ) -> None:
        """`initial` is shared by the sides. `variables` are the 256 KiB slots that a call may change."""
        self._constants, self._inputs, self._initial = image.constants, inputs, initial
        self._order, self._hardware, self._variables = image.function.file.byte_order, hardware, variables
        self._named_hardware = named_hardware
        self.events: list[Event] = []
        self.stack: dict[int, int] = {}
        self._written: dict[int, int] = {}
        self._recent: dict[int, int] = {}
        # Buffers on the stack that calls were given, and have filled.
        self._lent: dict[int, Hashable] = {}
        self._filled: set[tuple[int, int]] = set()
        self.epoch = 0
        # The words reached by instructions that need no alignment, and by those that do.
        self.loose_words: set[int] = set()
        self.aligned_words: set[int] = set()
        self._next_is_loose = False
        self._nan_bytes_due = 0

    def note_nan(self, size: int) -> None:
        """Called before the store, which the emulator may make in two halves."""
        self._nan_bytes_due = size

    def note_unaligned(self, address: int, is_load: bool) -> None:
        """Called before the access. The emulator loads one byte and then the whole word, and stores byte by byte."""
        self.loose_words.add(address & ~3)
        self._next_is_loose = is_load and not is_on_stack(address)

    def note(
        self, kind: Literal["call", "hardware read", "hardware write", "return"], subject: str | int, *values: object
    ) -> None:
        """Ordinary writes may move across a hardware access, but not across a call."""
        is_barrier = kind in ("call", "return")
        self.events.append(Event(kind, subject, values, self._recent if is_barrier else {}))
        self._recent = {} if is_barrier else self._recent
        if kind == "call" and self._inputs.clobbers:
            self.epoch += 1
            self._written = {at: byte for at, byte in self._written.items() if at >> 18 not in self._variables}

    def lend(self, address: int, size: int, key: Hashable) -> None:
        self._lent[address] = key
        self._filled.add((address, size))
        for at in range(address, address + size):
            self.stack.pop(at, None)

    def _is_wild(self, address: int) -> bool:
        """Far from any hardware address that the code names, it has come there by a pointer that was made up."""
        if not any(address in span for span in self._hardware):
            return False
        return all(abs(address - named) >= _DEVICE_BYTES for named in self._named_hardware)

    def _check(self, address: int, size: int) -> None:
        if not _NULL_PAGE <= address < (1 << 32) - _NULL_PAGE or address % min(size, 4) or self._is_wild(address):
            self._inputs.blame(address)
            raise UndefinedError
        if size > 1:
            if not self._next_is_loose:
                self.aligned_words.add(address & ~3)
            self._next_is_loose = False

    def before(self, address: int, epoch: int, size: int = 1) -> int:
        """The byte that was there before any write. One that is made up brings the rest of its access along."""
        if address in self._constants:
            return self._constants[address]
        epoch *= address >> 18 in self._variables
        if (address, epoch) not in self._initial:
            start = address - address % size
            made = self._inputs.get(("memory", start, size, epoch), size).to_bytes(size, self._order)
            for at, byte in enumerate(made, start):
                self._initial.setdefault((at, epoch), byte)
        return self._initial[address, epoch]

    def has_touched(self, address: int) -> bool:
        return address in self._written or any((address, epoch) in self._initial for epoch in range(self.epoch + 1))

    def _unwritten_stack(self, address: int, size: int) -> bytes:
        start = max((start for start in self._lent if start <= address < start + _MAX_BUFFER), default=None)
        if start is None:
            return bytes([UNSET]) * size
        words = range(address - start & ~3, address - start + size, 4)
        data = b"".join(self._inputs.get((self._lent[start], word), 4).to_bytes(4, self._order) for word in words)
        return data[(address - start) % 4 :][:size]

    def lent_byte(self, address: int) -> int:
        if address in self.stack or not any(start <= address < start + size for start, size in self._filled):
            return self.stack.get(address, UNSET)
        return self._unwritten_stack(address, 1)[0]

    def read(self, address: int, size: int) -> int:
        places = range(address, address + size)
        if is_on_stack(address):
            stack = self.stack
            rest = b"" if all(map(stack.__contains__, places)) else self._unwritten_stack(address, size)
            return int.from_bytes([stack[at] if at in stack else rest[at - address] for at in places], self._order)
        self._check(address, size)
        if any(address in span for span in self._hardware):
            self.note("hardware read", address, size)
            return self._inputs.get(("hardware", address, len(self.events)), size, "integer")
        written = self._written
        return int.from_bytes(
            [written[at] if at in written else self.before(at, self.epoch, size) for at in places], self._order
        )

    def write(self, address: int, size: int, value: int) -> None:
        value &= (1 << 8 * size) - 1
        mark = _OF_NAN if self._nan_bytes_due else 0
        self._nan_bytes_due = max(0, self._nan_bytes_due - size)
        if is_on_stack(address):
            data = bytes([UNSET]) * size if value == _IDO_UNSET else value.to_bytes(size, self._order)
            self.stack.update(enumerate(data, address))
            return
        self._check(address, size)
        shown = ON_STACK if is_on_stack(value) else value
        if any(address in span for span in self._hardware):
            self.note("hardware write", address, size, shown)
        elif address in self._constants:
            raise UndefinedError
        else:
            self._written.update(enumerate(value.to_bytes(size, self._order), address))
            self._recent.update(enumerate((byte | mark for byte in shown.to_bytes(size, self._order)), address))
