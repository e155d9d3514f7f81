"""Runs one side on one input."""

import re
import struct
import zlib
from collections.abc import Callable
from typing import Any

import unicorn

from suiko.behaviour import helpers
from suiko.behaviour.alignment import UnalignedAccess, unaligned_accesses
from suiko.behaviour.helpers import UndefinedError
from suiko.behaviour.image import CODE, CODE_END, RETURN, SMALL_DATA, STUB_SIZE, STUBS, Addresses, Image
from suiko.behaviour.inputs import HEAP, HEAP_END, Inputs
from suiko.behaviour.interface import INDIRECT, Interface, Shape, Slot
from suiko.behaviour.memory import ON_STACK, STACK, Memory, is_on_stack
from suiko.behaviour.processors import PROCESSORS, Place, new_processor, places, returns_in_memory
from suiko.behaviour.reals import RealStore, real_stores, unless_nan
from suiko.machine.isa import signed

_WORD = 0xFFFF_FFFF
_PAGE, _READ_AND_WRITE = 0x1000, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
_LANDING = CODE_END - _PAGE
_JUNK = 0x0DEA_D000
_MAX_BLOCK_BYTES = 0x4000
_COPIES = re.compile(r"(?:__aeabi_)?mem(?:cpy|move)[48]?")
_CALLS_VIA = re.compile(r"_call_via_(r\d+|sl|fp|ip)")
_CASES = re.compile(r"__gnu_thumb1_case_([us])([qh])i")
_REGISTER_NUMBERS = {"sl": 10, "fp": 11, "ip": 12} | {f"r{number}": number for number in range(13)}


def _translate(_: object, address: int, access: int, entry: Any, __: object) -> bool:
    """A jump to anywhere else lands on stubs, since Unicorn does not survive a fetch from emulated memory."""
    is_code, is_fetch = CODE <= address & _WORD < CODE_END, access == unicorn.UC_MEM_FETCH
    entry.paddr = _LANDING if is_fetch and not is_code else address & _WORD
    entry.perms = unicorn.UC_PROT_ALL if is_code else unicorn.UC_PROT_EXEC if is_fetch else _READ_AND_WRITE
    return True


class Machine:
    def __init__(self, image: Image, addresses: Addresses, interface: Interface) -> None:
        function = image.function
        self.image, self._addresses, self._interface = image, addresses, interface
        self._isa, self._order = function.isa.name, function.file.byte_order
        self.processor, self._cpu = PROCESSORS[self._isa], new_processor(function)
        self._is_thumb = self._isa == "thumb"
        self.memory: Memory
        self._inputs: Inputs
        # Of the last run: the start and size of each block, with the one before it.
        self.edges: set[tuple[int, int, int]] = set()
        self._last = self._left = 0
        # Instructions run, in all.
        self.work, self._unit = 0, function.isa.unit
        self._ending = ""
        cpu = self._cpu
        cpu.mem_map(CODE, CODE_END - CODE, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        stub = self.processor.returning.to_bytes(4, self._order).ljust(STUB_SIZE, b"\0")
        cpu.mem_write(STUBS, stub * len(addresses.stubs))
        # A pointer that was made up is even, so ARM leaves Thumb mode on its way there.
        landing = PROCESSORS["arm"].returning.to_bytes(4, self._order) * 4 if self._is_thumb else stub
        cpu.mem_write(_LANDING, landing * (_PAGE // STUB_SIZE))
        cpu.mem_write(CODE, bytes(image.code))
        self._callees = {address: name for name, address in addresses.stubs.items()}
        for start, end in ((0, CODE), (CODE_END, 1 << 32)):
            cpu.mmio_map(start, end - start, self._guarded(self._read), start, self._guarded(self._write), start)
        cpu.hook_add(unicorn.UC_HOOK_BLOCK, self._on_block)
        cpu.hook_add(unicorn.UC_HOOK_TLB_FILL, _translate)
        if self._isa == "mips":
            for access in unaligned_accesses(bytes(image.code), self._order):
                cpu.hook_add(unicorn.UC_HOOK_CODE, self._on_unaligned, access, CODE + access.at, CODE + access.at)
        for store in real_stores(function, bytes(image.code)):
            cpu.hook_add(unicorn.UC_HOOK_CODE, self._on_real_store, store, CODE + store.at, CODE + store.at)
        self._call_guarded = self._guarded(self._arrive)
        self._fresh = cpu.context_save()

    def _guarded(self, hook: Callable[..., int | None]) -> Callable[..., int]:
        def run(*arguments: Any) -> int:
            try:
                return (0 if self._ending else hook(*arguments)) or 0
            except UndefinedError:
                self._ending = "undefined"
                return 0

        return run

    def _read(self, _: object, offset: int, size: int, start: int) -> int:
        return self.memory.read(start + offset, size)

    def _write(self, _: object, offset: int, size: int, value: int, start: int) -> None:
        self.memory.write(start + offset, size, value)

    def _on_unaligned(self, _: object, __: int, ___: int, access: UnalignedAccess) -> None:
        base = self._cpu.reg_read(unicorn.mips_const.UC_MIPS_REG_0 + access.base_register)
        self.memory.note_unaligned(base + access.displacement & _WORD, access.is_load)

    def _on_real_store(self, _: object, __: int, ___: int, store: RealStore) -> None:
        if self._real(store.register, store.size) == "NaN":
            self.memory.note_nan(store.size)

    def _on_block(self, _: object, address: int, size: int, __: object) -> None:
        if CODE <= address < STUBS:
            self.edges.add((self._last, address, size))
            self._last, self._left, self.work = address, self._left - size, self.work + size // self._unit
            self._ending = self._ending or "endless" * (self._left < 0)
        else:
            self._call_guarded(address)
        if self._ending:
            self._cpu.emu_stop()

    def run(self, memory: Memory, inputs: Inputs, instructions: int) -> str:
        """Gives `returned`, `endless` or `undefined`."""
        cpu, processor = self._cpu, self.processor
        self.memory, self._inputs, self.edges = memory, inputs, set()
        self._last, self._left, self._ending = 0, instructions * self._unit, ""
        cpu.context_restore(self._fresh)
        cpu.reg_write(processor.stack_pointer, STACK)
        cpu.reg_write(processor.link, RETURN + self._is_thumb)
        if processor.small_data:
            cpu.reg_write(processor.small_data, SMALL_DATA)
        own, start = self._interface.own, self.image.start
        for number, place in enumerate(places(self._isa, own)):
            self._put(place, [("argument", number, word) for word in range(max(1, len(place.words)))])
        try:
            cpu.emu_start(start + self._is_thumb, RETURN)
        except unicorn.UcError:
            return self._ending or "undefined"
        if not self._ending:
            memory.note("return", "", *self._result(own))
        return self._ending or "returned"

    # Arguments and results

    def _stack_word(self, word: int) -> int:
        processor = self.processor
        return (
            int(self._cpu.reg_read(processor.stack_pointer))
            + processor.stack_arguments
            + 4 * (word - len(processor.arguments))
        )

    def _word(self, word: int) -> int:
        registers = self.processor.arguments
        return (
            int(self._cpu.reg_read(registers[word])) & _WORD
            if word < len(registers)
            else self.memory.read(self._stack_word(word), 4)
        )

    def _real(self, register: int, size: int) -> object:
        count = 2 if size == 8 and self._isa == "mips" else 1
        mask = _WORD if self._isa == "mips" else -1
        bits = sum((int(self._cpu.reg_read(register + at)) & mask) << 32 * at for at in range(count))
        # PowerPC holds a float as a double.
        return unless_nan(bits, 8 if self._isa == "powerpc" else size)

    def _set_real(self, register: int, size: int, bits: int) -> None:
        if self._isa == "powerpc":
            widened = struct.pack(">d", struct.unpack(">f", bits.to_bytes(4, "big"))[0]) if size == 4 else b""
            self._cpu.reg_write(register, int.from_bytes(widened, "big") if widened else bits)
        else:
            for at in range(size // 4):
                self._cpu.reg_write(register + at, bits >> 32 * at & _WORD)

    def _made_up(self, slot: Slot, key: object) -> int:
        # A plain word may be a pointer in disguise.
        size = min(slot.size, 4) or 4
        value = self._inputs.get(key, size, slot.kind if slot.kind in ("pointer", "real") else "")
        return signed(value, 8 * size) & _WORD if slot.is_signed else value

    def _put(self, place: Place, keys: list[Any]) -> None:
        if place.real_register:
            self._set_real(place.real_register, place.slot.size, self._inputs.get(keys[0], place.slot.size, "real"))
            return
        for word, key in zip(place.words, keys, strict=True):
            if word < len(self.processor.arguments):
                self._cpu.reg_write(self.processor.arguments[word], self._made_up(place.slot, key))
            else:
                self.memory.write(self._stack_word(word), 4, self._made_up(place.slot, key))

    def _seen(self, slot: Slot, words: list[int]) -> object:
        """What a caller or callee could tell of a value."""
        if slot.kind == "struct":
            return b"".join(word.to_bytes(4, self._order) for word in words)[: slot.size]
        if slot.kind == "real" and self.processor.real_result:
            data = b"".join(word.to_bytes(4, self._order) for word in words)
            return unless_nan(int.from_bytes(data, self._order), len(data))
        if is_on_stack(words[0]) and slot.size == 4:
            return ON_STACK, *(self.memory.lent_byte(at) for at in range(words[0], words[0] + min(slot.reach, 256)))
        return words[0] & (1 << 8 * slot.size) - 1 if slot.size <= 4 else tuple(words)

    def _result(self, shape: Shape) -> list[object]:
        slot, processor = shape.result, self.processor
        if not slot.size or returns_in_memory(self._isa, slot):
            return []
        if slot.kind == "real" and processor.real_result:
            return [self._real(processor.real_result, slot.size)]
        return [
            self._seen(
                slot, [self._cpu.reg_read(register) & _WORD for register in processor.results[: 1 + (slot.size > 4)]]
            )
        ]

    def _give(self, words: list[int]) -> None:
        for register, word in zip(self.processor.results, words, strict=False):
            self._cpu.reg_write(register, word & _WORD)

    # Calls

    def _arrive(self, address: int) -> None:
        if name := self._callees.get(address & ~1):
            self._call(name)
        elif HEAP <= address < HEAP_END and address % STUB_SIZE == 0:
            self._call_outside(INDIRECT, address)
        elif address != RETURN:
            self._inputs.blame(address | 3)
            raise UndefinedError

    def _call(self, name: str) -> None:
        words, memory = [self._word(word) for word in range(4)], self.memory
        if name in helpers.ARITHMETIC:
            self._give(helpers.calculate(name, words, self._order == "big"))
        elif helpers.SOFT_FLOAT.fullmatch(name):
            self._give(_soft_float(name, words))
        elif _COPIES.fullmatch(name) or name == "memset":
            if words[2] > _MAX_BLOCK_BYTES:
                raise UndefinedError
            self.work += 2 * words[2]
            data = [words[1] if name == "memset" else memory.read(words[1] + at, 1) for at in range(words[2])]
            for at, byte in enumerate(data, words[0]):
                memory.write(at, 1, byte)
            self._give(words[:1])
        elif case := _CASES.fullmatch(name):
            table, size = self._cpu.reg_read(self.processor.link) & ~1, 1 + (case[2] == "h")
            entry = self.image.code[table - CODE + size * words[0] :][:size]
            self._cpu.reg_write(
                self.processor.link, table + 2 * int.from_bytes(entry, "little", signed=case[1] == "s") + 1
            )
        elif via := _CALLS_VIA.fullmatch(name):
            self._arrive(self._cpu.reg_read(self.processor.general[_REGISTER_NUMBERS[via[1]]]))
        else:
            self._call_outside(name)

    def _call_outside(self, name: str, target: int = 0) -> None:
        shape, memory, number = self._interface.shape(name), self.memory, len(self.memory.events)
        passed = [(place, list(map(self._word, place.words))) for place in places(self._isa, shape)]
        seen = (
            self._real(p.real_register, p.slot.size) if p.real_register else self._seen(p.slot, words)
            for p, words in passed
        )
        memory.note("call", target & ~1 or name, *seen)
        for at, (place, words) in enumerate(passed):
            if words and is_on_stack(words[0]) and not place.slot.is_read_only:
                memory.lend(words[0], place.slot.reach, ("filled", number, at))
        for register in self.processor.scratch:
            self._cpu.reg_write(register, _JUNK)
        slot, key = shape.result, ("result", name, number)
        if slot.kind == "real" and self.processor.real_result:
            self._set_real(self.processor.real_result, slot.size, self._inputs.get(key, slot.size, "real"))
        elif slot.size:
            self._give([self._made_up(slot, (*key, word)) for word in range(1 + (slot.size > 4))])


def _soft_float(name: str, words: list[int]) -> list[int]:
    width = (
        2 if re.search(r"df[23]?$|dfsi|truncdf|aeabi_c?d", name) and "float" not in name and "extend" not in name else 1
    )
    count = 1 if re.search(r"fix|float|extend|trunc|neg|aeabi_\w+2", name) else 2
    operands = [words[width * at : width * at + width] for at in range(count)]
    value = zlib.crc32(repr((name, sorted(operands) if re.search("add|mul", name) else operands)).encode())
    return [value % 3 - 1] if re.search(r"cmp|__(eq|ne|[lg][te])[sd]f", name) else [value & ~0x7000_0000, value >> 3]
