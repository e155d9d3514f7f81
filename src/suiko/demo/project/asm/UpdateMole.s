thumb_func_start UpdateMole
UpdateMole:
    push {r4, r5, r7, lr}
    movs r4, r0
    movs r0, #0x20
    bl WasPressed
    movs r1, #0
    mvns r5, r1
    cmp r0, #0
    beq .LUpdateMole_1c
    movs r2, #0
    movs r0, r4
    movs r1, r5
    bl MoveMole
.LUpdateMole_1c:
    movs r0, #0x10
    bl WasPressed
    cmp r0, #0
    beq .LUpdateMole_30
    movs r1, #1
    movs r2, #0
    movs r0, r4
    bl MoveMole
.LUpdateMole_30:
    movs r0, #0x40
    bl WasPressed
    cmp r0, #0
    beq .LUpdateMole_44
    movs r1, #0
    movs r0, r4
    movs r2, r5
    bl MoveMole
.LUpdateMole_44:
    movs r0, #0x80
    bl WasPressed
    cmp r0, #0
    beq .LUpdateMole_58
    movs r1, #0
    movs r2, #1
    movs r0, r4
    bl MoveMole
.LUpdateMole_58:
    ldrb r0, [r4, #9]
    cmp r0, #0
    beq .LUpdateMole_62
    subs r0, r0, #1
    strb r0, [r4, #9]
.LUpdateMole_62:
    pop {r4, r5, r7}
    pop {r0}
    bx r0
