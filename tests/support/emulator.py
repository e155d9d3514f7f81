"""Links a sample with a real linker, runs it in Unicorn, and reports all that a caller could see."""

import random
import re
import struct
import subprocess
import tempfile
from pathlib import Path

import unicorn
from unicorn import arm_const, mips_const

from suiko.machine import objects
from suiko.machine.isa import signed
from support import compilers, samples

CODE, STUBS, DATA, STACK, END = 0x10000, 0x80000, 0x100000, 0x200000, 0x8F000
GLOBALS = {"gCount": DATA, "gScale": DATA + 8, "gTable": DATA + 0x10, "gThings": DATA + 0x40}
THING_SIZE, THING_NEXT, THING_MASS = 48, 40, 44
THINGS = [GLOBALS["gThings"] + THING_SIZE * index for index in range(4)]
ARGUMENT_WORDS = {"ask": 1, "tell": 2, "ask_many": 6, "show_value": 3}
DIVISIONS = ("__aeabi_idiv", "__aeabi_uidiv", "__aeabi_idivmod", "__aeabi_uidivmod")
CALLEES = (*ARGUMENT_WORDS, "fill", "show", "ask_float", "memcpy", "__aeabi_memcpy4", "__aeabi_memcpy", *DIVISIONS)
INTERESTING = (0, 1, 2, 3, 4, 5, 7, -1, -9, 100, 101, 255, 0x8000, -0x80000000, 0x7FFFFFFF)
# What GCC's Thumb switches call.
CASE_HELPERS = "".join(
    f""".syntax unified; .thumb; .global __gnu_thumb1_case_{name}; .thumb_func; __gnu_thumb1_case_{name}:
    push {{r1}}; mov r1, lr; subs r1, #1; {load} r1, [r1, r0]; lsls r1, #1; add lr, r1; pop {{r1}}; bx lr\n"""
    for name, load in (("uqi", "ldrb"), ("sqi", "ldrsb"))
)


def is_thumb(file):
    return any(symbol.is_thumb and symbol.is_defined for symbol in file.symbols)


def link(data):
    thumb_bit = is_thumb(compilers.as_object(data))
    with tempfile.TemporaryDirectory() as name:
        folder, inputs = Path(name), ["in.o"]
        (folder / "in.o").write_bytes(data)
        if b"__gnu_thumb1_case" in data:
            (folder / "cases.o").write_bytes(compilers.assembled("thumb", CASE_HELPERS))
            inputs.append("cases.o")
        places = GLOBALS | {callee: STUBS + 16 * index + thumb_bit for index, callee in enumerate(CALLEES)}
        (folder / "link.ld").write_text(
            "".join(f"{symbol} = {address};" for symbol, address in places.items())
            + f"SECTIONS {{ .text {CODE} : {{ *(.text*) *(.rodata*) *(.data*) }} /DISCARD/ : {{ *(.ARM.exidx*) }} }}"
        )
        linker = [compilers.ZIG, "ld.lld", "-T", "link.ld", "-e", "0", *inputs, "-o", "out"]
        done = subprocess.run(linker, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return compilers.as_object((folder / "out").read_bytes())


class Machine:
    def __init__(self, linked):
        self.file, self.is_arm = linked, linked.machine == objects.ARM
        self.is_thumb = is_thumb(linked)
        self.order = ">" if linked.byte_order == "big" else "<"
        if self.is_arm:
            self.cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB if self.is_thumb else unicorn.UC_MODE_ARM)
            self.arguments = [arm_const.UC_ARM_REG_R0 + number for number in range(4)]
            self.results, self.scratch = self.arguments[:2], self.arguments
            self.sp, self.link, self.pc = arm_const.UC_ARM_REG_SP, arm_const.UC_ARM_REG_LR, arm_const.UC_ARM_REG_PC
        else:
            endian = unicorn.UC_MODE_BIG_ENDIAN if self.order == ">" else unicorn.UC_MODE_LITTLE_ENDIAN
            self.cpu = unicorn.Uc(unicorn.UC_ARCH_MIPS, unicorn.UC_MODE_MIPS32 | endian)
            self.scratch = [mips_const.UC_MIPS_REG_0 + number for number in range(2, 16)]
            self.results, self.arguments = self.scratch[:2], self.scratch[2:6]
            self.sp, self.link = mips_const.UC_MIPS_REG_SP, mips_const.UC_MIPS_REG_RA
        self.cpu.mem_map(CODE, STACK + 0x1000 - CODE)
        for section in linked.sections:
            if CODE <= section.address < STUBS:
                self.cpu.mem_write(section.address, section.data)
        # Each stub returns at once; the hook does its work.
        stub = (
            self.pack(*[0x47704770 if self.is_thumb else 0xE12FFF1E] * 4)
            if self.is_arm
            else self.pack(0, 0x03E00008, 0, 0)
        )
        self.cpu.mem_write(STUBS, stub * len(CALLEES))
        self.cpu.hook_add(unicorn.UC_HOOK_CODE, self.on_stub, begin=STUBS, end=STUBS + 16 * len(CALLEES))

    def pack(self, *words):
        return struct.pack(f"{self.order}{len(words)}I", *(word & 0xFFFFFFFF for word in words))

    def stack_word(self, word):
        return self.cpu.reg_read(self.sp) + 4 * (word - 4 * self.is_arm)

    def word(self, word):
        if word < 4:
            return self.cpu.reg_read(self.arguments[word])
        return struct.unpack(self.order + "I", self.cpu.mem_read(self.stack_word(word), 4))[0]

    def number(self):
        return self.rng.choice(INTERESTING) if self.rng.random() < 0.7 else self.rng.getrandbits(32)

    def real(self):
        return struct.unpack("I", struct.pack("f", self.rng.choice((0.0, 1.0, -2.5, 60.0, 1000.25))))[0]

    def on_stub(self, cpu, address, *_):
        if address % 16:
            return
        callee, (first, second, third) = CALLEES[(address - STUBS) // 16], map(self.word, range(3))
        if callee in DIVISIONS:
            left, right = (first, second) if "uidiv" in callee else (signed(first), signed(second))
            quotient = abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)
            results = [quotient, left - quotient * right]
        elif "memcpy" in callee:
            cpu.mem_write(first, bytes(cpu.mem_read(second, third)))
            results = [first]
        else:
            seen = [self.word(word) for word in range(ARGUMENT_WORDS.get(callee, 0))]
            if callee == "fill":
                cpu.mem_write(first, self.rng.randbytes(8))
            elif callee == "show":
                seen = bytes(cpu.mem_read(first, 12))
            elif callee == "ask_float":
                seen = cpu.reg_read(mips_const.UC_MIPS_REG_F12) & 0xFFFFFFFF
                cpu.reg_write(mips_const.UC_MIPS_REG_F0, self.real())
            self.calls.append((callee, seen, bytes(cpu.mem_read(DATA, 0x100))))
            results = [self.number()]
        for register in self.scratch:
            cpu.reg_write(register, 0xDEAD0000)
        for register, value in zip(self.results, results, strict=False):
            cpu.reg_write(register, value & 0xFFFFFFFF)

    def prepare(self, parameters):
        cpu, rng = self.cpu, self.rng
        cpu.mem_write(STACK - 0x800, bytes(0x1000))
        cpu.mem_write(DATA, self.pack(*(self.number() for _ in range(0x40))))
        cpu.mem_write(GLOBALS["gScale"], self.pack(self.real()))
        for index, thing in enumerate(THINGS):
            cpu.mem_write(thing + THING_NEXT, self.pack(rng.choice([0, *THINGS[index + 1 :]]), self.real()))
        cpu.reg_write(self.sp, STACK)
        cpu.reg_write(self.link, END + self.is_thumb)
        for word, parameter in enumerate(parameters):
            value = rng.choice(THINGS) if "*" in parameter else self.real() if "f32" in parameter else self.number()
            if narrow := re.match(r"\s*([us])(8|16) ", parameter):
                value = signed(value, int(narrow[2])) if narrow[1] == "s" else value % (1 << int(narrow[2]))
            if word >= 4:
                cpu.mem_write(self.stack_word(word), self.pack(value))
            elif word < 2 and all("f32" in earlier for earlier in parameters[: word + 1]):
                cpu.reg_write(mips_const.UC_MIPS_REG_F12 + 2 * word, value)
            else:
                cpu.reg_write(self.arguments[word], value & 0xFFFFFFFF)

    def observe(self, sample, seed, symbol=None):
        """The result, the calls with their arguments, and memory at each call and at the end."""
        self.rng, self.calls = random.Random(seed), []
        returns, parameters = re.match(r"(.*?) \w+\((.*)\)", samples.prototype(sample)).groups()
        self.prepare(parameters.split(","))
        start = self.file.address_of(self.file.by_name[symbol or sample])
        self.cpu.emu_start(start + self.is_thumb, END, count=20_000)
        assert self.cpu.reg_read(self.sp) == STACK, "it did not return"
        registers = {"void": [], "f32": [mips_const.UC_MIPS_REG_F0], "long long": self.results}.get(
            returns, self.results[:1]
        )
        result = [self.cpu.reg_read(register) & (0xFFFF if returns == "s16" else 0xFFFFFFFF) for register in registers]
        return result, self.calls, bytes(self.cpu.mem_read(DATA, 0x100))


def behaviour(data, sample, seeds=24):
    machine = Machine(link(data))
    return [machine.observe(sample, seed) for seed in range(seeds)]
