.text
thumb_func_start kept_result
kept_result:
    push {r7, lr}
    sub sp, #8
    mov r7, sp
    str r0, [r7, #0]
    ldr r0, [r7, #0]
    ldr r1, [r0, #0]
    adds r0, r1, #0
    bl ask
    str r0, [r7, #4]
    ldr r0, [r7, #0]
    ldr r1, [r7, #4]
    str r1, [r0, #0]
    add sp, #8
    pop {r7}
    pop {r0}
    bx r0

.text
thumb_func_start narrow_local
narrow_local:
    push {r7, lr}
    sub sp, #8
    mov r7, sp
    str r0, [r7, #0]
    ldr r0, [r7, #0]
    ldr r1, [r0, #0]
    cmp r1, #0
    bne .L1_18
    adds r0, r7, #4
    movs r1, #0
    strb r1, [r0, #0]
    b .L1_26
.L1_18:
    adds r0, r7, #4
    ldr r1, [r7, #0]
    ldr r2, [r1, #0]
    adds r1, r2, #0
    subs r2, r1, #1
    adds r1, r2, #0
    strb r1, [r0, #0]
.L1_26:
    adds r0, r7, #4
    ldrb r1, [r0, #0]
    adds r0, r1, #0
    movs r1, #1
    bl tell
    add sp, #8
    pop {r7}
    pop {r0}
    bx r0

.text
thumb_func_start greater
greater:
    push {r7, lr}
    sub sp, #4
    mov r7, sp
    str r0, [r7, #0]
    ldr r1, [r7, #0]
    ldr r0, [r1, #0x2c]
    ldr r1, .L2_34
    bl __gtsf2
    cmp r0, #0
    ble .L2_2a
    ldr r0, [r7, #0]
    ldrb r1, [r0, #8]
    movs r2, #0
    ands r1, r2
    adds r2, r1, #0
    movs r3, #3
    adds r1, r2, #0
    orrs r1, r3
    adds r2, r1, #0
    strb r2, [r0, #8]
.L2_2a:
    add sp, #4
    pop {r7}
    pop {r0}
    bx r0
    .short 0x0000
.L2_34:
    .word 0x40400000

.text
thumb_func_start plain_switch
plain_switch:
    push {r7, lr}
    sub sp, #4
    mov r7, sp
    str r0, [r7, #0]
    ldr r1, [r7, #0]
    ldr r0, [r1, #0]
    cmp r0, #0
    beq .L3_16
    cmp r0, #1
    beq .L3_26
    b .L3_2e
.L3_16:
    ldr r0, [r7, #0]
    ldrb r1, [r0, #8]
    cmp r1, #5
    bne .L3_24
    movs r0, #1
    bl ask
.L3_24:
    b .L3_2e
.L3_26:
    movs r0, #2
    bl ask
    b .L3_2e
.L3_2e:
    add sp, #4
    pop {r7}
    pop {r0}
    bx r0

.text
thumb_func_start both_return
both_return:
    push {r7, lr}
    sub sp, #4
    mov r7, sp
    str r0, [r7, #0]
    ldr r0, [r7, #0]
    bl ask
    cmp r0, #0
    beq .L4_18
    movs r0, #1
    b .L4_1e
    .short 0xe002
.L4_18:
    movs r0, #1
    negs r0, r0
    b .L4_1e
.L4_1e:
    add sp, #4
    pop {r7}
    pop {r1}
    bx r1

.text
thumb_func_start last_return
last_return:
    push {r7, lr}
    sub sp, #4
    mov r7, sp
    str r0, [r7, #0]
    ldr r0, [r7, #0]
    bl ask
    b .L5_10
.L5_10:
    add sp, #4
    pop {r7}
    pop {r0}
    bx r0
