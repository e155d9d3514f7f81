global:
  target: gba
  getContextScript: cat include/game.h
  compilerScript: |
    tools/zig clang --target=thumbv4t-none-eabi -mthumb -O1 -ffreestanding -fomit-frame-pointer \
      -ffunction-sections -fdata-sections -falign-functions=4 -fno-inline -fno-unwind-tables \
      -c "{{cFilePath}}" -o "{{objFilePath}}"
  promptsDir: prompts
