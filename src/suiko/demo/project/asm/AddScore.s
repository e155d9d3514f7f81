thumb_func_start AddScore
AddScore:
    push {r4, lr}
    ldr r4, .LAddScore_18
    ldr r1, [r4, #4]
    adds r0, r1, r0
    movs r1, #0
    ldr r2, .LAddScore_1c
    bl Clamp
    str r0, [r4, #4]
    pop {r4}
    pop {r0}
    bx r0
.LAddScore_18:
    .word gGame
.LAddScore_1c:
    .word 0x000f423f
