.text
glabel narrow_parameters
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    sw $a1, 0x1C($sp)
    sw $a2, 0x20($sp)
    andi $a3, $a1, 0xFF
    lw $t6, 0x18($sp)
    move $a0, $a3
    sb $a3, 0x8($t6)
    jal tell
    lh $a1, 0x22($sp)
    lh $t7, 0x22($sp)
    lw $t8, 0x18($sp)
    sh $t7, 0x4($t8)
    lw $ra, 0x14($sp)
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel pointer_scaling
    sll $t6, $a1, 2
    subu $t6, $t6, $a1
    sll $t6, $t6, 4
    addu $t7, $a0, $t6
    sh $zero, 0xA($t7)
    addiu $v0, $a0, 0x60
    jr $ra
    nop

.text
glabel spilled
    addiu $sp, $sp, -0x20
    sw $ra, 0x14($sp)
    move $a1, $a0
    lw $a0, 0x0($a1)
    addiu $a0, $a0, 0x1
    jal ask
    sw $a0, 0x1C($sp)
    beqz $v0, .L2_28
    lw $a0, 0x1C($sp)
    addiu $a0, $zero, 0x3
.L2_28:
    move $a1, $zero
    jal tell
    sw $a0, 0x1C($sp)
    lw $v0, 0x1C($sp)
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x20
    jr $ra
    nop

.text
glabel named_values
    lw $v0, 0x0($a0)
    lwc1 $f2, 0x2C($a1)
    multu $v0, $v0
    mul.s $f0, $f2, $f2
    mflo $t6
    sw $t6, 0x4($a0)
    nop
    jr $ra
    nop

.text
glabel stack_layout
    addiu $sp, $sp, -0x40
    sw $ra, 0x14($sp)
    move $a1, $a0
    sw $a1, 0x30($sp)
    jal show
    addiu $a0, $sp, 0x30
    jal fill
    addiu $a0, $sp, 0x1C
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x40
    jr $ra
    nop

.text
glabel passed_through
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    jal pass
    sw $zero, 0x0($a0)
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel statement_order
    addiu $t6, $zero, 0x5
    addiu $t7, $a1, 0x1
    addiu $t8, $zero, 0x7
    sb $t8, 0x8($a0)
    sw $t7, 0x0($a0)
    sh $t6, 0xA($a0)
    sh $a1, 0x4($a0)
    jr $ra
    nop

.text
glabel form_of_access
    sll $t7, $a1, 2
    addu $t8, $a0, $t7
    lui $t6, %hi(gCount)
    lw $t6, %lo(gCount)($t6)
    lw $t9, 0xE0($t8)
    sll $t0, $a1, 1
    addu $t1, $a0, $t0
    bne $t6, $t9, .L7_2c
    move $v1, $zero
    b .L7_2c
    lh $v1, 0xD0($t1)
.L7_2c:
    move $v0, $v1
    jr $ra
    nop

.text
glabel small_copy
    lw $t7, 0x0($a1)
    sw $t7, 0x1C($a0)
    lw $t6, 0x4($a1)
    sw $t6, 0x20($a0)
    lw $t7, 0x8($a1)
    sw $t7, 0x24($a0)
    jr $ra
    nop

.text
glabel large_copy
    lui $t6, %hi(gPage)
    addiu $t6, $t6, %lo(gPage)
    addiu $t0, $t6, 0x60
    move $t9, $a0
.L9_10:
    lw $t8, 0x0($t6)
    addiu $t6, $t6, 0xC
    addiu $t9, $t9, 0xC
    sw $t8, -0xC($t9)
    lw $t7, -0x8($t6)
    sw $t7, -0x8($t9)
    lw $t8, -0x4($t6)
    bne $t6, $t0, .L9_10
    sw $t8, -0x4($t9)
    lw $t8, 0x0($t6)
    sw $t8, 0x0($t9)
    jr $ra
    nop

.text
glabel by_value
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    move $a3, $a0
    lw $t7, 0x1C($a3)
    sw $t7, 0x0($sp)
    lw $a1, 0x20($a3)
    lw $a0, 0x0($sp)
    sw $a1, 0x4($sp)
    lw $a2, 0x24($a3)
    jal show_value
    sw $a2, 0x8($sp)
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel wide_helpers
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    sw $a1, 0x1C($sp)
    sw $a2, 0x20($sp)
    sw $a3, 0x24($sp)
    lw $a0, 0x18($sp)
    lw $a1, 0x1C($sp)
    lw $a2, 0x20($sp)
    jal __ll_mul
    lw $a3, 0x24($sp)
    move $a0, $v0
    move $a1, $v1
    addiu $a2, $zero, 0x0
    jal __ll_div
    addiu $a3, $zero, 0x3
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel display_list
    lw $v1, 0x140($a0)
    lui $t7, 0xE700
    addiu $t6, $v1, 0x8
    sw $t6, 0x140($a0)
    sw $zero, 0x4($v1)
    sw $t7, 0x0($v1)
    lw $v1, 0x140($a0)
    lui $t9, 0xDE00
    addiu $t8, $v1, 0x8
    sw $t8, 0x140($a0)
    sw $a1, 0x4($v1)
    sw $t9, 0x0($v1)
    jr $ra
    nop

.text
glabel literals
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    sw $a1, 0x1C($sp)
    lui $at, 0x3F80
    mtc1 $at, $f4
    lw $t6, 0x18($sp)
    mtc1 $at, $f12
    jal ask_float
    swc1 $f4, 0x2C($t6)
    lw $t7, 0x1C($sp)
    lui $at, 0x4F80
    addiu $a0, $zero, 0x1
    mtc1 $t7, $f6
    bgez $t7, .L13_4c
    cvt.s.w $f8, $f6
    mtc1 $at, $f10
    nop
    add.s $f8, $f8, $f10
.L13_4c:
    add.s $f16, $f0, $f8
    lw $t8, 0x18($sp)
    lui $at, %hi(gScale)
    swc1 $f16, %lo(gScale)($at)
    lwc1 $f18, 0x2C($t8)
    lui $at, %hi(D_13_5_10)
    ldc1 $f6, %lo(D_13_5_10)($at)
    cvt.d.s $f4, $f18
    c.lt.d $f4, $f6
    nop
    bc1fl .L13_88
    lw $ra, 0x14($sp)
    jal tell
    addiu $a1, $zero, 0x1
    lw $ra, 0x14($sp)
.L13_88:
    addiu $sp, $sp, 0x18
    jr $ra
    nop
.section .rodata
.balign 4
dlabel D_13_5_10
    .word 0x3fb99999
    .word 0x9999999a

.text
glabel rounding
    mtc1 $a2, $f12
    addiu $t2, $zero, 0x1
    div $zero, $a0, $a1
    bgez $a0, .L14_1c
    sra $t6, $a0, 2
    addiu $at, $a0, 0x3
    sra $t6, $at, 2
.L14_1c:
    bgez $a1, .L14_30
    andi $t7, $a1, 0x7
    beqz $t7, .L14_30
    nop
    addiu $t7, $t7, -0x8
.L14_30:
    cfc1 $t1, $FpcCsr
    ctc1 $t2, $FpcCsr
    addu $t8, $t6, $t7
    bnez $a1, .L14_48
    nop
    break 7
.L14_48:
    addiu $at, $zero, -0x1
    bne $a1, $at, .L14_60
    lui $at, 0x8000
    bne $a0, $at, .L14_60
    nop
    break 6
.L14_60:
    cvt.w.s $f4, $f12
    mflo $t9
    addu $t0, $t8, $t9
    cfc1 $t2, $FpcCsr
    nop
    andi $at, $t2, 0x4
    andi $t2, $t2, 0x78
    beqz $t2, .L14_c8
    lui $at, 0x4F00
    mtc1 $at, $f4
    addiu $t2, $zero, 0x1
    sub.s $f4, $f12, $f4
    ctc1 $t2, $FpcCsr
    nop
    cvt.w.s $f4, $f4
    cfc1 $t2, $FpcCsr
    nop
    andi $t2, $t2, 0x78
    bnez $t2, .L14_c0
    nop
    mfc1 $t2, $f4
    lui $at, 0x8000
    b .L14_d8
    or $t2, $t2, $at
.L14_c0:
    b .L14_d8
    addiu $t2, $zero, -0x1
.L14_c8:
    mfc1 $t2, $f4
    nop
    bltz $t2, .L14_c0
    nop
.L14_d8:
    ctc1 $t1, $FpcCsr
    addu $v0, $t0, $t2
    nop
    jr $ra
    nop

.text
glabel cached_field
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    move $a1, $a0
    lw $v1, 0x0($a1)
    addiu $a0, $zero, 0x1
    bnel $v1, $zero, .L15_30
    addiu $t6, $v1, -0x5
    jal ask
    sw $a1, 0x18($sp)
    lw $a1, 0x18($sp)
    lw $v1, 0x0($a1)
    addiu $t6, $v1, -0x5
.L15_30:
    sw $t6, 0x0($a1)
    bgez $t6, .L15_44
    move $v1, $t6
    sw $zero, 0x0($a1)
    move $v1, $zero
.L15_44:
    move $v0, $v1
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel result_variable
    beqz $a0, .L16_1c
    move $v1, $zero
    lbu $t6, 0x8($a0)
    addiu $at, $zero, 0x2
    bnel $t6, $at, .L16_20
    move $v0, $v1
    addiu $v1, $zero, 0x1
.L16_1c:
    move $v0, $v1
.L16_20:
    jr $ra
    nop

.text
glabel table_switch
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    addiu $t6, $a0, -0x1
    sltiu $at, $t6, 0x6
    beqz $at, .L17_8c
    sll $t6, $t6, 2
    lui $at, %hi(jtbl_17_5_18)
    addu $at, $at, $t6
    lw $t6, %lo(jtbl_17_5_18)($at)
    jr $t6
    nop
.L17_2c:
    jal ask
    addiu $a0, $zero, 0x1
    b .L17_90
    lw $ra, 0x14($sp)
.L17_3c:
    jal ask
    addiu $a0, $zero, 0x5
    b .L17_90
    lw $ra, 0x14($sp)
.L17_4c:
    addiu $a0, $zero, 0x1
    jal tell
    addiu $a1, $zero, 0x2
    b .L17_90
    lw $ra, 0x14($sp)
.L17_60:
    lui $v0, %hi(gCount)
    addiu $v0, $v0, %lo(gCount)
    b .L17_8c
    sw $zero, 0x0($v0)
.L17_70:
    jal ask
    addiu $a0, $zero, 0x9
.L17_78:
    lui $v0, %hi(gCount)
    addiu $v0, $v0, %lo(gCount)
    lw $t7, 0x0($v0)
    addiu $t8, $t7, 0x1
    sw $t8, 0x0($v0)
.L17_8c:
    lw $ra, 0x14($sp)
.L17_90:
    addiu $sp, $sp, 0x18
    jr $ra
    nop
.section .rodata
.balign 4
dlabel jtbl_17_5_18
    .word .L17_2c
    .word .L17_3c
    .word .L17_4c
    .word .L17_60
    .word .L17_70
    .word .L17_78

.text
glabel unrolled_count
    blez $a1, .L18_60
    move $v0, $zero
    andi $a3, $a1, 0x3
    beqz $a3, .L18_34
    move $a2, $a3
    sll $t6, $zero, 2
    addu $v1, $a0, $t6
    addiu $a3, $zero, 0x7
.L18_20:
    addiu $v0, $v0, 0x1
    sw $a3, 0x0($v1)
    bne $a2, $v0, .L18_20
    addiu $v1, $v1, 0x4
    beq $v0, $a1, .L18_60
.L18_34:
    sll $t7, $v0, 2
    sll $t8, $a1, 2
    addu $a2, $t8, $a0
    addu $v1, $a0, $t7
    addiu $a3, $zero, 0x7
.L18_48:
    addiu $v1, $v1, 0x10
    sw $a3, -0x10($v1)
    sw $a3, -0xC($v1)
    sw $a3, -0x8($v1)
    bne $v1, $a2, .L18_48
    sw $a3, -0x4($v1)
.L18_60:
    jr $ra
    nop

.text
glabel indexed_table
    addiu $sp, $sp, -0x28
    sw $ra, 0x24($sp)
    sw $s2, 0x20($sp)
    sw $s1, 0x1C($sp)
    sw $s0, 0x18($sp)
    move $s0, $zero
    move $s1, $a0
    addiu $s2, $zero, 0x20
.L19_20:
    lw $a0, 0xE0($s1)
    jal tell
    addiu $a1, $zero, 0x2
    addiu $s0, $s0, 0x4
    bne $s0, $s2, .L19_20
    addiu $s1, $s1, 0x4
    lw $ra, 0x24($sp)
    lw $s0, 0x18($sp)
    lw $s1, 0x1C($sp)
    lw $s2, 0x20($sp)
    jr $ra
    addiu $sp, $sp, 0x28

.text
glabel stepped_parameter
    addiu $sp, $sp, -0x28
    sw $s2, 0x20($sp)
    sw $s1, 0x1C($sp)
    move $s1, $a0
    move $s2, $a1
    sw $ra, 0x24($sp)
    sw $s0, 0x18($sp)
    blez $s2, .L20_3c
    move $s0, $zero
.L20_24:
    lw $a0, 0x0($s1)
    jal tell
    move $a1, $s0
    addiu $s0, $s0, 0x1
    bne $s0, $s2, .L20_24
    addiu $s1, $s1, 0x30
.L20_3c:
    lw $ra, 0x24($sp)
    lw $s0, 0x18($sp)
    lw $s1, 0x1C($sp)
    lw $s2, 0x20($sp)
    jr $ra
    addiu $sp, $sp, 0x28

.text
glabel doubled
    lwc1 $f2, 0x2C($a0)
    lui $at, %hi(gScale)
    lwc1 $f6, %lo(gScale)($at)
    add.s $f4, $f2, $f2
    sub.s $f0, $f4, $f6
    jr $ra
    nop

.text
glabel joined_value
    slti $v0, $a1, 0x4
    xori $v0, $v0, 0x1
    beqz $v0, .L22_1c
    nop
    lbu $v0, 0x8($a0)
    xori $v0, $v0, 0x2
    sltiu $v0, $v0, 0x1
.L22_1c:
    jr $ra
    nop

.text
glabel padded_frame
    addiu $sp, $sp, -0x48
    sw $ra, 0x14($sp)
    move $a1, $a0
    sw $a1, 0x30($sp)
    sw $a1, 0x24($sp)
    jal show
    addiu $a0, $sp, 0x30
    jal show
    addiu $a0, $sp, 0x20
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x48
    jr $ra
    nop

.text
glabel peeled_iterations
    lui $v0, %hi(gThings+0x30)
    addiu $v0, $v0, %lo(gThings+0x30)
    addiu $a0, $zero, 0x1
    lui $at, %hi(gThings+0x8)
    sb $a0, %lo(gThings+0x8)($at)
    sb $a0, 0x38($v0)
    sb $a0, 0x8($v0)
    addiu $v0, $v0, 0x60
    addiu $v1, $zero, 0x3
    addiu $a1, $zero, 0xF
.L24_28:
    addiu $v1, $v1, 0x4
    sb $a0, 0x8($v0)
    sb $a0, 0x38($v0)
    sb $a0, 0x68($v0)
    sb $a0, 0x98($v0)
    bne $v1, $a1, .L24_28
    addiu $v0, $v0, 0xC0
    jr $ra
    nop

.text
glabel unrolled_tests
    blez $a1, .L25_a8
    move $v0, $zero
    andi $a2, $a1, 0x3
    beqz $a2, .L25_3c
    move $v1, $a2
    addiu $a2, $zero, 0x2
.L25_18:
    lhu $t6, 0xA($a0)
    addiu $v0, $v0, 0x1
    andi $t7, $t6, 0x100
    beqz $t7, .L25_30
    nop
    sb $a2, 0x8($a0)
.L25_30:
    bne $v1, $v0, .L25_18
    addiu $a0, $a0, 0x30
    beq $v0, $a1, .L25_a8
.L25_3c:
    addiu $a2, $zero, 0x2
.L25_40:
    lhu $t8, 0xA($a0)
    addiu $v0, $v0, 0x4
    andi $t9, $t8, 0x100
    beql $t9, $zero, .L25_5c
    lhu $t0, 0x3A($a0)
    sb $a2, 0x8($a0)
    lhu $t0, 0x3A($a0)
.L25_5c:
    addiu $a0, $a0, 0x30
    andi $t1, $t0, 0x100
    beql $t1, $zero, .L25_74
    lhu $t2, 0x3A($a0)
    sb $a2, 0x8($a0)
    lhu $t2, 0x3A($a0)
.L25_74:
    addiu $a0, $a0, 0x30
    andi $t3, $t2, 0x100
    beql $t3, $zero, .L25_8c
    lhu $t4, 0x3A($a0)
    sb $a2, 0x8($a0)
    lhu $t4, 0x3A($a0)
.L25_8c:
    addiu $a0, $a0, 0x30
    andi $t5, $t4, 0x100
    beqz $t5, .L25_a0
    nop
    sb $a2, 0x8($a0)
.L25_a0:
    bne $v0, $a1, .L25_40
    addiu $a0, $a0, 0x30
.L25_a8:
    jr $ra
    nop

.text
glabel counted_down
    beqz $a2, .L26_c8
    andi $v1, $a2, 0x3
    negu $v1, $v1
    beqz $v1, .L26_44
    addu $v0, $v1, $a2
.L26_14:
    lbu $t6, 0x0($a0)
    lbu $t7, 0x0($a1)
    addiu $a0, $a0, 0x1
    addiu $a2, $a2, -0x1
    beq $t6, $t7, .L26_34
    nop
    jr $ra
    move $v0, $zero
.L26_34:
    bne $v0, $a2, .L26_14
    addiu $a1, $a1, 0x1
    beql $a2, $zero, .L26_cc
    addiu $v0, $zero, 0x1
.L26_44:
    lbu $t8, 0x0($a0)
    lbu $t9, 0x0($a1)
    addiu $a2, $a2, -0x4
    beql $t8, $t9, .L26_64
    lbu $t0, 0x1($a0)
    jr $ra
    move $v0, $zero
    lbu $t0, 0x1($a0)
.L26_64:
    lbu $t1, 0x1($a1)
    addiu $a0, $a0, 0x1
    addiu $a1, $a1, 0x1
    beql $t0, $t1, .L26_84
    lbu $t2, 0x1($a0)
    jr $ra
    move $v0, $zero
    lbu $t2, 0x1($a0)
.L26_84:
    lbu $t3, 0x1($a1)
    addiu $a0, $a0, 0x1
    addiu $a1, $a1, 0x1
    beql $t2, $t3, .L26_a4
    lbu $t4, 0x1($a0)
    jr $ra
    move $v0, $zero
    lbu $t4, 0x1($a0)
.L26_a4:
    lbu $t5, 0x1($a1)
    addiu $a0, $a0, 0x1
    addiu $a0, $a0, 0x1
    beq $t4, $t5, .L26_c0
    addiu $a1, $a1, 0x1
    jr $ra
    move $v0, $zero
.L26_c0:
    bnez $a2, .L26_44
    addiu $a1, $a1, 0x1
.L26_c8:
    addiu $v0, $zero, 0x1
.L26_cc:
    jr $ra
    nop

.text
glabel moving_bound
    addiu $sp, $sp, -0x20
    sw $s1, 0x18($sp)
    move $s1, $a0
    sw $ra, 0x1C($sp)
    sw $s0, 0x14($sp)
    lw $t6, 0x0($s1)
    move $s0, $zero
    addiu $t7, $t6, 0x1
    blezl $t7, .L27_58
    lw $ra, 0x1C($sp)
.L27_28:
    jal ask
    move $a0, $s0
    beqz $v0, .L27_40
    move $a0, $s0
    jal tell
    addiu $a1, $zero, 0x2
.L27_40:
    lw $t8, 0x0($s1)
    addiu $s0, $s0, 0x1
    slt $at, $t8, $s0
    beqz $at, .L27_28
    nop
    lw $ra, 0x1C($sp)
.L27_58:
    lw $s0, 0x14($sp)
    lw $s1, 0x18($sp)
    jr $ra
    addiu $sp, $sp, 0x20

.text
glabel looped_commands
    lui $a2, 0xDE00
    lw $v1, 0x140($a0)
    addiu $t6, $v1, 0x8
    sw $t6, 0x140($a0)
    sw $a1, 0x4($v1)
    sw $a2, 0x0($v1)
    lw $v1, 0x140($a0)
    lui $t8, 0xE700
    addiu $t7, $v1, 0x8
    sw $t7, 0x140($a0)
    sw $zero, 0x4($v1)
    sw $t8, 0x0($v1)
    lw $v1, 0x140($a0)
    addiu $t0, $a1, 0x8
    addiu $t9, $v1, 0x8
    sw $t9, 0x140($a0)
    sw $t0, 0x4($v1)
    sw $a2, 0x0($v1)
    jr $ra
    nop

.text
glabel copy_into_member
    move $t8, $a1
    move $t9, $a0
    addiu $t0, $a1, 0x60
.L29_c:
    lw $t7, 0x0($t8)
    addiu $t8, $t8, 0xC
    addiu $t9, $t9, 0xC
    sw $t7, 0x4($t9)
    lw $t6, -0x8($t8)
    sw $t6, 0x8($t9)
    lw $t7, -0x4($t8)
    bne $t8, $t0, .L29_c
    sw $t7, 0xC($t9)
    lw $t7, 0x0($t8)
    sw $t7, 0x10($t9)
    jr $ra
    nop

.text
glabel struct_parameter
    sw $a1, 0x4($sp)
    sw $a2, 0x8($sp)
    sw $a3, 0xC($sp)
    lwc1 $f4, 0x4($sp)
    lwc1 $f6, 0x8($sp)
    lui $at, %hi(gScale)
    add.s $f8, $f4, $f6
    swc1 $f8, 0x2C($a0)
    lwc1 $f10, 0xC($sp)
    swc1 $f10, %lo(gScale)($at)
    jr $ra
    nop

.text
glabel idle_mask
    lhu $t7, 0xA($a1)
    sb $t7, 0x8($a0)
    lw $t8, 0x0($a1)
    addiu $t9, $t8, 0x1
    sw $t9, 0x0($a0)
    jr $ra
    nop

.text
glabel struct_result
    addiu $sp, $sp, -0x28
    sw $ra, 0x14($sp)
    move $a2, $a1
    lw $t6, 0x4($a2)
    addiu $a1, $sp, 0x1C
    sw $t6, 0x1C($sp)
    lw $t7, 0x0($a2)
    jal turned
    sw $t7, 0x20($sp)
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x28
    jr $ra
    nop

.text
glabel wide_store
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    jal now
    nop
    lw $t6, 0x18($sp)
    sw $v0, 0x8($t6)
    sw $v1, 0xC($t6)
    lw $ra, 0x14($sp)
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel masked_fields
    lw $v1, 0x140($a0)
    lui $t7, 0xFA00
    addiu $t6, $v1, 0x8
    sw $t6, 0x140($a0)
    sw $t7, 0x0($v1)
    lbu $t2, 0x8($a2)
    lbu $t9, 0x8($a1)
    sll $t3, $t2, 16
    sll $t0, $t9, 24
    or $t4, $t0, $t3
    ori $t5, $t4, 0xFF
    sw $t5, 0x4($v1)
    lw $v1, 0x140($a0)
    lui $t7, 0xE700
    addiu $t6, $v1, 0x8
    sw $t6, 0x140($a0)
    sw $zero, 0x4($v1)
    sw $t7, 0x0($v1)
    jr $ra
    nop

.text
glabel to_unsigned
    mul.s $f4, $f12, $f14
    addiu $v0, $zero, 0x1
    lui $at, 0x4F00
    cfc1 $t6, $FpcCsr
    ctc1 $v0, $FpcCsr
    nop
    cvt.w.s $f6, $f4
    cfc1 $v0, $FpcCsr
    nop
    andi $v0, $v0, 0x78
    beql $v0, $zero, .L35_78
    mfc1 $v0, $f6
    mtc1 $at, $f6
    addiu $v0, $zero, 0x1
    sub.s $f6, $f4, $f6
    ctc1 $v0, $FpcCsr
    nop
    cvt.w.s $f6, $f6
    cfc1 $v0, $FpcCsr
    nop
    andi $v0, $v0, 0x78
    bnez $v0, .L35_6c
    nop
    mfc1 $v0, $f6
    lui $at, 0x8000
    b .L35_84
    or $v0, $v0, $at
.L35_6c:
    b .L35_84
    addiu $v0, $zero, -0x1
    mfc1 $v0, $f6
.L35_78:
    nop
    bltz $v0, .L35_6c
    nop
.L35_84:
    ctc1 $t6, $FpcCsr
    andi $v0, $v0, 0xFF
    nop
    jr $ra
    nop

.text
glabel shared_extension
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    lw $v0, 0x0($a0)
    negu $v1, $a1
    sll $a0, $v1, 16
    slt $at, $v0, $v1
    beql $at, $zero, .L36_2c
    slt $at, $a1, $v0
    b .L36_44
    sra $a0, $a0, 16
    slt $at, $a1, $v0
.L36_2c:
    beqz $at, .L36_3c
    move $v1, $v0
    b .L36_3c
    move $v1, $a1
.L36_3c:
    sll $a0, $v1, 16
    sra $a0, $a0, 16
.L36_44:
    jal tell
    move $a1, $a0
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel corrected_offset
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    move $a1, $a0
    addiu $t6, $zero, 0x7
    sw $t6, 0x0($a1)
    jal show
    addiu $a0, $a1, 0x1C
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel spilled_constant
    addiu $sp, $sp, -0x20
    sw $ra, 0x14($sp)
    addiu $v1, $zero, 0x2
    jal ask
    sb $v1, 0x1F($sp)
    slti $at, $v0, 0x3
    beqz $at, .L38_28
    lbu $v1, 0x1F($sp)
    b .L38_38
    move $v1, $zero
.L38_28:
    slti $at, $v0, 0x1F
    bnel $at, $zero, .L38_3c
    move $v0, $v1
    addiu $v1, $zero, 0x1
.L38_38:
    move $v0, $v1
.L38_3c:
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x20
    jr $ra
    nop

.text
glabel hoisted_arm
    sw $a0, 0x0($sp)
    andi $a0, $a0, 0xFFFF
    slti $at, $a0, 0x2400
    bnez $at, .L39_28
    move $v1, $zero
    slti $at, $a0, 0x2500
    beqz $at, .L39_28
    nop
    b .L39_28
    addiu $v1, $a0, -0x2400
.L39_28:
    lui $at, %hi(gCount)
    sw $v1, %lo(gCount)($at)
    sll $v0, $v1, 2
    jr $ra
    nop

.text
glabel chosen_in_a_test
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    lbu $t6, 0x8($a0)
    beql $t6, $zero, .L40_40
    addiu $a0, $zero, 0x1
    lh $v0, 0x4($a0)
    bltz $v0, .L40_28
    negu $v1, $v0
    b .L40_28
    move $v1, $v0
.L40_28:
    slti $at, $v1, 0x258
    beql $at, $zero, .L40_40
    addiu $a0, $zero, 0x1
    jal ask
    addiu $a0, $zero, 0x1
    addiu $a0, $zero, 0x1
.L40_40:
    jal tell
    addiu $a1, $zero, 0x2
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel formatted
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    lbu $t6, 0x8($a0)
    addiu $at, $zero, 0x2
    bnel $t6, $at, .L41_34
    lw $ra, 0x14($sp)
    lw $a2, 0x0($a0)
    lui $a0, %hi(D_41_5_0)
    bnel $a1, $a2, .L41_34
    lw $ra, 0x14($sp)
    jal report
    addiu $a0, $a0, %lo(D_41_5_0)
    lw $ra, 0x14($sp)
.L41_34:
    addiu $sp, $sp, 0x18
    jr $ra
    nop
.section .rodata
.balign 4
dlabel D_41_5_0
    .word 0x2578206f
    .word 0x66202564
    .word 0x0a000000

.text
glabel narrow_spill
    addiu $sp, $sp, -0x20
    sw $ra, 0x14($sp)
    jal ask_half
    addiu $a0, $zero, 0x1
    sh $v0, 0x1E($sp)
    jal ask
    addiu $a0, $zero, 0x3
    lhu $t6, 0x1E($sp)
    ori $at, $zero, 0xFFFF
    addiu $a0, $zero, 0x1
    bnel $t6, $at, .L42_3c
    lw $ra, 0x14($sp)
    jal tell
    addiu $a1, $zero, 0x2
    lw $ra, 0x14($sp)
.L42_3c:
    addiu $sp, $sp, 0x20
    jr $ra
    nop

.text
glabel read_by_callee
    addiu $sp, $sp, -0x38
    sw $ra, 0x14($sp)
    sw $a0, 0x38($sp)
    sw $a1, 0x3C($sp)
    jal show
    addiu $a0, $sp, 0x18
    jal show
    addiu $a0, $sp, 0x24
    lw $t7, 0x3C($sp)
    lh $t6, 0x3A($sp)
    addiu $a0, $sp, 0x18
    addiu $t8, $t7, 0x1
    sw $t8, 0x34($sp)
    jal spawn
    sh $t6, 0x30($sp)
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x38
    jr $ra
    nop

.text
glabel pointer_bound
    addiu $sp, $sp, -0x20
    sw $ra, 0x1C($sp)
    sw $s1, 0x18($sp)
    sw $s0, 0x14($sp)
    addiu $s0, $a0, 0xE0
    addiu $s1, $a0, 0x140
    sltu $at, $s0, $s1
    beql $at, $zero, .L44_40
    lw $ra, 0x1C($sp)
.L44_24:
    jal ask
    lw $a0, 0x0($s0)
    addiu $s0, $s0, 0x4
    sltu $at, $s0, $s1
    bnez $at, .L44_24
    nop
    lw $ra, 0x1C($sp)
.L44_40:
    lw $s0, 0x14($sp)
    lw $s1, 0x18($sp)
    jr $ra
    addiu $sp, $sp, 0x20

.text
glabel arithmetic
    sll $t6, $a0, 2
    addu $t6, $t6, $a0
    sll $t6, $t6, 1
    addu $t7, $t6, $a1
    sll $t8, $t7, 2
    xor $t9, $a2, $a0
    not $t1, $a2
    and $t2, $a1, $t1
    subu $t0, $t8, $t9
    addu $t3, $t0, $t2
    ori $t4, $a0, 0x1230
    subu $v0, $t3, $t4
    jr $ra
    nop

.text
glabel shifts
    sra $t6, $a0, 3
    srl $t7, $a1, 5
    andi $t9, $a2, 0x7
    sllv $t0, $a0, $t9
    addu $t8, $t6, $t7
    sll $t2, $a1, 16
    sra $t3, $t2, 16
    addu $t1, $t8, $t0
    sra $t5, $a0, 8
    andi $t6, $t5, 0xFF
    addu $t4, $t1, $t3
    addu $v0, $t4, $t6
    jr $ra
    nop

.text
glabel divisions
    bgez $a0, .L47_10
    sra $t6, $a0, 2
    addiu $at, $a0, 0x3
    sra $t6, $at, 2
.L47_10:
    bgez $a1, .L47_20
    sra $t7, $a1, 1
    addiu $at, $a1, 0x1
    sra $t7, $at, 1
.L47_20:
    addiu $at, $zero, 0xA
    div $zero, $a0, $at
    mflo $t1
    addiu $at, $zero, 0x3
    addu $t8, $t6, $t7
    divu $zero, $a1, $at
    andi $t5, $a1, 0x3F
    addiu $t6, $t5, 0x1
    mflo $t3
    bgez $a0, .L47_58
    andi $t9, $a0, 0x7
    beqz $t9, .L47_58
    nop
    addiu $t9, $t9, -0x8
.L47_58:
    div $zero, $a0, $t6
    addu $t0, $t8, $t9
    addu $t2, $t0, $t1
    mfhi $t7
    addu $t4, $t2, $t3
    addu $v0, $t4, $t7
    bnez $t6, .L47_7c
    nop
    break 7
.L47_7c:
    addiu $at, $zero, -0x1
    bne $t6, $at, .L47_94
    lui $at, 0x8000
    bne $a0, $at, .L47_94
    nop
    break 6
.L47_94:
    jr $ra
    nop

.text
glabel comparisons
    sltu $t7, $a0, $a1
    xori $t7, $t7, 0x1
    xori $t0, $a0, 0x3
    sltiu $t0, $t0, 0x1
    sll $t8, $t7, 1
    slt $t6, $a0, $a1
    addu $t9, $t6, $t8
    sll $t1, $t0, 2
    sltu $t3, $zero, $a1
    sll $t4, $t3, 3
    addu $t2, $t9, $t1
    addu $v0, $t2, $t4
    jr $ra
    nop

.text
glabel narrow
    sw $a1, 0x4($sp)
    sw $a2, 0x8($sp)
    sll $a2, $a2, 24
    sll $a1, $a1, 16
    sw $a0, 0x0($sp)
    andi $a0, $a0, 0xFF
    sra $a1, $a1, 16
    sra $a2, $a2, 24
    addiu $a0, $a0, 0xC8
    andi $a0, $a0, 0xFF
    subu $a1, $a1, $a0
    sll $a1, $a1, 16
    slti $at, $a0, 0x65
    bnez $at, .L49_44
    sra $a1, $a1, 16
    b .L49_54
    move $v1, $a1
.L49_44:
    multu $a1, $a2
    mflo $v1
    nop
    nop
.L49_54:
    sll $v0, $v1, 16
    sra $v0, $v0, 16
    jr $ra
    nop

.text
glabel branches
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    blez $a0, .L50_38
    slti $at, $a1, 0x3
    bnez $at, .L50_20
    addiu $at, $zero, 0x7
    bnel $a2, $at, .L50_3c
    andi $t6, $a2, 0x4
.L50_20:
    sw $a0, 0x18($sp)
    jal tell
    sw $a1, 0x1C($sp)
    lw $a0, 0x18($sp)
    b .L50_54
    lw $a1, 0x1C($sp)
.L50_38:
    andi $t6, $a2, 0x4
.L50_3c:
    beql $t6, $zero, .L50_58
    subu $v0, $a0, $a1
    jal ask
    move $a0, $a2
    b .L50_5c
    lw $ra, 0x14($sp)
.L50_54:
    subu $v0, $a0, $a1
.L50_58:
    lw $ra, 0x14($sp)
.L50_5c:
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel merged_tails
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    move $a2, $a0
    andi $t6, $a1, 0x1
    beqz $t6, .L51_34
    addiu $t8, $zero, 0x5
    addiu $t7, $zero, 0x5
    sh $t7, 0xA($a2)
    addiu $a0, $zero, 0x1
    jal tell
    lw $a1, 0x0($a2)
    b .L51_48
    lw $ra, 0x14($sp)
.L51_34:
    sh $t8, 0x14($a2)
    addiu $a0, $zero, 0x2
    jal tell
    lw $a1, 0x0($a2)
    lw $ra, 0x14($sp)
.L51_48:
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel counted_loop
    addiu $sp, $sp, -0x28
    sw $ra, 0x24($sp)
    sw $s3, 0x20($sp)
    sw $s2, 0x1C($sp)
    sw $s1, 0x18($sp)
    sw $s0, 0x14($sp)
    andi $s3, $a0, 0xF
    move $s2, $zero
    blez $s3, .L52_58
    move $s0, $zero
    lui $s1, %hi(gTable)
    addiu $s1, $s1, %lo(gTable)
.L52_30:
    jal ask
    move $a0, $s0
    lhu $t6, 0x0($s1)
    addiu $s0, $s0, 0x1
    addiu $s1, $s1, 0x2
    multu $t6, $v0
    mflo $t7
    addu $s2, $s2, $t7
    bne $s0, $s3, .L52_30
    nop
.L52_58:
    move $v0, $s2
    lw $ra, 0x24($sp)
    lw $s0, 0x14($sp)
    lw $s1, 0x18($sp)
    lw $s2, 0x1C($sp)
    lw $s3, 0x20($sp)
    jr $ra
    addiu $sp, $sp, 0x28

.text
glabel loop_exits
    addiu $sp, $sp, -0x30
    sw $s3, 0x24($sp)
    move $s3, $a1
    sw $ra, 0x2C($sp)
    sw $s4, 0x28($sp)
    sw $s2, 0x20($sp)
    sw $s1, 0x1C($sp)
    sw $s0, 0x18($sp)
    lui $s2, %hi(gCount)
    addiu $s2, $s2, %lo(gCount)
    move $s1, $zero
    move $s0, $a0
    addiu $s4, $zero, 0x6
.L53_34:
    lh $a0, 0x10($s0)
    bltzl $a0, .L53_78
    addiu $s1, $s1, 0x1
    jal ask
    nop
    bnel $v0, $s3, .L53_5c
    lh $t6, 0x10($s0)
    b .L53_84
    move $v0, $s1
    lh $t6, 0x10($s0)
.L53_5c:
    slti $at, $t6, 0x4E21
    beql $at, $zero, .L53_84
    addiu $v0, $zero, -0x1
    lw $t7, 0x0($s2)
    addiu $t8, $t7, 0x1
    sw $t8, 0x0($s2)
    addiu $s1, $s1, 0x1
.L53_78:
    bne $s1, $s4, .L53_34
    addiu $s0, $s0, 0x2
    addiu $v0, $zero, -0x1
.L53_84:
    lw $ra, 0x2C($sp)
    lw $s0, 0x18($sp)
    lw $s1, 0x1C($sp)
    lw $s2, 0x20($sp)
    lw $s3, 0x24($sp)
    lw $s4, 0x28($sp)
    jr $ra
    addiu $sp, $sp, 0x30

.text
glabel nested_loops
    addiu $sp, $sp, -0x30
    sw $ra, 0x2C($sp)
    sw $s4, 0x28($sp)
    sw $s3, 0x24($sp)
    sw $s2, 0x20($sp)
    sw $s1, 0x1C($sp)
    sw $s0, 0x18($sp)
    andi $s3, $a0, 0x3
    sll $s4, $s3, 16
    sra $s4, $s4, 16
    move $s2, $zero
    sll $s0, $s3, 16
.L54_30:
    bltz $s4, .L54_7c
    sra $s0, $s0, 16
    sll $t6, $s2, 2
    subu $t6, $t6, $s2
    lui $t7, %hi(gThings)
    addiu $t7, $t7, %lo(gThings)
    sll $t6, $t6, 4
    addu $s1, $t6, $t7
.L54_50:
    jal ask
    move $a0, $s0
    sll $t8, $s0, 1
    addu $v1, $s1, $t8
    lh $t9, 0x10($v1)
    addiu $s0, $s0, -0x1
    sll $s0, $s0, 16
    sra $s0, $s0, 16
    addu $t0, $t9, $v0
    bgez $s0, .L54_50
    sh $t0, 0x10($v1)
.L54_7c:
    addiu $s2, $s2, 0x1
    andi $s2, $s2, 0xFF
    slti $at, $s2, 0x4
    bnel $at, $zero, .L54_30
    sll $s0, $s3, 16
    lw $ra, 0x2C($sp)
    lw $s0, 0x18($sp)
    lw $s1, 0x1C($sp)
    lw $s2, 0x20($sp)
    lw $s3, 0x24($sp)
    lw $s4, 0x28($sp)
    jr $ra
    addiu $sp, $sp, 0x30

.text
glabel linked_list
    beqz $a0, .L55_1c
    move $v1, $zero
    lb $t6, 0x9($a0)
.L55_c:
    lw $a0, 0x28($a0)
    addu $v1, $v1, $t6
    bnel $a0, $zero, .L55_c
    lb $t6, 0x9($a0)
.L55_1c:
    move $v0, $v1
    jr $ra
    nop

.text
glabel dense_switch
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    move $a2, $a1
    addiu $t6, $a0, -0x1
    sltiu $at, $t6, 0x7
    beqz $at, .L56_9c
    sll $t6, $t6, 2
    lui $at, %hi(jtbl_56_5_0)
    addu $at, $at, $t6
    lw $t6, %lo(jtbl_56_5_0)($at)
    jr $t6
    nop
.L56_30:
    move $a0, $a2
    addiu $a1, $zero, 0x1
    jal tell
    sw $a2, 0x1C($sp)
    b .L56_a0
    lw $a2, 0x1C($sp)
.L56_48:
    addiu $a0, $zero, 0x4
    jal ask
    sw $a2, 0x1C($sp)
    lw $a2, 0x1C($sp)
    addu $a2, $a2, $v0
.L56_5c:
    addu $at, $a2, $zero
    sll $a2, $a2, 2
    b .L56_a0
    subu $a2, $a2, $at
.L56_6c:
    jal ask
    move $a0, $a2
    b .L56_a8
    lw $ra, 0x14($sp)
.L56_7c:
    lui $at, %hi(gCount)
    b .L56_a0
    sw $a2, %lo(gCount)($at)
.L56_88:
    addiu $a0, $zero, 0x7
    jal tell
    addiu $a1, $zero, 0x7
    b .L56_a4
    addiu $v0, $zero, 0x9
.L56_9c:
    negu $a2, $a2
.L56_a0:
    addiu $v0, $a2, 0x1
.L56_a4:
    lw $ra, 0x14($sp)
.L56_a8:
    addiu $sp, $sp, 0x18
    jr $ra
    nop
.section .rodata
.balign 4
dlabel jtbl_56_5_0
    .word .L56_30
    .word .L56_48
    .word .L56_5c
    .word .L56_6c
    .word .L56_7c
    .word .L56_9c
    .word .L56_88

.text
glabel sparse_switch
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    addiu $at, $zero, -0x1
    beq $a0, $at, .L57_78
    addiu $t8, $zero, 0x9
    beqz $a0, .L57_44
    addiu $a1, $zero, 0x5
    addiu $at, $zero, 0x7
    beq $a0, $at, .L57_54
    lui $v0, %hi(gCount)
    addiu $at, $zero, 0x64
    beq $a0, $at, .L57_68
    addiu $at, $zero, 0x65
    beq $a0, $at, .L57_68
    nop
    b .L57_84
    lw $ra, 0x14($sp)
.L57_44:
    jal tell
    move $a0, $zero
    b .L57_84
    lw $ra, 0x14($sp)
.L57_54:
    addiu $v0, $v0, %lo(gCount)
    lw $t6, 0x0($v0)
    addiu $t7, $t6, 0x2
    b .L57_80
    sw $t7, 0x0($v0)
.L57_68:
    jal ask
    nop
    b .L57_84
    lw $ra, 0x14($sp)
.L57_78:
    lui $at, %hi(gTable+0x6)
    sh $t8, %lo(gTable+0x6)($at)
.L57_80:
    lw $ra, 0x14($sp)
.L57_84:
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel stack_arguments
    addiu $sp, $sp, -0x20
    sw $a3, 0x2C($sp)
    move $a3, $a2
    sw $ra, 0x1C($sp)
    sw $a0, 0x20($sp)
    sw $a1, 0x24($sp)
    sw $a2, 0x28($sp)
    lw $t7, 0x20($sp)
    lw $t6, 0x24($sp)
    lh $a0, 0x36($sp)
    addiu $t8, $t7, 0x1
    sw $t8, 0x14($sp)
    lw $a1, 0x30($sp)
    lw $a2, 0x2C($sp)
    jal ask_many
    sw $t6, 0x10($sp)
    lw $t9, 0x30($sp)
    lw $ra, 0x1C($sp)
    addu $v0, $v0, $t9
    jr $ra
    addiu $sp, $sp, 0x20

.text
glabel stack_buffer
    addiu $sp, $sp, -0x20
    sw $ra, 0x14($sp)
    sw $a0, 0x20($sp)
    jal fill
    addiu $a0, $sp, 0x18
    lw $t7, 0x20($sp)
    lbu $t6, 0x1A($sp)
    lw $ra, 0x14($sp)
    andi $t8, $t7, 0x7
    addu $t9, $sp, $t8
    lbu $t9, 0x18($t9)
    addu $v0, $t6, $t9
    jr $ra
    addiu $sp, $sp, 0x20

.text
glabel stack_struct
    addiu $sp, $sp, -0x28
    sw $ra, 0x14($sp)
    sw $a0, 0x28($sp)
    sw $a1, 0x2C($sp)
    lw $t6, 0x28($sp)
    lw $a0, 0x2C($sp)
    jal ask
    sw $t6, 0x1C($sp)
    lw $t7, 0x28($sp)
    lw $t8, 0x2C($sp)
    sw $v0, 0x20($sp)
    addiu $a0, $sp, 0x1C
    addu $t9, $t7, $t8
    jal show
    sw $t9, 0x24($sp)
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x28
    jr $ra
    nop

.text
glabel struct_copy
    andi $t6, $a1, 0x3
    sll $t7, $t6, 2
    subu $t7, $t7, $t6
    lw $t2, 0x1C($a0)
    sll $t7, $t7, 4
    lui $t9, %hi(gThings)
    addiu $t9, $t9, %lo(gThings)
    addiu $t8, $t7, 0x1C
    addu $t0, $t8, $t9
    sw $t2, 0x0($t0)
    lw $t1, 0x20($a0)
    sw $t1, 0x4($t0)
    lw $t2, 0x24($a0)
    sw $t2, 0x8($t0)
    jr $ra
    nop

.text
glabel struct_argument
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    move $a3, $a0
    lw $t7, 0x1C($a3)
    sw $t7, 0x0($sp)
    lw $a1, 0x20($a3)
    lw $a0, 0x0($sp)
    sw $a1, 0x4($sp)
    lw $a2, 0x24($a3)
    jal show_value
    sw $a2, 0x8($sp)
    addiu $t8, $zero, 0x1
    lui $at, %hi(gCount)
    sw $t8, %lo(gCount)($at)
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel bit_fields
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    move $a2, $a0
    lhu $t9, 0xC($a2)
    sll $t7, $a1, 6
    andi $t8, $t7, 0x1FC0
    andi $t0, $t9, 0xE03F
    or $t1, $t8, $t0
    sh $t1, 0xC($a2)
    lbu $t2, 0xC($a2)
    move $a0, $zero
    andi $t3, $t2, 0xFF1F
    ori $t4, $t3, 0xA0
    sb $t4, 0xC($a2)
    jal ask
    sw $a2, 0x18($sp)
    lw $a2, 0x18($sp)
    lui $at, 0x3F
    ori $at, $at, 0xFFFF
    lw $v1, 0xC($a2)
    lw $ra, 0x14($sp)
    and $t5, $v1, $at
    sll $t7, $v1, 3
    srl $t9, $t7, 25
    addu $t6, $v0, $t5
    addu $v0, $t6, $t9
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel countdown
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    move $a2, $a0
    lhu $t6, 0xA($a2)
    addiu $t7, $t6, -0x1
    andi $t8, $t7, 0xFFFF
    bnez $t8, .L64_40
    sh $t7, 0xA($a2)
    lbu $v0, 0x8($a2)
    lb $a1, 0x9($a2)
    addiu $t9, $v0, 0x1
    sb $t9, 0x8($a2)
    sw $a2, 0x18($sp)
    jal tell
    move $a0, $v0
    lw $a2, 0x18($sp)
.L64_40:
    lh $t1, 0x6($a2)
    lh $t0, 0x4($a2)
    sra $t2, $t1, 1
    addu $t3, $t0, $t2
    sh $t3, 0x4($a2)
    lw $ra, 0x14($sp)
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel aliasing
    lw $v0, 0x0($a0)
    addiu $t6, $zero, 0x7
    sw $t6, 0x0($a1)
    lw $t7, 0x0($a0)
    sw $v0, 0x1C($a0)
    sw $t7, 0x20($a0)
    jr $ra
    nop

.text
glabel swapping
    addiu $sp, $sp, -0x28
    sw $s2, 0x20($sp)
    sw $s1, 0x1C($sp)
    sw $s0, 0x18($sp)
    move $s0, $a2
    move $s1, $a1
    move $s2, $a0
    sw $ra, 0x24($sp)
    andi $s0, $s0, 0x7
    beql $s0, $zero, .L66_50
    move $v0, $s2
.L66_2c:
    jal ask
    move $a0, $s1
    addu $v1, $v0, $s2
    move $s2, $s1
    move $s1, $v1
    addiu $s0, $s0, -0x1
    bnez $s0, .L66_2c
    nop
    move $v0, $s2
.L66_50:
    lw $ra, 0x24($sp)
    lw $s0, 0x18($sp)
    lw $s1, 0x1C($sp)
    lw $s2, 0x20($sp)
    jr $ra
    addiu $sp, $sp, 0x28

.text
glabel spills
    addiu $sp, $sp, -0x38
    sw $ra, 0x14($sp)
    sw $a0, 0x38($sp)
    sw $a1, 0x3C($sp)
    sw $a2, 0x40($sp)
    sw $a3, 0x44($sp)
    jal ask
    lw $a0, 0x38($sp)
    sw $v0, 0x34($sp)
    jal ask
    lw $a0, 0x3C($sp)
    sw $v0, 0x30($sp)
    jal ask
    lw $a0, 0x40($sp)
    sw $v0, 0x2C($sp)
    jal ask
    lw $a0, 0x44($sp)
    sw $v0, 0x28($sp)
    jal ask
    lw $a0, 0x34($sp)
    sw $v0, 0x24($sp)
    jal ask
    lw $a0, 0x30($sp)
    sw $v0, 0x20($sp)
    jal ask
    lw $a0, 0x2C($sp)
    sw $v0, 0x1C($sp)
    jal ask
    lw $a0, 0x28($sp)
    lw $t6, 0x38($sp)
    lw $t7, 0x3C($sp)
    lw $t0, 0x40($sp)
    lw $t1, 0x44($sp)
    multu $t6, $t7
    lw $t4, 0x34($sp)
    lw $t5, 0x30($sp)
    lw $ra, 0x14($sp)
    mflo $t8
    addu $t9, $v0, $t8
    lw $t8, 0x2C($sp)
    multu $t0, $t1
    lw $t0, 0x28($sp)
    mflo $t2
    addu $t3, $t9, $t2
    lw $t2, 0x24($sp)
    multu $t4, $t5
    lw $t4, 0x20($sp)
    mflo $t6
    addu $t7, $t3, $t6
    lw $t6, 0x1C($sp)
    multu $t8, $t0
    mflo $t1
    addu $t9, $t7, $t1
    nop
    multu $t2, $t4
    mflo $t5
    addu $t3, $t9, $t5
    addu $v0, $t3, $t6
    jr $ra
    addiu $sp, $sp, 0x38

.text
glabel tangle
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    move $a2, $a0
    andi $t6, $a2, 0x1
    bnez $t6, .L68_30
.L68_14:
    move $a0, $a1
    sw $a1, 0x1C($sp)
    jal ask
    sw $a2, 0x18($sp)
    lw $a1, 0x1C($sp)
    lw $a2, 0x18($sp)
    addu $a1, $a1, $v0
.L68_30:
    move $a0, $a2
    sw $a1, 0x1C($sp)
    jal tell
    sw $a2, 0x18($sp)
    lw $a2, 0x18($sp)
    lw $a1, 0x1C($sp)
    lw $ra, 0x14($sp)
    andi $a2, $a2, 0xF
    addiu $a2, $a2, -0x3
    bgtz $a2, .L68_14
    move $v0, $a1
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel recursion
.L69_0:
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    lw $v0, 0x18($sp)
    andi $v0, $v0, 0x7
    bnez $v0, .L69_24
    nop
    b .L69_3c
    addiu $v1, $zero, 0x1
.L69_24:
    jal recursion
    addiu $a0, $v0, -0x1
    jal ask
    move $a0, $v0
    lw $t6, 0x18($sp)
    addu $v1, $v0, $t6
.L69_3c:
    move $v0, $v1
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel wide
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    sw $a1, 0x1C($sp)
    lw $a1, 0x18($sp)
    addiu $a2, $zero, 0x0
    addiu $a3, $zero, 0x8
    jal __ll_lshift
    sra $a0, $a1, 31
    lw $t7, 0x1C($sp)
    lw $ra, 0x14($sp)
    addu $v1, $v1, $t7
    sltu $at, $v1, $t7
    addu $v0, $at, $v0
    sra $t8, $t7, 31
    addu $v0, $v0, $t8
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel float_arithmetic
    lui $at, %hi(gScale)
    lwc1 $f4, %lo(gScale)($at)
    lui $at, 0x4040
    mtc1 $at, $f6
    lui $at, %hi(D_71_5_0)
    lwc1 $f10, %lo(D_71_5_0)($at)
    div.s $f8, $f4, $f6
    add.s $f16, $f12, $f10
    mul.s $f18, $f16, $f14
    sub.s $f0, $f18, $f8
    jr $ra
    nop
.section .rodata
.balign 4
dlabel D_71_5_0
    .word 0x3dcccccd
    .word 0x00000000

.text
glabel float_branches
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    c.lt.s $f12, $f14
    lui $at, 0x42C8
    bc1fl .L72_24
    mtc1 $at, $f6
    b .L72_60
    addiu $v0, $zero, 0x1
    mtc1 $at, $f6
.L72_24:
    add.s $f4, $f12, $f12
    add.s $f8, $f14, $f6
    c.le.s $f8, $f4
    nop
    bc1fl .L72_50
    c.eq.s $f12, $f14
    jal ask
    addiu $a0, $zero, 0x2
    b .L72_64
    lw $ra, 0x14($sp)
    c.eq.s $f12, $f14
.L72_50:
    move $v0, $zero
    bc1f .L72_60
    nop
    addiu $v0, $zero, 0x1
.L72_60:
    lw $ra, 0x14($sp)
.L72_64:
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel conversions
    lui $at, 0x4180
    mtc1 $at, $f4
    lwc1 $f2, 0x2C($a1)
    mtc1 $a0, $f10
    mul.s $f6, $f2, $f4
    cvt.s.w $f16, $f10
    trunc.w.s $f8, $f6
    sub.s $f0, $f16, $f2
    mfc1 $t7, $f8
    nop
    sw $t7, 0x0($a1)
    jr $ra
    nop

.text
glabel float_calls
    addiu $sp, $sp, -0x20
    sw $ra, 0x14($sp)
    sw $a1, 0x24($sp)
    mov.s $f14, $f12
    lui $at, 0x3FC0
    mtc1 $at, $f4
    jal ask_float
    mul.s $f12, $f14, $f4
    lw $t6, 0x24($sp)
    swc1 $f0, 0x1C($sp)
    andi $t7, $t6, 0xFF
    mtc1 $t7, $f6
    jal ask_float
    cvt.s.w $f12, $f6
    lwc1 $f8, 0x1C($sp)
    lw $ra, 0x14($sp)
    add.s $f0, $f0, $f8
    jr $ra
    addiu $sp, $sp, 0x20

.text
glabel doubles
    lui $at, %hi(D_75_5_8)
    ldc1 $f6, %lo(D_75_5_8)($at)
    cvt.d.s $f4, $f12
    cvt.d.s $f10, $f14
    mul.d $f8, $f4, $f6
    add.d $f16, $f8, $f10
    cvt.s.d $f0, $f16
    jr $ra
    nop
.section .rodata
.balign 4
dlabel D_75_5_8
    .word 0x3fb99999
    .word 0x9999999a

.text
glabel float_loop
    addiu $sp, $sp, -0x30
    sdc1 $f20, 0x18($sp)
    sw $s1, 0x24($sp)
    mtc1 $a1, $f20
    move $s1, $a0
    sw $ra, 0x2C($sp)
    sw $s2, 0x28($sp)
    sw $s0, 0x20($sp)
    lui $s0, %hi(gThings)
    lui $s2, %hi(gThings+0xc0)
    addiu $s2, $s2, %lo(gThings+0xc0)
    addiu $s0, $s0, %lo(gThings)
.L76_30:
    jal ask_float
    mov.s $f12, $f20
    lwc1 $f6, 0x2C($s1)
    lwc1 $f4, 0x2C($s0)
    addiu $s0, $s0, 0x30
    mul.s $f8, $f0, $f6
    add.s $f10, $f4, $f8
    bne $s0, $s2, .L76_30
    swc1 $f10, -0x4($s0)
    lw $ra, 0x2C($sp)
    ldc1 $f20, 0x18($sp)
    lw $s0, 0x20($sp)
    lw $s1, 0x24($sp)
    lw $s2, 0x28($sp)
    jr $ra
    addiu $sp, $sp, 0x30

.text
glabel unnamed_arguments
    addiu $sp, $sp, -0x20
    sw $ra, 0x14($sp)
    sw $a0, 0x20($sp)
    sw $a1, 0x24($sp)
    sw $a2, 0x28($sp)
    sw $a3, 0x2C($sp)
    jal visit_list
    addiu $a0, $sp, 0x24
    lw $a0, 0x20($sp)
    jal tell
    move $a1, $zero
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x20
    jr $ra
    nop

.text
glabel inferred_callee
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    move $a1, $a0
    jal unlisted
    lbu $a0, 0x8($a1)
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel wide_result
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    jal unknown_time
    nop
    lw $t6, 0x18($sp)
    sw $v0, 0x8($t6)
    sw $v1, 0xC($t6)
    lw $ra, 0x14($sp)
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel wide_parameter
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    sw $a1, 0x1C($sp)
    sw $a2, 0x20($sp)
    lw $t6, 0x20($sp)
    lw $a0, 0x18($sp)
    lw $a1, 0x1C($sp)
    lw $a2, 0x8($t6)
    jal __ll_mul
    lw $a3, 0xC($t6)
    lw $t7, 0x20($sp)
    sw $v0, 0x8($t7)
    sw $v1, 0xC($t7)
    lw $ra, 0x14($sp)
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel assigned_parameter
    addiu $sp, $sp, -0x18
    sw $a0, 0x18($sp)
    andi $a0, $a0, 0xFF
    sw $ra, 0x14($sp)
    slti $at, $a0, 0xA
    bnez $at, .L81_28
    move $a2, $a0
    jal ask
    move $a0, $zero
    andi $a2, $v0, 0xFF
.L81_28:
    move $a0, $a2
    jal tell
    addiu $a1, $a2, 0x1
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel parameter_in_memory
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    sw $a1, 0x1C($sp)
    jal fill
    addiu $a0, $sp, 0x1C
    lw $a0, 0x18($sp)
    jal tell
    lw $a1, 0x1C($sp)
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel stepped
    addiu $sp, $sp, -0x20
    sw $s0, 0x18($sp)
    move $s0, $a0
    sw $ra, 0x1C($sp)
    jal ask
    addiu $a0, $zero, 0x1
    sw $v0, 0x0($s0)
    addiu $s0, $s0, 0x4
    jal ask
    addiu $a0, $zero, 0x2
    sw $v0, 0x0($s0)
    addiu $s0, $s0, 0x4
    jal ask
    addiu $a0, $zero, 0x3
    sw $v0, 0x0($s0)
    addiu $s0, $s0, 0x4
    jal ask
    addiu $a0, $zero, 0x4
    sw $v0, 0x0($s0)
    lw $ra, 0x1C($sp)
    lw $s0, 0x18($sp)
    addiu $sp, $sp, 0x20
    jr $ra
    nop

.text
glabel signed_steps
    addiu $sp, $sp, -0x20
    sw $s1, 0x18($sp)
    move $s1, $a0
    sw $ra, 0x1C($sp)
    sw $s0, 0x14($sp)
    move $s0, $zero
.L84_18:
    jal visit
    move $a0, $s1
    addiu $s0, $s0, 0x1
    sll $s0, $s0, 16
    sra $s0, $s0, 16
    slti $at, $s0, 0x3
    bnez $at, .L84_18
    addiu $s1, $s1, 0x30
    lw $ra, 0x1C($sp)
    lw $s0, 0x14($sp)
    lw $s1, 0x18($sp)
    jr $ra
    addiu $sp, $sp, 0x20

.text
glabel narrow_copy
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    lw $t6, 0x0($a0)
    addu $a2, $t6, $a1
    sll $a2, $a2, 16
    sra $a2, $a2, 16
    slti $at, $a2, 0xA
    bnel $at, $zero, .L85_38
    move $a0, $a2
    jal ask
    addiu $a0, $zero, 0x2
    sll $a2, $v0, 16
    sra $a2, $a2, 16
    move $a0, $a2
.L85_38:
    jal tell
    addiu $a1, $zero, 0x1
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel narrow_result
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    jal ask
    addiu $a0, $zero, 0x1
    sll $t6, $v0, 16
    sra $t7, $t6, 16
    sll $v1, $v0, 16
    bgez $t7, .L86_2c
    sra $v1, $v1, 16
    move $v1, $zero
.L86_2c:
    lw $t8, 0x18($sp)
    sh $v1, 0xA($t8)
    lw $ra, 0x14($sp)
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel known_zero
    lbu $v0, 0x8($a0)
    bnez $v0, .L87_14
    nop
    sw $zero, 0x0($a0)
    sh $zero, 0xA($a0)
.L87_14:
    jr $ra
    nop

.text
glabel shared_zero
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    lbu $t6, 0x8($a0)
    move $v1, $zero
    sw $zero, 0x0($a0)
    beql $t6, $zero, .L88_2c
    move $v0, $v1
    jal ask
    addiu $a0, $zero, 0x1
    move $v1, $v0
    move $v0, $v1
.L88_2c:
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel updated_constant
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    addiu $t6, $zero, 0x1000
    bnez $a1, .L89_1c
    sw $t6, 0x0($a0)
    ori $t8, $t6, 0x400
    sw $t8, 0x0($a0)
.L89_1c:
    jal visit
    nop
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel two_flags
    lw $t6, 0x0($a0)
    addiu $at, $zero, -0x21
    ori $t7, $t6, 0x100
    sw $t7, 0x0($a0)
    and $t9, $t7, $at
    sw $t9, 0x0($a0)
    jr $ra
    nop

.text
glabel else_arm
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    lw $v0, 0x0($a0)
    move $a1, $zero
    slti $at, $v0, 0x5A
    beqz $at, .L91_30
    addiu $t6, $v0, 0x4
    slti $at, $t6, 0x5A
    bnez $at, .L91_34
    sw $t6, 0x0($a0)
    b .L91_34
    addiu $a1, $zero, 0x1
.L91_30:
    addiu $a1, $zero, 0x1
.L91_34:
    jal ask
    move $a0, $a1
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel grid
    addiu $sp, $sp, -0x30
    sw $s4, 0x28($sp)
    sw $s3, 0x24($sp)
    move $s3, $a0
    move $s4, $a1
    sw $ra, 0x2C($sp)
    sw $s2, 0x20($sp)
    sw $s1, 0x1C($sp)
    sw $s0, 0x18($sp)
    lw $v0, 0x20($s3)
    move $s2, $zero
    addiu $v0, $v0, 0x1
    blezl $v0, .L92_98
    lw $ra, 0x2C($sp)
    lw $v1, 0x1C($s3)
    addiu $v1, $v1, 0x1
.L92_40:
    blez $v1, .L92_84
    move $s1, $zero
    move $s0, $s4
.L92_4c:
    lw $t6, 0x0($s0)
    beql $t6, $zero, .L92_70
    addiu $s1, $s1, 0x1
    jal ask
    move $a0, $s2
    sw $v0, 0x0($s0)
    lw $v1, 0x1C($s3)
    addiu $v1, $v1, 0x1
    addiu $s1, $s1, 0x1
.L92_70:
    slt $at, $s1, $v1
    bnez $at, .L92_4c
    addiu $s0, $s0, 0x4
    lw $v0, 0x20($s3)
    addiu $v0, $v0, 0x1
.L92_84:
    addiu $s2, $s2, 0x1
    slt $at, $s2, $v0
    bnez $at, .L92_40
    nop
    lw $ra, 0x2C($sp)
.L92_98:
    lw $s0, 0x18($sp)
    lw $s1, 0x1C($sp)
    lw $s2, 0x20($sp)
    lw $s3, 0x24($sp)
    lw $s4, 0x28($sp)
    jr $ra
    addiu $sp, $sp, 0x30

.text
glabel kept_in_register
    lw $v1, 0x0($a0)
    slt $at, $v1, $a1
    beql $at, $zero, .L93_1c
    addiu $v0, $v1, 0x1
    sw $a1, 0x0($a0)
    move $v1, $a1
    addiu $v0, $v1, 0x1
.L93_1c:
    jr $ra
    nop

.text
glabel tested_last
    addiu $sp, $sp, -0x20
    sw $s0, 0x18($sp)
    move $s0, $a0
    sw $ra, 0x1C($sp)
    jal ask
    lw $a0, 0x0($s0)
    beql $v0, $zero, .L94_50
    lw $v0, 0x0($s0)
    lbu $t6, 0x8($s0)
    beql $t6, $zero, .L94_50
    lw $v0, 0x0($s0)
    lw $s0, 0x28($s0)
.L94_30:
    jal ask
    lw $a0, 0x0($s0)
    beql $v0, $zero, .L94_50
    lw $v0, 0x0($s0)
    lbu $t7, 0x8($s0)
    bnel $t7, $zero, .L94_30
    lw $s0, 0x28($s0)
    lw $v0, 0x0($s0)
.L94_50:
    lw $ra, 0x1C($sp)
    lw $s0, 0x18($sp)
    addiu $sp, $sp, 0x20
    jr $ra
    nop

.text
glabel from_first_member
    addiu $sp, $sp, -0x20
    sw $s0, 0x14($sp)
    move $s0, $a1
    sw $ra, 0x1C($sp)
    sw $s1, 0x18($sp)
    sw $a0, 0x20($sp)
    lw $s1, 0x20($sp)
.L95_1c:
    jal ask
    move $a0, $s0
    addiu $s0, $s0, -0x1
    sw $v0, 0x0($s1)
    bnez $s0, .L95_1c
    addiu $s1, $s1, 0x4
    jal show
    lw $a0, 0x20($sp)
    lw $ra, 0x1C($sp)
    lw $s0, 0x14($sp)
    lw $s1, 0x18($sp)
    jr $ra
    addiu $sp, $sp, 0x20

.text
glabel shared_exit
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    sw $a0, 0x18($sp)
    sw $a1, 0x1C($sp)
    lw $t6, 0x18($sp)
    lw $a0, 0x1C($sp)
    beqz $t6, .L96_40
    nop
    jal ask
    move $a0, $t6
    bnez $v0, .L96_54
    lw $a0, 0x18($sp)
    jal tell
    addiu $a1, $zero, 0x1
    b .L96_6c
    lw $a0, 0x18($sp)
.L96_40:
    jal tell
    addiu $a1, $zero, 0x2
    jal ask
    lw $a0, 0x1C($sp)
    beqz $v0, .L96_68
.L96_54:
    move $a0, $zero
    jal tell
    move $a1, $zero
    b .L96_78
    move $v0, $zero
.L96_68:
    lw $a0, 0x18($sp)
.L96_6c:
    jal tell
    lw $a1, 0x1C($sp)
    addiu $v0, $zero, 0x1
.L96_78:
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x18
    jr $ra
    nop

.text
glabel recast_parameter
    addiu $sp, $sp, -0x18
    sw $ra, 0x14($sp)
    move $a1, $a0
    addiu $t6, $zero, 0x1
    sh $t6, 0xA($a1)
    lbu $a0, 0x8($a1)
    jal ask
    sw $a1, 0x18($sp)
    lw $a1, 0x18($sp)
    sw $v0, 0x24($a1)
    lw $ra, 0x14($sp)
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel fixed_base
    addiu $sp, $sp, -0x20
    sw $ra, 0x14($sp)
    lui $v0, %hi(gOffset)
    lhu $v0, %lo(gOffset)($v0)
    lui $at, 0x300
    addu $t6, $v0, $at
    ori $at, $at, 0x28
    sw $t6, 0x1C($sp)
    jal show
    addu $a0, $v0, $at
    jal visit
    lw $a0, 0x1C($sp)
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x20
    jr $ra
    nop

.text
glabel next_value
    lwc1 $f2, 0x0($a1)
    lui $at, %hi(gScale)
    mul.s $f4, $f2, $f2
    swc1 $f4, 0x2C($a0)
    lwc1 $f2, 0x4($a1)
    mul.s $f6, $f2, $f2
    swc1 $f6, %lo(gScale)($at)
    lwc1 $f2, 0x8($a1)
    mul.s $f0, $f2, $f2
    jr $ra
    nop

.text
glabel copied_local
    addiu $sp, $sp, -0x28
    sw $ra, 0x14($sp)
    move $a1, $a0
    lw $t8, 0x1C($a1)
    addiu $t6, $sp, 0x18
    addiu $a0, $zero, 0x1
    sw $t8, 0x0($t6)
    lw $t7, 0x20($a1)
    sw $t7, 0x4($t6)
    lw $t8, 0x24($a1)
    jal ask
    sw $t8, 0x8($t6)
    sw $v0, 0x24($sp)
    jal visit_list
    addiu $a0, $sp, 0x18
    lw $a0, 0x24($sp)
    jal tell
    lw $a1, 0x20($sp)
    lw $ra, 0x14($sp)
    addiu $sp, $sp, 0x28
    jr $ra
    nop

.text
glabel shared_object
    lh $t6, 0xD4($a0)
    sb $t6, 0xCD($a0)
    jr $ra
    nop

.text
glabel stepped_hardware
    lui $v0, 0x400
    lui $a1, 0xFFFF
    ori $v0, $v0, 0xBA
    ori $a1, $a1, 0x7FFF
    move $v1, $zero
    addiu $a2, $zero, 0x3
    addiu $a0, $zero, -0x3A01
.L102_1c:
    lhu $t6, 0x0($v0)
    addiu $v1, $v1, 0x1
    addiu $v0, $v0, 0xC
    and $t7, $t6, $a0
    sh $t7, -0xC($v0)
    lhu $t8, -0xC($v0)
    and $t9, $t8, $a1
    sh $t9, -0xC($v0)
    bne $v1, $a2, .L102_1c
    lhu $zero, -0xC($v0)
    jr $ra
    nop

.text
glabel counted_from_zero
    move $v1, $a0
    addiu $a0, $zero, 0x10
    move $v0, $zero
.L103_c:
    sb $v0, 0x0($v1)
    addiu $t6, $v0, 0x1
    addiu $t7, $v0, 0x2
    addiu $t8, $v0, 0x3
    addiu $v0, $v0, 0x4
    sb $t8, 0x3($v1)
    sb $t7, 0x2($v1)
    sb $t6, 0x1($v1)
    bne $v0, $a0, .L103_c
    addiu $v1, $v1, 0x4
    jr $ra
    nop

.text
glabel counted_from_two
    addiu $a1, $a0, 0x2
    addiu $t6, $zero, 0x2
    addiu $t7, $zero, 0x3
    addiu $t8, $zero, 0x4
    addiu $v1, $a0, 0x5
    addiu $a0, $zero, 0x15
    sb $t8, 0x2($a1)
    sb $t7, 0x1($a1)
    sb $t6, 0x0($a1)
    addiu $v0, $zero, 0x5
.L104_28:
    sb $v0, 0x0($v1)
    addiu $t9, $v0, 0x1
    addiu $t0, $v0, 0x2
    addiu $t1, $v0, 0x3
    addiu $v0, $v0, 0x4
    sb $t1, 0x3($v1)
    sb $t0, 0x2($v1)
    sb $t9, 0x1($v1)
    bne $v0, $a0, .L104_28
    addiu $v1, $v1, 0x4
    jr $ra
    nop

.text
glabel cleared_through_global
    lui $a0, %hi(gThings)
    addiu $a0, $a0, %lo(gThings)
    lw $t6, 0x28($a0)
    addiu $v1, $zero, 0x4
    addiu $v0, $zero, 0x1C
    sh $zero, 0x10($t6)
    lw $t7, 0x28($a0)
    sh $zero, 0x12($t7)
.L105_20:
    lw $t8, 0x28($a0)
    addu $t9, $t8, $v1
    sh $zero, 0x10($t9)
    lw $t0, 0x28($a0)
    addu $t1, $t0, $v1
    sh $zero, 0x12($t1)
    lw $t2, 0x28($a0)
    addu $t3, $t2, $v1
    sh $zero, 0x14($t3)
    lw $t4, 0x28($a0)
    addu $t5, $t4, $v1
    addiu $v1, $v1, 0x8
    bne $v1, $v0, .L105_20
    sh $zero, 0x16($t5)
    jr $ra
    nop

.text
glabel unrolled_sum
    move $a1, $a0
    addiu $a0, $zero, 0x10
    move $v1, $zero
    move $v0, $zero
.L106_10:
    lw $t6, 0x0($a1)
    lw $t7, 0x4($a1)
    lw $t8, 0x8($a1)
    addu $v1, $v1, $t6
    lw $t9, 0xC($a1)
    addu $v1, $v1, $t7
    addiu $v0, $v0, 0x4
    addu $v1, $v1, $t8
    addiu $a1, $a1, 0x10
    bne $v0, $a0, .L106_10
    addu $v1, $v1, $t9
    move $v0, $v1
    jr $ra
    nop

.text
glabel unrolled_tally
    sw $a0, 0x0($sp)
    andi $a0, $a0, 0xFFFF
    lui $t6, %hi(gTable)
    lhu $t6, %lo(gTable)($t6)
    move $v1, $zero
    move $a1, $a0
    bne $a0, $t6, .L107_24
    lui $t7, %hi(gTable+0x2)
    addiu $v1, $zero, 0x1
.L107_24:
    lhu $t7, %lo(gTable+0x2)($t7)
    lui $a0, %hi(gTable+0x6)
    addiu $a0, $a0, %lo(gTable+0x6)
    bne $a1, $t7, .L107_3c
    lui $t8, %hi(gTable+0x4)
    addiu $v1, $v1, 0x1
.L107_3c:
    lhu $t8, %lo(gTable+0x4)($t8)
    lui $v0, %hi(gTable+0x1e)
    addiu $v0, $v0, %lo(gTable+0x1e)
    bne $a1, $t8, .L107_54
    nop
    addiu $v1, $v1, 0x1
.L107_54:
    lhu $t9, 0x0($a0)
.L107_58:
    bnel $a1, $t9, .L107_68
    lhu $t0, 0x2($a0)
    addiu $v1, $v1, 0x1
    lhu $t0, 0x2($a0)
.L107_68:
    bnel $a1, $t0, .L107_78
    lhu $t1, 0x4($a0)
    addiu $v1, $v1, 0x1
    lhu $t1, 0x4($a0)
.L107_78:
    bnel $a1, $t1, .L107_88
    lhu $t2, 0x6($a0)
    addiu $v1, $v1, 0x1
    lhu $t2, 0x6($a0)
.L107_88:
    addiu $a0, $a0, 0x8
    bne $a1, $t2, .L107_98
    nop
    addiu $v1, $v1, 0x1
.L107_98:
    bnel $a0, $v0, .L107_58
    lhu $t9, 0x0($a0)
    move $v0, $v1
    jr $ra
    nop

.text
glabel unrolled_search
    sw $a0, 0x0($sp)
    andi $a0, $a0, 0xFFFF
    lui $t6, %hi(gTable)
    lhu $t6, %lo(gTable)($t6)
    move $v0, $a0
    lui $t7, %hi(gTable+0x2)
    bne $a0, $t6, .L108_28
    nop
    jr $ra
    move $v0, $zero
.L108_28:
    lhu $t7, %lo(gTable+0x2)($t7)
    lui $a0, %hi(gTable+0x4)
    addiu $a0, $a0, %lo(gTable+0x4)
    bne $v0, $t7, .L108_44
    addiu $v1, $zero, 0x2
    jr $ra
    addiu $v0, $zero, 0x1
.L108_44:
    addiu $a1, $zero, 0xE
.L108_48:
    lhu $t8, 0x0($a0)
    bnel $v0, $t8, .L108_60
    lhu $t9, 0x2($a0)
    jr $ra
    move $v0, $v1
    lhu $t9, 0x2($a0)
.L108_60:
    bnel $v0, $t9, .L108_74
    lhu $t0, 0x4($a0)
    jr $ra
    addiu $v0, $v1, 0x1
    lhu $t0, 0x4($a0)
.L108_74:
    bnel $v0, $t0, .L108_88
    lhu $t1, 0x6($a0)
    jr $ra
    addiu $v0, $v1, 0x2
    lhu $t1, 0x6($a0)
.L108_88:
    bnel $v0, $t1, .L108_9c
    addiu $v1, $v1, 0x4
    jr $ra
    addiu $v0, $v1, 0x3
    addiu $v1, $v1, 0x4
.L108_9c:
    bne $v1, $a1, .L108_48
    addiu $a0, $a0, 0x8
    addiu $v0, $zero, -0x1
    jr $ra
    nop

.text
glabel two_copies
    blez $a1, .L109_ac
    move $v0, $zero
    andi $v1, $a1, 0x1
    beqz $v1, .L109_40
    sll $t7, $a1, 2
    addiu $v0, $zero, 0x1
    sw $a2, 0x0($a0)
    sh $a2, 0x4($a0)
    sh $a2, 0x6($a0)
    sb $a2, 0x8($a0)
    sb $a2, 0x9($a0)
    sh $a2, 0xA($a0)
    sw $a2, 0x1C($a0)
    sw $a2, 0x20($a0)
    beq $v0, $a1, .L109_ac
    sw $a2, 0x24($a0)
.L109_40:
    sll $t6, $v0, 2
    subu $t6, $t6, $v0
    subu $t7, $t7, $a1
    sll $t7, $t7, 4
    sll $t6, $t6, 4
    addu $v1, $a0, $t6
    addu $a3, $t7, $a0
.L109_5c:
    addiu $v1, $v1, 0x60
    sw $a2, -0x30($v1)
    sh $a2, -0x2C($v1)
    sh $a2, -0x2A($v1)
    sb $a2, -0x28($v1)
    sb $a2, -0x27($v1)
    sh $a2, -0x26($v1)
    sw $a2, -0x14($v1)
    sw $a2, -0x10($v1)
    sw $a2, -0xC($v1)
    sw $a2, -0x60($v1)
    sh $a2, -0x5C($v1)
    sh $a2, -0x5A($v1)
    sb $a2, -0x58($v1)
    sb $a2, -0x57($v1)
    sh $a2, -0x56($v1)
    sw $a2, -0x44($v1)
    sw $a2, -0x40($v1)
    bne $v1, $a3, .L109_5c
    sw $a2, -0x3C($v1)
.L109_ac:
    jr $ra
    nop

.text
glabel software_pipelined
    lui $v1, %hi(gOutputs)
    lui $a0, %hi(gInputs)
    lui $v0, %hi(gInputs+0x40)
    addiu $v0, $v0, %lo(gInputs+0x40)
    addiu $a0, $a0, %lo(gInputs)
    addiu $v1, $v1, %lo(gOutputs)
    lwc1 $f6, 0x0($a0)
    addiu $a0, $a0, 0x10
    lwc1 $f14, -0xC($a0)
    lwc1 $f10, -0x8($a0)
    lwc1 $f18, -0x4($a0)
    beq $a0, $v0, .L110_70
    mul.s $f16, $f6, $f12
.L110_34:
    mul.s $f8, $f14, $f12
    lwc1 $f6, 0x0($a0)
    lwc1 $f14, 0x4($a0)
    mul.s $f4, $f10, $f12
    lwc1 $f10, 0x8($a0)
    addiu $a0, $a0, 0x10
    mul.s $f2, $f18, $f12
    lwc1 $f18, -0x4($a0)
    swc1 $f16, 0x0($v1)
    mul.s $f16, $f6, $f12
    swc1 $f8, 0x4($v1)
    swc1 $f4, 0x8($v1)
    addiu $v1, $v1, 0x10
    bne $a0, $v0, .L110_34
    swc1 $f2, -0x4($v1)
.L110_70:
    mul.s $f8, $f14, $f12
    addiu $v1, $v1, 0x10
    swc1 $f16, -0x10($v1)
    mul.s $f4, $f10, $f12
    mul.s $f2, $f18, $f12
    swc1 $f8, -0xC($v1)
    swc1 $f4, -0x8($v1)
    swc1 $f2, -0x4($v1)
    jr $ra
    nop
