.text
glabel kept_result
    addiu $sp, $sp, -0x20
    sw $ra, 0x14($sp)
    sw $a0, 0x20($sp)
    lw $t6, 0x20($sp)
    jal ask
    lw $a0, 0x0($t6)
    sw $v0, 0x1C($sp)
    lw $t7, 0x1C($sp)
    lw $t8, 0x20($sp)
    sw $t7, 0x0($t8)
    b .L0_30
    nop
.L0_30:
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x20
    jr $ra
    nop

.text
glabel narrow_local
    addiu $sp, $sp, -0x20
    sw $ra, 0x14($sp)
    sw $a0, 0x20($sp)
    lw $t6, 0x20($sp)
    lw $t7, 0x0($t6)
    bnez $t7, .L1_24
    nop
    b .L1_34
    sb $zero, 0x1F($sp)
.L1_24:
    lw $t8, 0x20($sp)
    lw $t9, 0x0($t8)
    addiu $t0, $t9, -0x1
    sb $t0, 0x1F($sp)
.L1_34:
    lbu $a0, 0x1F($sp)
    jal tell
    addiu $a1, $zero, 0x1
    b .L1_48
    nop
.L1_48:
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x20
    jr $ra
    nop

.text
glabel greater
    lui $at, 0x4040
    mtc1 $at, $f6
    lwc1 $f4, 0x2C($a0)
    c.lt.s $f6, $f4
    nop
    bc1f .L2_24
    nop
    addiu $t6, $zero, 0x3
    sb $t6, 0x8($a0)
.L2_24:
    jr $ra
    nop
    jr $ra

.text
glabel plain_switch
    addiu $sp, $sp, -0x28
    sw $ra, 0x1C($sp)
    sw $a0, 0x28($sp)
    sw $s0, 0x18($sp)
    lw $t6, 0x28($sp)
    lw $s0, 0x0($t6)
    beqz $s0, .L3_34
    nop
    addiu $at, $zero, 0x1
    beq $s0, $at, .L3_58
    nop
    b .L3_68
    nop
.L3_34:
    lw $t7, 0x28($sp)
    addiu $at, $zero, 0x5
    lbu $t8, 0x8($t7)
    bne $t8, $at, .L3_50
    nop
    jal ask
    addiu $a0, $zero, 0x1
.L3_50:
    b .L3_68
    nop
.L3_58:
    jal ask
    addiu $a0, $zero, 0x2
    b .L3_68
    nop
.L3_68:
    b .L3_70
    nop
.L3_70:
    lw $ra, 0x1C($sp)
    lw $s0, 0x18($sp)
    addiu $sp, $sp, 0x28
    jr $ra
    nop

.text
glabel both_return
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    jal ask
    lw $a0, 0x18($sp)
    beqz $v0, .L4_2c
    nop
    b .L4_3c
    addiu $v0, $zero, 0x1
    b .L4_34
    nop
.L4_2c:
    b .L4_3c
    addiu $v0, $zero, -0x1
.L4_34:
    b .L4_3c
    nop
.L4_3c:
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel last_return
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    jal ask
    lw $a0, 0x18($sp)
    b .L5_24
    nop
    b .L5_24
    nop
.L5_24:
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel float_arithmetic
    lui $at, %hi(gScale)
    lwc1 $f4, %lo(gScale)($at)
    lui $at, 0x4040
    mtc1 $at, $f6
    lui $at, %hi(D_6_5_0)
    lwc1 $f10, %lo(D_6_5_0)($at)
    div.s $f8, $f4, $f6
    add.s $f16, $f12, $f10
    mul.s $f18, $f16, $f14
    jr $ra
    sub.s $f0, $f18, $f8
    jr $ra
    nop
    jr $ra
.section .rodata
.balign 4
dlabel D_6_5_0
    .word 0x3dcccccd
    .word 0x00000000

.text
glabel float_branches
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    swc1 $f12, 0x18($sp)
    swc1 $f14, 0x1C($sp)
    lwc1 $f4, 0x18($sp)
    lwc1 $f6, 0x1C($sp)
    c.lt.s $f4, $f6
    nop
    bc1f .L7_30
    nop
    b .L7_a0
    addiu $v0, $zero, 0x1
.L7_30:
    lui $at, 0x4000
    mtc1 $at, $f10
    lwc1 $f8, 0x18($sp)
    lui $at, 0x42C8
    mtc1 $at, $f4
    mul.s $f16, $f8, $f10
    lwc1 $f18, 0x1C($sp)
    add.s $f6, $f18, $f4
    c.le.s $f6, $f16
    nop
    bc1f .L7_70
    nop
    jal ask
    addiu $a0, $zero, 0x2
    b .L7_a0
    nop
.L7_70:
    lwc1 $f8, 0x18($sp)
    lwc1 $f10, 0x1C($sp)
    move $v0, $zero
    c.eq.s $f8, $f10
    nop
    bc1f .L7_90
    nop
    addiu $v0, $zero, 0x1
.L7_90:
    b .L7_a0
    nop
    b .L7_a0
    nop
.L7_a0:
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel conversions
    lui $at, 0x4180
    mtc1 $at, $f6
    lwc1 $f4, 0x2C($a1)
    mul.s $f8, $f4, $f6
    trunc.w.s $f10, $f8
    mfc1 $t7, $f10
    nop
    sw $t7, 0x0($a1)
    mtc1 $a0, $f16
    lwc1 $f4, 0x2C($a1)
    cvt.s.w $f18, $f16
    jr $ra
    sub.s $f0, $f18, $f4
    jr $ra
    nop
    jr $ra

.text
glabel float_calls
    addiu $sp, $sp, -0x28
    sw $ra, 0x1C($sp)
    sw $a1, 0x2C($sp)
    swc1 $f12, 0x28($sp)
    sdc1 $f20, 0x10($sp)
    lui $at, 0x3FC0
    mtc1 $at, $f6
    lwc1 $f4, 0x28($sp)
    jal ask_float
    mul.s $f12, $f4, $f6
    lw $t6, 0x2C($sp)
    mov.s $f20, $f0
    andi $t7, $t6, 0xFF
    mtc1 $t7, $f8
    jal ask_float
    cvt.s.w $f12, $f8
    b .L9_50
    add.s $f0, $f0, $f20
    b .L9_50
    nop
.L9_50:
    lw $ra, 0x1C($sp)
    ldc1 $f20, 0x10($sp)
    addiu $sp, $sp, 0x28
    jr $ra
    nop

.text
glabel doubles
    lui $at, %hi(D_10_5_8)
    ldc1 $f6, %lo(D_10_5_8)($at)
    cvt.d.s $f4, $f12
    cvt.d.s $f10, $f14
    mul.d $f8, $f4, $f6
    add.d $f16, $f8, $f10
    jr $ra
    cvt.s.d $f0, $f16
    jr $ra
    nop
    jr $ra
.section .rodata
.balign 4
dlabel D_10_5_8
    .word 0x3fb99999
    .word 0x9999999a

.text
glabel float_loop
    addiu $sp, $sp, -0x28
    sw $ra, 0x1C($sp)
    sw $a0, 0x28($sp)
    sw $a1, 0x2C($sp)
    sdc1 $f20, 0x10($sp)
    sw $zero, 0x24($sp)
.L11_18:
    jal ask_float
    lwc1 $f12, 0x2C($sp)
    lw $t0, 0x28($sp)
    lw $t6, 0x24($sp)
    mov.s $f20, $f0
    lwc1 $f6, 0x2C($t0)
    sll $t7, $t6, 2
    lui $t8, %hi(gThings)
    mul.s $f8, $f20, $f6
    subu $t7, $t7, $t6
    sll $t7, $t7, 4
    addiu $t8, $t8, %lo(gThings)
    addu $t9, $t7, $t8
    lwc1 $f4, 0x2C($t9)
    add.s $f10, $f4, $f8
    swc1 $f10, 0x2C($t9)
    lw $t1, 0x24($sp)
    addiu $t2, $t1, 0x1
    slti $at, $t2, 0x4
    bnez $at, .L11_18
    sw $t2, 0x24($sp)
    b .L11_74
    nop
.L11_74:
    lw $ra, 0x1C($sp)
    ldc1 $f20, 0x10($sp)
    addiu $sp, $sp, 0x28
    jr $ra
    nop
