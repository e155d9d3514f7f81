thumb_func_start NextRandom
NextRandom:
    ldr r0, .LNextRandom_14
    ldr r1, [r0, #0]
    ldr r2, .LNextRandom_18
    muls r2, r1
    ldr r1, .LNextRandom_1c
    adds r1, r2, r1
    str r1, [r0, #0]
    lsrs r0, r1, #0x10
    bx lr
    .short 0x46c0
.LNextRandom_14:
    .word gGame
.LNextRandom_18:
    .word 0x0019660d
.LNextRandom_1c:
    .word 0x3c6ef35f
