thumb_func_start UpdateGame
UpdateGame:
    push {r4, r5, r7, lr}
    bl ReadKeys
    ldr r5, .LUpdateGame_58
    ldr r0, [r5, #0x10]
    cmp r0, #1
    bne .LUpdateGame_42
    ldr r4, .LUpdateGame_5c
    movs r0, r4
    bl UpdateMole
    bl UpdateBeetles
    ldrb r0, [r5, #0x18]
    lsls r0, r0, #0x1c
    bne .LUpdateGame_24
    bl DropRocks
.LUpdateGame_24:
    ldr r0, [r5, #0xc]
    cmp r0, #0
    bne .LUpdateGame_38
    ldr r1, [r4, #4]
    movs r0, #5
    muls r0, r1
    bl AddScore
    bl NextLevel
.LUpdateGame_38:
    bl DrawMap
    bl DrawActors
    b .LUpdateGame_50
.LUpdateGame_42:
    movs r0, #8
    bl WasPressed
    cmp r0, #0
    beq .LUpdateGame_50
    bl StartGame
.LUpdateGame_50:
    pop {r4, r5, r7}
    pop {r0}
    bx r0
    .short 0x46c0
.LUpdateGame_58:
    .word gGame
.LUpdateGame_5c:
    .word gMole
