thumb_func_start NextLevel
NextLevel:
    push {r4, r5, r6, r7, lr}
    sub sp, #4
    ldr r0, .LNextLevel_60
    ldr r1, [r0, #8]
    adds r1, r1, #1
    str r1, [r0, #8]
    movs r0, #3
    bl PlaySound
    bl BuildLevel
    ldr r0, .LNextLevel_64
    bl ResetMole
    ldr r4, .LNextLevel_68
    movs r6, #0xf
    movs r5, #1
    movs r0, r4
    movs r1, r6
    movs r2, r5
    bl WakeBeetle
    movs r0, r4
    adds r0, #8
    movs r7, #9
    movs r1, r6
    movs r2, r7
    bl WakeBeetle
    movs r0, r4
    adds r0, #0x10
    movs r1, r5
    movs r2, r7
    bl WakeBeetle
    movs r0, #8
    bl RandomBelow
    adds r4, #0x18
    adds r1, r0, #4
    movs r2, #5
    movs r0, r4
    bl WakeBeetle
    add sp, #4
    pop {r4, r5, r6, r7}
    pop {r0}
    bx r0
.LNextLevel_60:
    .word gGame
.LNextLevel_64:
    .word gMole
.LNextLevel_68:
    .word gBeetles
