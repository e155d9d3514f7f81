.ifndef MACROS_INCLUDED
.set MACROS_INCLUDED, 1

.macro thumb_func_start name
    .section .text.\name, "ax", %progbits
    .balign 4
    .syntax unified
    .thumb
    .global \name
    .type \name, %function
    .thumb_func
.endm

.endif
