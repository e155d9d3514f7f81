thumb_func_start CountTiles
CountTiles:
    push {r4, r5, r6, r7, lr}
    sub sp, #4
    movs r4, r0
    movs r6, #0
    movs r5, r6
    str r6, [sp, #0]
    b .LCountTiles_14
.LCountTiles_e:
    adds r6, r6, #1
    cmp r6, #0xa
    beq .LCountTiles_2e
.LCountTiles_14:
    ldr r7, [sp, #0]
    b .LCountTiles_1e
.LCountTiles_18:
    adds r7, r7, #1
    cmp r7, #0x10
    beq .LCountTiles_e
.LCountTiles_1e:
    movs r0, r7
    movs r1, r6
    bl TileAt
    cmp r0, r4
    bne .LCountTiles_18
    adds r5, r5, #1
    b .LCountTiles_18
.LCountTiles_2e:
    movs r0, r5
    add sp, #4
    pop {r4, r5, r6, r7}
    pop {r1}
    bx r1
