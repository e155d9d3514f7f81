thumb_func_start BuildLevel
BuildLevel:
    push {r4, r5, r6, lr}
    movs r0, #1
    bl FillMap
    movs r4, #0
    movs r1, #0x1e
    movs r0, r4
    bl ScatterTiles
    ldr r6, .LBuildLevel_64
    ldr r0, [r6, #8]
    lsls r0, r0, #1
    adds r0, r0, #6
    movs r1, #6
    movs r2, #0x18
    bl Clamp
    movs r1, r0
    movs r5, #2
    movs r0, r5
    bl ScatterTiles
    ldr r0, [r6, #8]
    movs r2, #8
    subs r0, r2, r0
    movs r1, r5
    bl Clamp
    movs r1, r0
    movs r0, #4
    bl ScatterTiles
    ldr r0, [r6, #8]
    adds r1, r0, #5
    movs r5, #3
    movs r0, r5
    bl ScatterTiles
    movs r0, r4
    movs r1, r4
    movs r2, r4
    bl SetTile
    movs r0, r5
    bl CountTiles
    str r0, [r6, #0xc]
    pop {r4, r5, r6}
    pop {r0}
    bx r0
.LBuildLevel_64:
    .word gGame
