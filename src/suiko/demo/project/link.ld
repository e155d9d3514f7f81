ENTRY(GameMain)
SECTIONS {
    .text 0x08000000 : { *(.text.GameMain) *(SORT_BY_NAME(.text.*)) *(SORT_BY_NAME(.rodata*)) }
    .bss 0x03000000 (NOLOAD) : { *(SORT_BY_NAME(.bss*)) *(COMMON) . = ALIGN(4); gSpark = .; . += 12; }
    /DISCARD/ : { *(.ARM.exidx*) }
}
