# `make` builds burrow.bin and checks it against the checksum of the original.
ZIG ?= tools/zig
CFLAGS := --target=thumbv4t-none-eabi -mthumb -O1 -ffreestanding -fomit-frame-pointer -ffunction-sections \
	-fdata-sections -falign-functions=4 -fno-inline -fno-unwind-tables -Iinclude
SHA1 := $(shell command -v sha1sum || command -v shasum)
SOURCES := $(sort $(wildcard src/*.c asm/unsplit/*.s))
OBJECTS := $(addprefix build/,$(addsuffix .o,$(basename $(SOURCES))))

check: build/burrow.bin
	"$(SHA1)" -c burrow.sha1

build/burrow.bin: $(OBJECTS) link.ld
	$(ZIG) ld.lld -T link.ld --oformat binary $(OBJECTS) -o $@

build/%.o: %.c include/game.h $(wildcard asm/*)
	@mkdir -p $(@D)
	$(ZIG) clang $(CFLAGS) -c $< -o $@

build/%.o: %.s
	@mkdir -p $(@D)
	$(ZIG) clang --target=thumbv4t-none-eabi -c $< -o $@

clean:
	rm -rf build

.PHONY: check clean
.DELETE_ON_ERROR:
