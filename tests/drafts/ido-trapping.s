.text
glabel kept_result
    lui $t8, 0xFFFA
    move $t9, $sp
    addiu $sp, $sp, -0x18
    ori $t8, $t8, 0x5A5A
.L0_10:
    addiu $t9, $t9, -0x8
    sw $t8, 0x0($t9)
    bne $t9, $sp, .L0_10
    sw $t8, 0x4($t9)
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    lw $t6, 0x18($sp)
    jal ask
    lw $a0, 0x0($t6)
    lw $t7, 0x18($sp)
    sw $v0, 0x0($t7)
    lw $ra, 0x14($sp)
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel narrow_local
    lui $t6, 0xFFFA
    move $t7, $sp
    addiu $sp, $sp, -0x18
    ori $t6, $t6, 0x5A5A
.L1_10:
    addiu $t7, $t7, -0x8
    sw $t6, 0x0($t7)
    bne $t7, $sp, .L1_10
    sw $t6, 0x4($t7)
    sw $ra, 0x14($sp)
    lw $v0, 0x0($a0)
    addiu $a1, $zero, 0x1
    bnez $v0, .L1_3c
    addiu $v1, $v0, -0x1
    b .L1_40
    move $v1, $zero
.L1_3c:
    andi $v1, $v1, 0xFF
.L1_40:
    jal tell
    move $a0, $v1
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel greater
    lui $at, 0x4040
    mtc1 $at, $f4
    lwc1 $f6, 0x2C($a0)
    addiu $t6, $zero, 0x3
    c.lt.s $f4, $f6
    nop
    bc1f .L2_24
    nop
    sb $t6, 0x8($a0)
.L2_24:
    jr $ra
    nop

.text
glabel plain_switch
    lui $t7, 0xFFFA
    move $t8, $sp
    addiu $sp, $sp, -0x18
    ori $t7, $t7, 0x5A5A
.L3_10:
    addiu $t8, $t8, -0x8
    sw $t7, 0x0($t8)
    bne $t8, $sp, .L3_10
    sw $t7, 0x4($t8)
    sw $ra, 0x14($sp)
    lw $v0, 0x0($a0)
    addiu $at, $zero, 0x1
    beql $v0, $zero, .L3_48
    lbu $t6, 0x8($a0)
    beq $v0, $at, .L3_64
    nop
    b .L3_70
    lw $ra, 0x14($sp)
    lbu $t6, 0x8($a0)
.L3_48:
    addiu $at, $zero, 0x5
    bnel $t6, $at, .L3_70
    lw $ra, 0x14($sp)
    jal ask
    addiu $a0, $zero, 0x1
    b .L3_70
    lw $ra, 0x14($sp)
.L3_64:
    jal ask
    addiu $a0, $zero, 0x2
    lw $ra, 0x14($sp)
.L3_70:
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel both_return
    lui $t6, 0xFFFA
    move $t7, $sp
    addiu $sp, $sp, -0x18
    ori $t6, $t6, 0x5A5A
.L4_10:
    addiu $t7, $t7, -0x8
    sw $t6, 0x0($t7)
    bne $t7, $sp, .L4_10
    sw $t6, 0x4($t7)
    sw $ra, 0x14($sp)
    jal ask
    nop
    beqz $v0, .L4_3c
    lw $ra, 0x14($sp)
    b .L4_40
    addiu $v0, $zero, 0x1
.L4_3c:
    addiu $v0, $zero, -0x1
.L4_40:
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel last_return
    lui $t6, 0xFFFA
    move $t7, $sp
    addiu $sp, $sp, -0x18
    ori $t6, $t6, 0x5A5A
.L5_10:
    addiu $t7, $t7, -0x8
    sw $t6, 0x0($t7)
    bne $t7, $sp, .L5_10
    sw $t6, 0x4($t7)
    sw $ra, 0x14($sp)
    jal ask
    nop
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop
