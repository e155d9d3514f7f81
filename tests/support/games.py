"""A small game, laid out as decompilation projects are, with real objects from a real build."""

import json

from suiko.machine.function import read_function
from suiko.machine.listing import assembly
from suiko.machine.loading import read_object
from support import compilers

HEADER = """#ifndef GAME_H
#define GAME_H
typedef unsigned char u8;
typedef int s32;
typedef struct { s32 x, y, speed; u8 health; } Actor;
enum { SOUND_JUMP = 3, SOUND_LAND = 9 };
extern s32 score, lives;
s32 ask(s32);
void play(s32);
#define STEP 4
#define NAMED(name) game_##name
#define ASSEMBLY(path) __asm__(".include \\"macros.inc\\"\\n.include \\"" path "\\"\\n.text")
#define INCLUDE_ASM(folder, name) ASSEMBLY(folder "/" #name ".s")
#define ASM_FUNC(path, head) __attribute__((naked)) head { __asm__(".include \\"" path "\\""); }
#ifdef NON_MATCHING
#define NONMATCH(path, head) head
#define END_NONMATCH
#else
#define NONMATCH(path, head) __attribute__((naked)) head { __asm__(".include \\"" path "\\""); if (0)
#define END_NONMATCH }
#endif
#endif
"""
MACROS = """.ifndef HAS_MACROS
.set HAS_MACROS, 1
.macro thumb_func_start name
.balign 4
.syntax unified
.thumb
.global \\name
.type \\name, %function
.thumb_func
.endm
.endif
"""
INCLUDE = '#include "game.h"\n'
FLAGS = "-O1 -fno-inline -fno-toplevel-reorder -falign-functions=4"
MAKEFILE = """CC := {cc}
CFLAGS := -Iinclude {flags}
OBJECTS := $(patsubst %.c,build/%.o,$(wildcard src/*.c)) $(patsubst %.s,build/%.o,$(wildcard asm/*.s))
all: $(OBJECTS)
build/%.o: %.c
\t@echo "compiling $<"
\t@mkdir -p $(@D)
\t$(CC) $(CFLAGS) -c $< -o $@
build/%.o: %.s
\t@mkdir -p $(@D)
\tarm-none-eabi-as -mcpu=arm7tdmi $< -o $@
"""


class Game:
    def __init__(self, project):
        self.project, self.root, self.write, self.suiko = project, project.root, project.write, project.suiko
        self.results, self.cc = project.results, compilers.command("gcc-thumb", "")
        self.write("include/game.h", HEADER)
        self.write("macros.inc", MACROS)
        self.makefile()

    def makefile(self, extra="", text=MAKEFILE):
        self.write("Makefile", text.replace("{cc}", self.cc).replace("{flags}", FLAGS) + extra)

    def assembly(self, name, source, flags=FLAGS):
        """Of C that is then thrown away."""
        file = read_object(compilers.compiled("gcc-thumb", HEADER + source, flags), name)
        text = assembly(read_function(file, name)).replace(".L", f".L{name}_")
        return text.removeprefix(".text\n")

    def stub(self, name, source, flags=FLAGS):
        self.write(f"asm/stubs/{name}.s", self.assembly(name, source, flags))
        return f'INCLUDE_ASM("asm/stubs", {name});\n'

    def body(self, name, source):
        """The path of its instructions alone, for the macros that write the function's head."""
        self.write(f"asm/stubs/{name}.inc", ".syntax unified\n" + self.assembly(name, source).split("\n", 2)[2])
        return f"asm/stubs/{name}.inc"

    def whole_file(self, path, **sources):
        self.write(path, MACROS + "".join(self.assembly(name, source) for name, source in sources.items()))

    def build(self, command="make"):
        compilers.build(self.root, command)
        return self

    def init(self, *arguments):
        done = self.suiko("init", *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def ready(self):
        self.build().init()
        return self

    def functions(self):
        done = self.suiko("index", "--json")
        assert done.returncode == 0, done.stderr
        return {found["function"]: found for found in json.loads(done.stdout)["functions"]}

    def statuses(self, *arguments):
        return {name: (result["status"], result["engine"]) for name, result in self.results(*arguments).items()}

    def snapshot(self):
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in paths if not {".suiko", "suiko-runs"} & set(path.parts)}
