thumb_func_start ScatterTiles
ScatterTiles:
    push {r4, r5, r6, r7, lr}
    sub sp, #4
    cmp r1, #1
    blt .LScatterTiles_30
    movs r5, r0
    adds r4, r1, #1
    movs r0, #0x10
    str r0, [sp, #0]
    movs r6, #9
.LScatterTiles_12:
    ldr r0, [sp, #0]
    bl RandomBelow
    movs r7, r0
    movs r0, r6
    bl RandomBelow
    adds r1, r0, #1
    movs r0, r7
    movs r2, r5
    bl SetTile
    subs r4, r4, #1
    cmp r4, #1
    bgt .LScatterTiles_12
.LScatterTiles_30:
    add sp, #4
    pop {r4, r5, r6, r7}
    pop {r0}
    bx r0
