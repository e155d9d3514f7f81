thumb_func_start UpdateBeetle
UpdateBeetle:
    push {r4, lr}
    movs r4, r0
    ldrb r0, [r0, #6]
    cmp r0, #0
    beq .LUpdateBeetle_10
    subs r0, r0, #1
    strb r0, [r4, #6]
    b .LUpdateBeetle_28
.LUpdateBeetle_10:
    ldr r0, .LUpdateBeetle_40
    ldr r0, [r0, #8]
    lsls r0, r0, #1
    movs r2, #0x1e
    subs r0, r2, r0
    movs r1, #8
    bl Clamp
    strb r0, [r4, #6]
    movs r0, r4
    bl StepBeetle
.LUpdateBeetle_28:
    ldr r1, .LUpdateBeetle_44
    movs r0, r4
    bl Distance
    cmp r0, #0
    bne .LUpdateBeetle_3a
    ldr r0, .LUpdateBeetle_44
    bl HurtMole
.LUpdateBeetle_3a:
    pop {r4}
    pop {r0}
    bx r0
.LUpdateBeetle_40:
    .word gGame
.LUpdateBeetle_44:
    .word gMole
