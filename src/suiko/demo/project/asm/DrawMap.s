thumb_func_start DrawMap
DrawMap:
    push {r4, r5, r6, r7, lr}
    sub sp, #4
    movs r6, #0
    ldr r7, .LDrawMap_34
    movs r4, r6
.LDrawMap_a:
    movs r5, r6
.LDrawMap_c:
    movs r0, r5
    movs r1, r4
    bl TileAt
    lsls r0, r0, #1
    ldrh r2, [r7, r0]
    movs r0, r5
    movs r1, r4
    bl DrawCell
    adds r5, r5, #1
    cmp r5, #0x10
    bne .LDrawMap_c
    adds r4, r4, #1
    cmp r4, #0xa
    bne .LDrawMap_a
    add sp, #4
    pop {r4, r5, r6, r7}
    pop {r0}
    bx r0
.LDrawMap_34:
    .word gTileColours
