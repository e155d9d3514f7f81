.text
glabel arithmetic
    sll $v0, $a0, 2
    addu $v0, $v0, $a0
    nor $v1, $zero, $a2
    sll $v0, $v0, 1
    xor $a2, $a0, $a2
    ori $a0, $a0, 0x1230
    and $v1, $v1, $a1
    addu $a2, $a2, $a0
    addu $v0, $v0, $a1
    subu $v1, $v1, $a2
    sll $v0, $v0, 2
    jr $ra
    addu $v0, $v1, $v0

.text
glabel shifts
    srl $v0, $a1, 5
    sll $a1, $a1, 16
    sra $a1, $a1, 16
    sra $v1, $a0, 3
    addu $v0, $v0, $a1
    andi $a2, $a2, 0x7
    sllv $a2, $a0, $a2
    addu $v0, $v0, $v1
    sra $a0, $a0, 8
    addu $v0, $v0, $a2
    andi $a0, $a0, 0xFF
    jr $ra
    addu $v0, $v0, $a0

.text
glabel divisions
    addiu $v0, $zero, 0xA
    div $zero, $a0, $v0
    teq $v0, $zero, 7
    andi $a3, $a1, 0x3F
    addiu $a3, $a3, 0x1
    sra $v1, $a0, 31
    srl $t1, $v1, 29
    addiu $t0, $zero, 0x3
    andi $v1, $v1, 0x3
    addu $a2, $a0, $t1
    addu $v1, $v1, $a0
    srl $v0, $a1, 31
    andi $a2, $a2, 0x7
    subu $a2, $a2, $t1
    addu $v0, $v0, $a1
    sra $v1, $v1, 2
    addu $v1, $v1, $a2
    sra $v0, $v0, 1
    addu $v1, $v1, $v0
    mflo $t2
    addu $v1, $v1, $t2
    nop
    div $zero, $a0, $a3
    teq $a3, $zero, 7
    mfhi $a0
    nop
    nop
    divu $zero, $a1, $t0
    teq $t0, $zero, 7
    mflo $v0
    addu $v0, $a0, $v0
    jr $ra
    addu $v0, $v1, $v0

.text
glabel comparisons
    sltu $v1, $a0, $a1
    beqz $v1, .L3_20
    slt $v0, $a0, $a1
    addiu $v1, $zero, 0x3
    beq $a0, $v1, .L3_44
    addiu $a1, $zero, 0x8
    jr $ra
    addu $v0, $a1, $v0
.L3_20:
    xori $a0, $a0, 0x3
    sltiu $a0, $a0, 0x1
    sll $a0, $a0, 2
    addiu $v0, $v0, 0x2
    sltu $a1, $zero, $a1
    addu $v0, $a0, $v0
    sll $a1, $a1, 3
    jr $ra
    addu $v0, $a1, $v0
.L3_44:
    addiu $v0, $v0, 0x4
    jr $ra
    addu $v0, $a1, $v0

.text
glabel narrow
    addiu $a0, $a0, -0x38
    andi $a0, $a0, 0xFF
    subu $v0, $a1, $a0
    sll $v0, $v0, 16
    sltiu $a0, $a0, 0x65
    beqz $a0, .L4_2c
    sra $v0, $v0, 16
    mult $a2, $v0
    mflo $v0
    sll $v0, $v0, 16
    sra $v0, $v0, 16
.L4_2c:
    jr $ra
    nop

.text
glabel branches
    addiu $sp, $sp, -0x20
    sw $s1, 0x18($sp)
    sw $s0, 0x14($sp)
    sw $ra, 0x1C($sp)
    move $s0, $a0
    blez $a0, .L5_30
    move $s1, $a1
    slti $v0, $a1, 0x3
    bnez $v0, .L5_50
    addiu $v0, $zero, 0x7
    beq $a2, $v0, .L5_54
    move $a1, $s1
.L5_30:
    andi $v0, $a2, 0x4
    bnez $v0, .L5_74
    lw $ra, 0x1C($sp)
    subu $v0, $s0, $s1
    lw $s1, 0x18($sp)
    lw $s0, 0x14($sp)
    jr $ra
    addiu $sp, $sp, 0x20
.L5_50:
    move $a1, $s1
.L5_54:
    jal tell
    move $a0, $s0
    lw $ra, 0x1C($sp)
    subu $v0, $s0, $s1
    lw $s1, 0x18($sp)
    lw $s0, 0x14($sp)
    jr $ra
    addiu $sp, $sp, 0x20
.L5_74:
    lw $s1, 0x18($sp)
    lw $s0, 0x14($sp)
    move $a0, $a2
    j ask
    addiu $sp, $sp, 0x20

.text
glabel merged_tails
    andi $v0, $a1, 0x1
    beqz $v0, .L6_1c
    lw $a1, 0x0($a0)
    addiu $v0, $zero, 0x5
    sh $v0, 0xA($a0)
    j tell
    addiu $a0, $zero, 0x1
.L6_1c:
    addiu $v0, $zero, 0x5
    sh $v0, 0x14($a0)
    j tell
    addiu $a0, $zero, 0x2

.text
glabel counted_loop
    addiu $sp, $sp, -0x28
    sw $s4, 0x20($sp)
    andi $s4, $a0, 0xF
    sw $ra, 0x24($sp)
    sw $s3, 0x1C($sp)
    sw $s2, 0x18($sp)
    sw $s1, 0x14($sp)
    beqz $s4, .L7_7c
    sw $s0, 0x10($sp)
    lui $s1, %hi(gTable)
    addiu $s1, $s1, %lo(gTable)
    move $s2, $zero
    move $s0, $zero
.L7_34:
    lhu $s3, 0x0($s1)
    jal ask
    move $a0, $s0
    mult $s3, $v0
    addiu $s0, $s0, 0x1
    addiu $s1, $s1, 0x2
    mflo $v0
    bne $s0, $s4, .L7_34
    addu $s2, $s2, $v0
    lw $ra, 0x24($sp)
    lw $s4, 0x20($sp)
    lw $s3, 0x1C($sp)
    lw $s1, 0x14($sp)
    lw $s0, 0x10($sp)
    move $v0, $s2
    lw $s2, 0x18($sp)
    jr $ra
    addiu $sp, $sp, 0x28
.L7_7c:
    lw $ra, 0x24($sp)
    move $s2, $zero
    lw $s4, 0x20($sp)
    lw $s3, 0x1C($sp)
    lw $s1, 0x14($sp)
    lw $s0, 0x10($sp)
    move $v0, $s2
    lw $s2, 0x18($sp)
    jr $ra
    addiu $sp, $sp, 0x28

.text
glabel loop_exits
    addiu $sp, $sp, -0x28
    sw $s4, 0x20($sp)
    sw $s3, 0x1C($sp)
    sw $s2, 0x18($sp)
    sw $s1, 0x14($sp)
    sw $s0, 0x10($sp)
    sw $ra, 0x24($sp)
    move $s3, $a1
    addiu $s0, $a0, 0x10
    move $s1, $zero
    lui $s2, %hi(gCount)
    addiu $s4, $zero, 0x6
.L8_30:
    lh $a0, 0x0($s0)
    bltzl $a0, .L8_68
    addiu $s1, $s1, 0x1
    jal ask
    nop
    beq $v0, $s3, .L8_78
    lw $ra, 0x24($sp)
    lh $v0, 0x0($s0)
    slti $v0, $v0, 0x4E21
    beqz $v0, .L8_70
    lw $v0, %lo(gCount)($s2)
    addiu $v0, $v0, 0x1
    sw $v0, %lo(gCount)($s2)
    addiu $s1, $s1, 0x1
.L8_68:
    bne $s1, $s4, .L8_30
    addiu $s0, $s0, 0x2
.L8_70:
    addiu $s1, $zero, -0x1
    lw $ra, 0x24($sp)
.L8_78:
    lw $s4, 0x20($sp)
    lw $s3, 0x1C($sp)
    lw $s2, 0x18($sp)
    lw $s0, 0x10($sp)
    move $v0, $s1
    lw $s1, 0x14($sp)
    jr $ra
    addiu $sp, $sp, 0x28

.text
glabel nested_loops
    addiu $sp, $sp, -0x30
    sw $s2, 0x1C($sp)
    lui $s2, %hi(gThings)
    addiu $s2, $s2, %lo(gThings)
    sw $s4, 0x24($sp)
    andi $s4, $a0, 0x3
    sll $v0, $s4, 1
    sw $s5, 0x28($sp)
    sw $s3, 0x20($sp)
    addiu $s5, $s2, 0xC0
    addiu $s3, $s4, -0x1
    sw $ra, 0x2C($sp)
    sw $s1, 0x18($sp)
    sw $s0, 0x14($sp)
    addu $s2, $s2, $v0
    addu $s5, $s5, $v0
    subu $s3, $s3, $s4
    move $s1, $s2
.L9_48:
    move $s0, $s4
.L9_4c:
    jal ask
    move $a0, $s0
    lhu $v1, 0x10($s1)
    addiu $s0, $s0, -0x1
    addiu $s1, $s1, -0x2
    addu $v0, $v0, $v1
    bne $s0, $s3, .L9_4c
    sh $v0, 0x12($s1)
    addiu $s2, $s2, 0x30
    bne $s2, $s5, .L9_48
    move $s1, $s2
    lw $ra, 0x2C($sp)
    lw $s5, 0x28($sp)
    lw $s4, 0x24($sp)
    lw $s3, 0x20($sp)
    lw $s2, 0x1C($sp)
    lw $s1, 0x18($sp)
    lw $s0, 0x14($sp)
    jr $ra
    addiu $sp, $sp, 0x30

.text
glabel linked_list
    beqz $a0, .L10_18
    move $v0, $zero
.L10_8:
    lb $v1, 0x9($a0)
    lw $a0, 0x28($a0)
    bnez $a0, .L10_8
    addu $v0, $v0, $v1
.L10_18:
    jr $ra
    nop

.text
glabel dense_switch
    addiu $sp, $sp, -0x18
    sltiu $v0, $a0, 0x8
    sw $s0, 0x10($sp)
    sw $ra, 0x14($sp)
    beqz $v0, .L11_b0
    move $s0, $a1
    lui $v0, %hi(jtbl_11_10_0)
    sll $a0, $a0, 2
    addiu $v0, $v0, %lo(jtbl_11_10_0)
    addu $v0, $v0, $a0
    lw $v0, 0x0($v0)
    jr $v0
    nop
.L11_34:
    jal ask
    addiu $a0, $zero, 0x4
    addu $s0, $s0, $v0
.L11_40:
    sll $v0, $s0, 1
    addu $s0, $v0, $s0
.L11_48:
    lw $ra, 0x14($sp)
.L11_4c:
    addiu $v0, $s0, 0x1
    lw $s0, 0x10($sp)
    jr $ra
    addiu $sp, $sp, 0x18
.L11_5c:
    lw $ra, 0x14($sp)
    lw $s0, 0x10($sp)
    move $a0, $a1
    j ask
    addiu $sp, $sp, 0x18
.L11_70:
    lui $v0, %hi(gCount)
    b .L11_48
    sw $a1, %lo(gCount)($v0)
.L11_7c:
    addiu $a1, $zero, 0x7
    jal tell
    addiu $a0, $zero, 0x7
    lw $ra, 0x14($sp)
    lw $s0, 0x10($sp)
    addiu $v0, $zero, 0x9
    jr $ra
    addiu $sp, $sp, 0x18
.L11_9c:
    addiu $a1, $zero, 0x1
    jal tell
    move $a0, $s0
    b .L11_4c
    lw $ra, 0x14($sp)
.L11_b0:
    b .L11_48
    negu $s0, $s0
.section .rodata
.balign 4
dlabel jtbl_11_10_0
    .word .L11_b0
    .word .L11_9c
    .word .L11_34
    .word .L11_40
    .word .L11_5c
    .word .L11_70
    .word .L11_b0
    .word .L11_7c

.text
glabel sparse_switch
    addiu $v1, $zero, 0x7
    beq $a0, $v1, .L12_50
    slti $v1, $a0, 0x8
    beqz $v1, .L12_2c
    addiu $v1, $zero, -0x1
    beq $a0, $v1, .L12_44
    lui $v0, %hi(gTable+0x6)
    bnez $a0, .L12_64
    nop
    j tell
    addiu $a1, $zero, 0x5
.L12_2c:
    addiu $v0, $a0, -0x64
    sltiu $v0, $v0, 0x2
    beqz $v0, .L12_64
    nop
    j ask
    nop
.L12_44:
    addiu $v1, $zero, 0x9
    jr $ra
    sh $v1, %lo(gTable+0x6)($v0)
.L12_50:
    lui $v1, %hi(gCount)
    lw $v0, %lo(gCount)($v1)
    addiu $v0, $v0, 0x2
    jr $ra
    sw $v0, %lo(gCount)($v1)
.L12_64:
    jr $ra
    nop

.text
glabel stack_arguments
    addiu $sp, $sp, -0x20
    sw $s0, 0x18($sp)
    lw $s0, 0x30($sp)
    move $v0, $a0
    lh $a0, 0x36($sp)
    move $v1, $a3
    addiu $v0, $v0, 0x1
    sw $a1, 0x10($sp)
    sw $v0, 0x14($sp)
    move $a3, $a2
    move $a1, $s0
    sw $ra, 0x1C($sp)
    jal ask_many
    move $a2, $v1
    lw $ra, 0x1C($sp)
    addu $v0, $v0, $s0
    lw $s0, 0x18($sp)
    jr $ra
    addiu $sp, $sp, 0x20

.text
glabel stack_buffer
    addiu $sp, $sp, -0x20
    sw $s0, 0x18($sp)
    move $s0, $a0
    addiu $a0, $sp, 0x10
    sw $ra, 0x1C($sp)
    jal fill
    andi $s0, $s0, 0x7
    addiu $v0, $sp, 0x10
    addu $s0, $v0, $s0
    lbu $v1, 0x0($s0)
    lbu $v0, 0x12($sp)
    lw $ra, 0x1C($sp)
    lw $s0, 0x18($sp)
    addu $v0, $v1, $v0
    jr $ra
    addiu $sp, $sp, 0x20

.text
glabel stack_struct
    addiu $sp, $sp, -0x30
    sw $s1, 0x28($sp)
    sw $s0, 0x24($sp)
    move $s1, $a1
    move $s0, $a0
    move $a0, $a1
    sw $ra, 0x2C($sp)
    jal ask
    sw $s0, 0x10($sp)
    addu $s0, $s0, $s1
    addiu $a0, $sp, 0x10
    sw $s0, 0x18($sp)
    jal show
    sw $v0, 0x14($sp)
    lw $ra, 0x2C($sp)
    lw $s1, 0x28($sp)
    lw $s0, 0x24($sp)
    jr $ra
    addiu $sp, $sp, 0x30

.text
glabel struct_copy
    andi $a1, $a1, 0x3
    sll $v0, $a1, 1
    lw $a3, 0x1C($a0)
    lw $a2, 0x20($a0)
    addu $v0, $v0, $a1
    lw $a0, 0x24($a0)
    lui $v1, %hi(gThings)
    sll $v0, $v0, 4
    addiu $v1, $v1, %lo(gThings)
    addu $v0, $v0, $v1
    sw $a3, 0x1C($v0)
    sw $a2, 0x20($v0)
    jr $ra
    sw $a0, 0x24($v0)

.text
glabel struct_argument
    addiu $sp, $sp, -0x18
    move $v0, $a0
    sw $ra, 0x14($sp)
    lw $a1, 0x20($v0)
    lw $a2, 0x24($v0)
    jal show_value
    lw $a0, 0x1C($a0)
    lw $ra, 0x14($sp)
    lui $v0, %hi(gCount)
    addiu $v1, $zero, 0x1
    sw $v1, %lo(gCount)($v0)
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel bit_fields
    addiu $sp, $sp, -0x20
    sw $s0, 0x14($sp)
    sw $ra, 0x1C($sp)
    sw $s1, 0x18($sp)
    lhu $v0, 0xC($a0)
    andi $a1, $a1, 0x7F
    addiu $v1, $zero, -0x6000
    sll $a1, $a1, 6
    or $a1, $a1, $v1
    andi $v0, $v0, 0x3F
    or $a1, $a1, $v0
    sh $a1, 0xC($a0)
    lw $s1, 0xC($a0)
    lui $v0, 0x3F
    move $s0, $a0
    ori $v0, $v0, 0xFFFF
    move $a0, $zero
    jal ask
    and $s1, $s1, $v0
    lw $v1, 0xC($s0)
    lw $ra, 0x1C($sp)
    lw $s0, 0x14($sp)
    srl $v1, $v1, 22
    andi $v1, $v1, 0x7F
    addu $v1, $v1, $s1
    addu $v0, $v1, $v0
    lw $s1, 0x18($sp)
    jr $ra
    addiu $sp, $sp, 0x20

.text
glabel countdown
    addiu $sp, $sp, -0x18
    sw $s0, 0x10($sp)
    sw $ra, 0x14($sp)
    lhu $v0, 0xA($a0)
    move $s0, $a0
    addiu $v0, $v0, -0x1
    andi $v0, $v0, 0xFFFF
    beqz $v0, .L19_48
    sh $v0, 0xA($a0)
    lh $v0, 0x6($s0)
    lhu $v1, 0x4($s0)
    sra $v0, $v0, 1
    addu $v0, $v0, $v1
    sh $v0, 0x4($s0)
    lw $ra, 0x14($sp)
    lw $s0, 0x10($sp)
    jr $ra
    addiu $sp, $sp, 0x18
.L19_48:
    lbu $a0, 0x8($a0)
    lb $a1, 0x9($s0)
    addiu $v0, $a0, 0x1
    jal tell
    sb $v0, 0x8($s0)
    lh $v0, 0x6($s0)
    lhu $v1, 0x4($s0)
    sra $v0, $v0, 1
    addu $v0, $v0, $v1
    sh $v0, 0x4($s0)
    lw $ra, 0x14($sp)
    lw $s0, 0x10($sp)
    jr $ra
    addiu $sp, $sp, 0x18

.text
glabel aliasing
    addiu $v0, $zero, 0x7
    lw $v1, 0x0($a0)
    sw $v0, 0x0($a1)
    lw $v0, 0x0($a0)
    sw $v1, 0x1C($a0)
    jr $ra
    sw $v0, 0x20($a0)

.text
glabel swapping
    addiu $sp, $sp, -0x20
    sw $s0, 0x10($sp)
    andi $s0, $a2, 0x7
    sw $s2, 0x18($sp)
    sw $ra, 0x1C($sp)
    sw $s1, 0x14($sp)
    beqz $s0, .L21_5c
    move $s2, $a0
    move $s1, $a1
.L21_24:
    jal ask
    move $a0, $s1
    addiu $s0, $s0, -0x1
    move $v1, $s1
    addu $s1, $v0, $s2
    bnez $s0, .L21_24
    move $s2, $v1
    lw $ra, 0x1C($sp)
    lw $s2, 0x18($sp)
    lw $s1, 0x14($sp)
    lw $s0, 0x10($sp)
    move $v0, $v1
    jr $ra
    addiu $sp, $sp, 0x20
.L21_5c:
    lw $ra, 0x1C($sp)
    move $v1, $a0
    lw $s2, 0x18($sp)
    lw $s1, 0x14($sp)
    lw $s0, 0x10($sp)
    move $v0, $v1
    jr $ra
    addiu $sp, $sp, 0x20

.text
glabel spills
    addiu $sp, $sp, -0x40
    sw $s4, 0x28($sp)
    move $s4, $a1
    sw $ra, 0x3C($sp)
    sw $fp, 0x38($sp)
    sw $s7, 0x34($sp)
    sw $s6, 0x30($sp)
    sw $s5, 0x2C($sp)
    sw $s3, 0x24($sp)
    sw $s2, 0x20($sp)
    sw $s1, 0x1C($sp)
    sw $s0, 0x18($sp)
    move $s6, $a2
    move $s5, $a3
    jal ask
    move $fp, $a0
    move $a0, $s4
    jal ask
    move $s1, $v0
    move $a0, $s6
    jal ask
    move $s0, $v0
    move $a0, $s5
    jal ask
    move $s3, $v0
    move $a0, $s1
    jal ask
    move $s2, $v0
    move $a0, $s0
    jal ask
    sw $v0, 0x10($sp)
    move $a0, $s3
    jal ask
    sw $v0, 0x14($sp)
    move $a0, $s2
    jal ask
    move $s7, $v0
    mult $s6, $s5
    lw $ra, 0x3C($sp)
    lw $s6, 0x30($sp)
    lw $s5, 0x2C($sp)
    mflo $v1
    nop
    nop
    mult $fp, $s4
    lw $fp, 0x38($sp)
    lw $s4, 0x28($sp)
    mflo $a0
    addu $v1, $v1, $a0
    addu $v1, $v1, $s7
    mult $s3, $s2
    addu $v1, $v1, $v0
    lw $v0, 0x14($sp)
    lw $s7, 0x34($sp)
    lw $s3, 0x24($sp)
    lw $s2, 0x20($sp)
    mflo $a1
    addu $v1, $v1, $a1
    lw $a1, 0x10($sp)
    mult $s1, $s0
    lw $s1, 0x1C($sp)
    lw $s0, 0x18($sp)
    addiu $sp, $sp, 0x40
    mflo $a0
    addu $v1, $v1, $a0
    nop
    mult $a1, $v0
    mflo $v0
    jr $ra
    addu $v0, $v1, $v0

.text
glabel tangle
    addiu $sp, $sp, -0x20
    andi $v0, $a0, 0x1
    sw $s1, 0x18($sp)
    sw $s0, 0x14($sp)
    sw $ra, 0x1C($sp)
    move $s0, $a0
    beqz $v0, .L23_50
    move $s1, $a1
.L23_20:
    move $a0, $s0
    andi $s0, $s0, 0xF
    move $a1, $s1
    jal tell
    addiu $s0, $s0, -0x3
    bgtz $s0, .L23_50
    lw $ra, 0x1C($sp)
    lw $s0, 0x14($sp)
    move $v0, $s1
    lw $s1, 0x18($sp)
    jr $ra
    addiu $sp, $sp, 0x20
.L23_50:
    jal ask
    move $a0, $s1
    b .L23_20
    addu $s1, $s1, $v0

.text
glabel recursion
.L24_0:
    andi $v1, $a0, 0x7
    bnez $v1, .L24_14
    addiu $v0, $zero, 0x1
    jr $ra
    nop
.L24_14:
    addiu $sp, $sp, -0x20
    sw $s1, 0x14($sp)
    addiu $s1, $v1, -0x1
    sw $s0, 0x10($sp)
    sw $ra, 0x1C($sp)
    move $s0, $a0
    sw $s2, 0x18($sp)
    bnez $s1, .L24_5c
    addiu $a0, $zero, 0x1
    jal ask
    nop
    lw $ra, 0x1C($sp)
    lw $s2, 0x18($sp)
    lw $s1, 0x14($sp)
    addu $v0, $v0, $s0
    lw $s0, 0x10($sp)
    jr $ra
    addiu $sp, $sp, 0x20
.L24_5c:
    addiu $s2, $v1, -0x2
    bnez $s2, .L24_94
    nop
.L24_68:
    jal ask
    nop
    jal ask
    addu $a0, $s1, $v0
    lw $ra, 0x1C($sp)
    lw $s2, 0x18($sp)
    lw $s1, 0x14($sp)
    addu $v0, $v0, $s0
    lw $s0, 0x10($sp)
    jr $ra
    addiu $sp, $sp, 0x20
.L24_94:
    jal recursion
    addiu $a0, $v1, -0x3
    jal ask
    move $a0, $v0
    b .L24_68
    addu $a0, $s2, $v0

.text
glabel wide
    sra $v1, $a0, 31
    sll $v0, $a0, 8
    sll $v1, $v1, 8
    srl $a0, $a0, 24
    or $v1, $a0, $v1
    sra $a0, $a1, 31
    addu $a1, $v0, $a1
    addu $v1, $v1, $a0
    sltu $v0, $a1, $v0
    addu $v0, $v0, $v1
    jr $ra
    move $v1, $a1
