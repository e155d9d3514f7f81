thumb_func_start HurtMole
HurtMole:
    push {r4, lr}
    ldrb r1, [r0, #9]
    cmp r1, #0
    bne .LHurtMole_28
    movs r1, #2
    movs r4, r0
    movs r0, r1
    bl PlaySound
    ldrb r1, [r4, #8]
    cmp r1, #0
    beq .LHurtMole_24
    movs r0, r4
    subs r1, r1, #1
    strb r1, [r4, #8]
    bl ResetMole
    b .LHurtMole_28
.LHurtMole_24:
    bl EndGame
.LHurtMole_28:
    pop {r4}
    pop {r0}
    bx r0
