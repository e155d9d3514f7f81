thumb_func_start DrawActors
DrawActors:
    push {r4, r5, r6, r7, lr}
    sub sp, #4
    movs r6, #0
    ldr r7, .LDrawActors_3c
    movs r5, #2
    movs r4, #0x1f
.LDrawActors_c:
    ldrsh r0, [r7, r6]
    adds r1, r7, r6
    ldrsh r1, [r1, r5]
    movs r2, r4
    bl DrawCell
    adds r6, #8
    cmp r6, #0x20
    bne .LDrawActors_c
    ldr r0, .LDrawActors_40
    ldrb r1, [r0, #9]
    lsls r1, r1, #0x1d
    bmi .LDrawActors_34
    ldrsh r1, [r0, r5]
    ldrh r0, [r0, #0]
    lsls r0, r0, #0x10
    asrs r0, r0, #0x10
    ldr r2, .LDrawActors_44
    bl DrawCell
.LDrawActors_34:
    add sp, #4
    pop {r4, r5, r6, r7}
    pop {r0}
    bx r0
.LDrawActors_3c:
    .word gBeetles
.LDrawActors_40:
    .word gMole
.LDrawActors_44:
    .word 0x00007fff
