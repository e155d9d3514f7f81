thumb_func_start MoveMole
MoveMole:
    push {r4, r5, r6, lr}
    movs r4, r0
    movs r0, #2
    ldrsh r0, [r4, r0]
    adds r5, r2, r0
    ldrh r0, [r4, #0]
    lsls r0, r0, #0x10
    asrs r0, r0, #0x10
    adds r6, r1, r0
    movs r0, r6
    movs r1, r5
    bl TileAt
    movs r1, r0
    movs r0, r4
    bl EnterTile
    cmp r0, #0
    beq .LMoveMole_3a
    movs r2, #0
    movs r0, r6
    movs r1, r5
    bl SetTile
    strh r5, [r4, #2]
    strh r6, [r4, #0]
    ldrh r0, [r4, #0xa]
    adds r0, r0, #1
    strh r0, [r4, #0xa]
.LMoveMole_3a:
    pop {r4, r5, r6}
    pop {r0}
    bx r0
