.include "asm/macros.inc"

thumb_func_start LightSpark
LightSpark:
    movs r3, #0
    strh r3, [r0, #0xa]
    ldr r3, .LLightSpark_14
    strh r3, [r0, #8]
    movs r3, #0xc
    strb r3, [r0, #6]
    strh r2, [r0, #2]
    strh r1, [r0, #0]
    bx lr
    .short 0x46c0
.LLightSpark_14:
    .word 0x00007fe0

thumb_func_start AimSpark
AimSpark:
    push {r4, r5, r7, lr}
    movs r4, r0
    movs r5, #3
    movs r0, r5
    bl RandomBelow
    .inst.n 0x1e40 @ subs r0, r0, #1
    strb r0, [r4, #4]
    movs r0, r5
    bl RandomBelow
    .inst.n 0x1e40 @ subs r0, r0, #1
    strb r0, [r4, #5]
    pop {r4, r5, r7}
    pop {r0}
    bx r0

thumb_func_start ThrowSpark
ThrowSpark:
    push {r4, lr}
    movs r2, r1
    movs r1, r0
    ldr r4, .LThrowSpark_1c
    movs r0, r4
    bl LightSpark
    movs r0, r4
    bl AimSpark
    pop {r4}
    pop {r0}
    bx r0
    .short 0x46c0
.LThrowSpark_1c:
    .word gSpark

thumb_func_start MoveSpark
MoveSpark:
    push {r4, r5, r7, lr}
    movs r4, r0
    movs r0, #4
    ldrsb r0, [r4, r0]
    ldrh r1, [r4, #0]
    lsls r1, r1, #0x10
    asrs r1, r1, #0x10
    adds r0, r0, r1
    movs r5, #0
    movs r2, #0xf
    movs r1, r5
    bl Clamp
    strh r0, [r4, #0]
    movs r0, #2
    ldrsh r0, [r4, r0]
    movs r1, #5
    ldrsb r1, [r4, r1]
    adds r0, r1, r0
    movs r2, #9
    movs r1, r5
    bl Clamp
    strh r0, [r4, #2]
    pop {r4, r5, r7}
    pop {r0}
    bx r0

thumb_func_start DrawSpark
DrawSpark:
    push {r4, lr}
    movs r4, r0
    movs r0, #2
    ldrsh r1, [r4, r0]
    ldrh r2, [r4, #8]
    ldrh r0, [r4, #0]
    lsls r0, r0, #0x10
    asrs r0, r0, #0x10
    bl DrawCell
    ldrh r0, [r4, #0xa]
    .inst.n 0x1c40 @ adds r0, r0, #1
    strh r0, [r4, #0xa]
    pop {r4}
    pop {r0}
    bx r0

thumb_func_start UpdateSpark
UpdateSpark:
    push {r4, lr}
    ldr r4, .LUpdateSpark_20
    ldrb r0, [r4, #6]
    cmp r0, #0
    beq .LUpdateSpark_1a
    .inst.n 0x1e40 @ subs r0, r0, #1
    strb r0, [r4, #6]
    movs r0, r4
    bl MoveSpark
    movs r0, r4
    bl DrawSpark
.LUpdateSpark_1a:
    pop {r4}
    pop {r0}
    bx r0
.LUpdateSpark_20:
    .word gSpark
