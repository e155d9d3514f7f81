.text
thumb_func_start named_pointer
named_pointer:
    push {r4, lr}
    adds r4, r0, #0
    adds r4, #0x9c
    movs r1, #1
    strh r1, [r4, #4]
    adds r0, #0xd0
    ldrb r0, [r0, #0]
    strh r0, [r4, #0xa]
    adds r0, r4, #0
    bl visit
    movs r0, #2
    strb r0, [r4, #8]
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start folded_base
folded_base:
    push {r4, lr}
    ldr r0, .L1_28
    ldrh r4, [r0, #0]
    ldr r0, .L1_2c
    adds r1, r4, r0
    movs r0, #3
    strb r0, [r1, #0]
    ldr r1, .L1_30
    adds r0, r4, r1
    bl visit
    ldr r0, .L1_34
    adds r4, r4, r0
    ldr r0, [r4, #0]
    adds r0, #1
    str r0, [r4, #0]
    pop {r4}
    pop {r0}
    bx r0
    .short 0x0000
.L1_28:
    .word gOffset
.L1_2c:
    .word 0x030000d0
.L1_30:
    .word 0x0300009c
.L1_34:
    .word 0x03000094

.text
thumb_func_start array_member
array_member:
    push {r4, r5, lr}
    lsls r3, r1, #1
    adds r2, r0, #0
    adds r2, #0xd2
    adds r2, r2, r3
    movs r5, #0
    ldrsh r4, [r2, r5]
    adds r2, r1, #1
    lsls r2, r2, #2
    adds r0, #0xe4
    adds r0, r0, r2
    ldr r2, [r0, #0]
    ldr r0, .L2_30
    adds r3, r3, r1
    lsls r3, r3, #4
    adds r3, r3, r0
    adds r4, r4, r2
    ldrh r3, [r3, #0xa]
    adds r4, r4, r3
    adds r0, r4, #0
    pop {r4, r5}
    pop {r1}
    bx r1
    .short 0x0000
.L2_30:
    .word gThings

.text
thumb_func_start merged_stores
merged_stores:
    push {lr}
    adds r2, r0, #0
    ldr r0, [r2, #0]
    movs r1, #1
    ands r0, r1
    cmp r0, #0
    beq .L3_16
    ldrh r1, [r2, #0xa]
    movs r0, #1
    orrs r0, r1
    b .L3_1c
.L3_16:
    ldrh r1, [r2, #0xa]
    ldr r0, .L3_2c
    ands r0, r1
.L3_1c:
    strh r0, [r2, #0xa]
    movs r0, #0
    movs r1, #0
    bl tell
    pop {r0}
    bx r0
    .short 0x0000
.L3_2c:
    .word 0x0000fffe

.text
thumb_func_start merged_calls
merged_calls:
    push {lr}
    adds r2, r0, #0
    cmp r1, #0
    beq .L4_16
    movs r0, #1
    strb r0, [r2, #8]
    movs r0, #3
    movs r1, #4
    bl tell
    b .L4_22
.L4_16:
    movs r0, #2
    str r0, [r2, #0]
    movs r0, #5
    movs r1, #6
    bl tell
.L4_22:
    ldr r1, .L4_2c
    movs r0, #0
    str r0, [r1, #0]
    pop {r0}
    bx r0
.L4_2c:
    .word gCount

.text
thumb_func_start narrow_countdown
narrow_countdown:
    push {lr}
    adds r1, r0, #0
    ldrb r0, [r1, #8]
    subs r0, #1
    strb r0, [r1, #8]
    lsls r0, r0, #0x18
    cmp r0, #0
    bne .L5_16
    adds r0, r1, #0
    bl visit
.L5_16:
    pop {r0}
    bx r0

.text
thumb_func_start wide_temporary
wide_temporary:
    push {lr}
    ldrb r1, [r0, #8]
    cmp r1, #4
    bgt .L6_e
    lsls r0, r1, #1
    adds r0, r0, r1
    b .L6_10
.L6_e:
    movs r0, #1
.L6_10:
    pop {r1}
    bx r1

.text
thumb_func_start signed_counter
signed_counter:
    push {r4, r5, r6, lr}
    lsls r6, r0, #0x10
    movs r0, #0
    cmp r6, #0
    ble .L7_24
.L7_a:
    lsls r4, r0, #0x10
    asrs r4, r4, #0x10
    asrs r5, r6, #0x10
    adds r0, r4, #0
    adds r1, r5, #0
    bl tell
    adds r4, #1
    lsls r4, r4, #0x10
    lsrs r0, r4, #0x10
    asrs r4, r4, #0x10
    cmp r4, r5
    blt .L7_a
.L7_24:
    pop {r4, r5, r6}
    pop {r0}
    bx r0

.text
thumb_func_start stack_array
stack_array:
    push {r4, lr}
    sub sp, #4
    adds r4, r0, #0
    mov r0, sp
    bl fill
    mov r0, sp
    ldrb r0, [r0, #0]
    strb r0, [r4, #8]
    add sp, #4
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start large_copy
large_copy:
    push {lr}
    ldr r1, .L9_10
    movs r2, #0x64
    bl memcpy
    pop {r0}
    bx r0
    .short 0x0000
.L9_10:
    .word gPage

.text
thumb_func_start copies
copies:
    push {r4, r5, lr}
    sub sp, #0xc
    adds r4, r0, #0
    mov r1, sp
    ldr r0, .L10_24
    ldmia r0!, {r2, r3, r5}
    stmia r1!, {r2, r3, r5}
    mov r0, sp
    bl show
    adds r4, #0x1c
    mov r0, sp
    ldmia r0!, {r1, r2, r3}
    stmia r4!, {r1, r2, r3}
    add sp, #0xc
    pop {r4, r5}
    pop {r0}
    bx r0
.L10_24:
    .word gThings+0x4c

.text
thumb_func_start bit_field
bit_field:
    push {r4, r5, lr}
    adds r4, r0, #0
    adds r5, r1, #0
    adds r4, #0xcc
    ldrb r1, [r4, #0]
    movs r0, #5
    negs r0, r0
    ands r0, r1
    strb r0, [r4, #0]
    lsrs r0, r0, #3
    bl ask
    movs r0, #3
    ands r5, r0
    ldrb r1, [r4, #0]
    movs r0, #4
    negs r0, r0
    ands r0, r1
    orrs r0, r5
    strb r0, [r4, #0]
    pop {r4, r5}
    pop {r0}
    bx r0

.text
thumb_func_start inline_helper
inline_helper:
    movs r2, #4
    ldrsh r1, [r0, r2]
    lsls r1, r1, #1
    ldr r2, .L12_1c
    ldr r2, [r2, #0]
    adds r1, r1, r2
    str r1, [r0, #0]
    movs r3, #6
    ldrsh r1, [r0, r3]
    lsls r1, r1, #1
    adds r1, r1, r2
    str r1, [r0, #0x1c]
    bx lr
    .short 0x0000
.L12_1c:
    .word gCount

.text
thumb_func_start read_again
read_again:
    ldr r2, [r0, #0x28]
    movs r1, #0
    str r1, [r2, #0]
    movs r1, #1
    strh r1, [r2, #0xa]
    movs r1, #0x82
    lsls r1, r1, #1
    str r1, [r0, #0]
    bx lr

.text
thumb_func_start dma
dma:
    ldr r1, .L14_14
    str r0, [r1, #0]
    movs r0, #0xc0
    lsls r0, r0, #0x13
    str r0, [r1, #4]
    ldr r0, .L14_18
    str r0, [r1, #8]
    ldr r0, [r1, #8]
    bx lr
    .short 0x0000
.L14_14:
    .word 0x040000d4
.L14_18:
    .word 0x80000010

.text
thumb_func_start nested_ifs
nested_ifs:
    push {lr}
    adds r3, r0, #0
    adds r2, r1, #0
    cmp r3, #0
    ble .L15_24
    cmp r2, #0
    bge .L15_10
    adds r1, r2, #3
.L15_10:
    asrs r1, r1, #2
    asrs r0, r3, #3
    lsls r0, r0, #3
    subs r0, r3, r0
    cmp r1, r0
    ble .L15_24
    subs r0, r2, r3
    bl ask
    b .L15_26
.L15_24:
    movs r0, #0
.L15_26:
    pop {r1}
    bx r1

.text
thumb_func_start loop_forms
loop_forms:
    push {r4, lr}
    movs r2, #0
    movs r1, #5
    adds r0, #0x1a
.L16_8:
    strh r2, [r0, #0]
    subs r0, #2
    subs r1, #1
    cmp r1, #0
    bge .L16_8
    ldr r4, .L16_18
    b .L16_22
    .short 0x0000
.L16_18:
    .word gCount
.L16_1c:
    ldr r0, [r4, #0]
    subs r0, #1
    str r0, [r4, #0]
.L16_22:
    movs r0, #1
    bl ask
    cmp r0, #0
    bne .L16_1c
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start soft_float
soft_float:
    push {r4, r5, lr}
    adds r5, r0, #0
    ldr r4, [r5, #0x2c]
    ldr r1, .L17_28
    adds r0, r4, #0
    bl __gtsf2
    cmp r0, #0
    ble .L17_20
    ldr r1, .L17_2c
    adds r0, r4, #0
    bl __mulsf3
    bl __fixsfsi
    str r0, [r5, #0]
.L17_20:
    pop {r4, r5}
    pop {r0}
    bx r0
    .short 0x0000
.L17_28:
    .word 0x3fc00000
.L17_2c:
    .word 0x3e800000

.text
thumb_func_start tree_switch
tree_switch:
    push {lr}
    cmp r0, #3
    beq .L18_1e
    cmp r0, #3
    bgt .L18_10
    cmp r0, #0
    beq .L18_16
    b .L18_2e
.L18_10:
    cmp r0, #9
    beq .L18_28
    b .L18_2e
.L18_16:
    movs r0, #1
    bl ask
    b .L18_2e
.L18_1e:
    movs r0, #1
    movs r1, #2
    bl tell
    b .L18_2e
.L18_28:
    ldr r1, .L18_34
    movs r0, #0
    str r0, [r1, #0]
.L18_2e:
    pop {r0}
    bx r0
    .short 0x0000
.L18_34:
    .word gCount

.text
thumb_func_start merged_bit_fields
merged_bit_fields:
    adds r0, #0xcc
    ldrb r2, [r0, #0]
    movs r1, #4
    negs r1, r1
    ands r1, r2
    movs r2, #1
    orrs r1, r2
    movs r2, #7
    ands r1, r2
    movs r2, #0x20
    orrs r1, r2
    strb r1, [r0, #0]
    bx lr

.text
thumb_func_start absolute_in_test
absolute_in_test:
    push {r4, lr}
    adds r2, r0, #0
    adds r4, r1, #0
    subs r0, r2, r4
    cmp r0, #0
    blt .L20_12
    cmp r0, #7
    ble .L20_18
    b .L20_1e
.L20_12:
    subs r0, r4, r2
    cmp r0, #7
    bgt .L20_1e
.L20_18:
    adds r0, r2, #0
    bl ask
.L20_1e:
    adds r0, r4, #0
    bl ask
    pop {r4}
    pop {r1}
    bx r1

.text
thumb_func_start skipped_turn
skipped_turn:
    push {r4, r5, lr}
    adds r5, r0, #0
    movs r4, #0
.L21_6:
    lsls r0, r4, #1
    adds r0, r0, r4
    lsls r0, r0, #4
    adds r1, r0, r5
    ldrb r0, [r1, #8]
    cmp r0, #0
    bne .L21_20
    ldrh r0, [r1, #0xa]
    cmp r0, #0
    beq .L21_28
    movs r0, #1
    bl ask
.L21_20:
    adds r0, r4, #0
    movs r1, #2
    bl tell
.L21_28:
    adds r0, r4, #1
    lsls r0, r0, #0x18
    lsrs r4, r0, #0x18
    cmp r4, #4
    bls .L21_6
    pop {r4, r5}
    pop {r0}
    bx r0

.text
thumb_func_start array_in_memory
array_in_memory:
    push {lr}
    sub sp, #4
    mov r2, sp
    ldrb r1, [r0, #8]
    strb r1, [r2, #0]
    mov r1, sp
    ldr r0, [r0, #0]
    strb r0, [r1, #1]
    movs r0, #1
    bl ask
    mov r0, sp
    ldrb r0, [r0, #0]
    mov r1, sp
    ldrb r1, [r1, #1]
    bl tell
    add sp, #4
    pop {r0}
    bx r0

.text
thumb_func_start written_product
written_product:
    push {lr}
    lsls r1, r0, #1
    adds r1, r1, r0
    lsls r1, r1, #2
    adds r1, r1, r0
    adds r0, r1, #0
    bl ask
    pop {r1}
    bx r1

.text
thumb_func_start hoisted_load
hoisted_load:
    push {r4, lr}
    adds r1, r0, #0
    movs r3, #0
    cmp r3, r1
    bge .L24_22
    ldr r0, .L24_2c
    ldr r4, [r0, #0]
    ldr r2, .L24_30
.L24_10:
    ldr r0, [r2, #0]
    ands r0, r4
    cmp r0, #0
    beq .L24_1a
    adds r3, #1
.L24_1a:
    adds r2, #0x30
    subs r1, #1
    cmp r1, #0
    bne .L24_10
.L24_22:
    adds r0, r3, #0
    pop {r4}
    pop {r1}
    bx r1
    .short 0x0000
.L24_2c:
    .word gCount
.L24_30:
    .word gThings

.text
thumb_func_start filled
filled:
    push {r4, lr}
    sub sp, #4
    mov r0, sp
    movs r4, #0
    strh r4, [r0, #0]
    bl fill
    mov r0, sp
    adds r0, #2
    strh r4, [r0, #0]
    bl fill
    add sp, #4
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start negative_byte
negative_byte:
    movs r2, #2
    negs r2, r2
    adds r1, r2, #0
    strb r1, [r0, #8]
    bx lr

.text
thumb_func_start narrow_variable
narrow_variable:
    push {r4, lr}
    adds r4, r0, #0
    bl ask_byte
    adds r1, r0, #0
    lsls r1, r1, #0x18
    lsrs r1, r1, #0x18
    ldr r3, .L27_30
    lsls r2, r1, #2
    adds r2, r2, r1
    lsls r2, r2, #3
    adds r0, r3, #4
    adds r0, r2, r0
    str r4, [r0, #0]
    adds r2, r2, r3
    movs r0, #2
    strh r0, [r2, #0xa]
    adds r0, r1, #0
    bl tell
    pop {r4}
    pop {r0}
    bx r0
    .short 0x0000
.L27_30:
    .word gJobs

.text
thumb_func_start narrow_result_in_arms
narrow_result_in_arms:
    push {r4, lr}
    cmp r0, #0
    beq .L28_14
    ldr r1, .L28_10
    movs r0, #1
    str r0, [r1, #0]
    b .L28_18
    .short 0x0000
.L28_10:
    .word gCount
.L28_14:
    ldr r0, .L28_38
    ldr r0, [r0, #0]
.L28_18:
    bl ask
    lsls r0, r0, #0x10
    lsrs r4, r0, #0x10
    adds r0, r4, #0
    movs r1, #0
    bl tell
    adds r0, r4, #0
    movs r1, #1
    bl tell
    pop {r4}
    pop {r0}
    bx r0
    .short 0x0000
.L28_38:
    .word gCount

.text
thumb_func_start value_before_pointer
value_before_pointer:
    push {lr}
    adds r1, r0, #0
    adds r1, #0xe4
    ldr r1, [r1, #0]
    adds r0, #0x9c
    str r1, [r0, #0]
    movs r1, #1
    strb r1, [r0, #8]
    movs r1, #2
    strh r1, [r0, #0xa]
    bl visit
    pop {r0}
    bx r0

.text
thumb_func_start chosen_element
chosen_element:
    push {r4, lr}
    cmp r0, #0
    beq .L30_20
    ldr r0, .L30_18
    ldrh r1, [r0, #0]
    lsls r0, r1, #1
    adds r0, r0, r1
    lsls r0, r0, #4
    ldr r1, .L30_1c
    adds r4, r0, r1
    b .L30_30
    .short 0x0000
.L30_18:
    .word gOffset
.L30_1c:
    .word gThings
.L30_20:
    ldr r2, .L30_40
    adds r0, r2, #0
    adds r0, #0x38
    ldrb r1, [r0, #0]
    lsls r0, r1, #1
    adds r0, r0, r1
    lsls r0, r0, #4
    adds r4, r0, r2
.L30_30:
    adds r0, r4, #0
    bl visit
    movs r0, #0
    strb r0, [r4, #8]
    pop {r4}
    pop {r0}
    bx r0
.L30_40:
    .word gThings

.text
thumb_func_start chosen_value
chosen_value:
    push {lr}
    adds r1, r0, #0
    ldrb r0, [r1, #8]
    ldr r3, .L31_20
    adds r2, r3, #0
    cmp r0, #3
    bne .L31_14
    movs r0, #0xf7
    lsls r0, r0, #2
    adds r2, r0, #0
.L31_14:
    strh r2, [r1, #0xa]
    movs r0, #1
    strb r0, [r1, #9]
    pop {r0}
    bx r0
    .short 0x0000
.L31_20:
    .word 0x00000365

.text
thumb_func_start absolute_test
absolute_test:
    push {lr}
    adds r2, r0, #0
    movs r0, #4
    ldrsh r1, [r2, r0]
    cmp r1, #0
    bge .L32_e
    negs r1, r1
.L32_e:
    movs r0, #0x80
    lsls r0, r0, #4
    cmp r1, r0
    ble .L32_1c
    adds r0, r2, #0
    bl visit
.L32_1c:
    pop {r0}
    bx r0

.text
thumb_func_start narrowed_shift
narrowed_shift:
    push {r4, r5, lr}
    ldr r5, [r0, #0x1c]
    lsls r5, r5, #8
    lsrs r5, r5, #0x10
    ldr r4, [r0, #0x20]
    lsls r4, r4, #8
    lsrs r4, r4, #0x10
    bl visit
    lsls r5, r5, #0x10
    asrs r5, r5, #0x10
    lsls r4, r4, #0x10
    asrs r4, r4, #0x10
    adds r0, r5, #0
    adds r1, r4, #0
    bl tell
    pop {r4, r5}
    pop {r0}
    bx r0

.text
thumb_func_start signed_numbers
signed_numbers:
    push {r4, r5, lr}
    adds r4, r0, #0
    movs r5, #0xfd
    lsls r5, r5, #8
    ldrb r0, [r4, #8]
    cmp r0, #0
    beq .L34_10
    ldr r5, .L34_2c
.L34_10:
    adds r0, r4, #0
    bl visit
    movs r0, #6
    ldrsh r1, [r4, r0]
    lsls r0, r5, #0x10
    asrs r0, r0, #0x10
    cmp r1, r0
    bge .L34_24
    strh r5, [r4, #6]
.L34_24:
    pop {r4, r5}
    pop {r0}
    bx r0
    .short 0x0000
.L34_2c:
    .word 0x0000fe80

.text
thumb_func_start narrow_sum
narrow_sum:
    ldr r2, .L35_14
    ldrh r1, [r2, #4]
    ldrh r3, [r0, #4]
    adds r1, r1, r3
    strh r1, [r0, #4]
    ldrh r1, [r2, #6]
    ldrh r2, [r0, #6]
    adds r1, r1, r2
    strh r1, [r0, #6]
    bx lr
.L35_14:
    .word gTable

.text
thumb_func_start old_value_tested
old_value_tested:
    push {r4, lr}
    adds r4, r0, #0
    ldrb r0, [r4, #8]
    subs r0, #1
    strb r0, [r4, #8]
    lsls r0, r0, #0x18
    lsrs r0, r0, #0x18
    cmp r0, #0xff
    bne .L36_18
    adds r0, r4, #0
    bl visit
.L36_18:
    ldrh r0, [r4, #0xa]
    adds r1, r0, #1
    strh r1, [r4, #0xa]
    lsls r0, r0, #0x10
    lsrs r0, r0, #0x10
    cmp r0, #0x5a
    bls .L36_2e
    movs r0, #1
    movs r1, #2
    bl tell
.L36_2e:
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start search_loop
search_loop:
    push {lr}
    adds r2, r0, #0
    movs r3, #0
    ldrb r0, [r2, #8]
    movs r1, #1
    ands r0, r1
    cmp r0, #0
    beq .L37_16
    movs r0, #0
    strb r0, [r2, #9]
    b .L37_34
.L37_16:
    lsls r0, r3, #0x10
    movs r1, #0x80
    lsls r1, r1, #9
    adds r0, r0, r1
    lsrs r3, r0, #0x10
    asrs r1, r0, #0x10
    cmp r1, #7
    bgt .L37_34
    ldrb r0, [r2, #8]
    asrs r0, r1
    movs r1, #1
    ands r0, r1
    cmp r0, #0
    beq .L37_16
    strb r3, [r2, #9]
.L37_34:
    adds r0, r2, #0
    bl visit
    pop {r0}
    bx r0

.text
thumb_func_start search_from_two
search_from_two:
    push {r4, r5, lr}
    adds r2, r0, #0
    movs r3, #2
    ldrb r0, [r2, #8]
    asrs r0, r0, #2
    movs r1, #1
    ands r0, r1
    ldr r5, .L38_3c
    cmp r0, #0
    bne .L38_30
    movs r4, #1
.L38_16:
    lsls r0, r3, #0x10
    movs r1, #0x80
    lsls r1, r1, #9
    adds r0, r0, r1
    lsrs r3, r0, #0x10
    asrs r1, r0, #0x10
    cmp r1, #6
    bgt .L38_30
    ldrb r0, [r2, #8]
    asrs r0, r1
    ands r0, r4
    cmp r0, #0
    beq .L38_16
.L38_30:
    lsls r0, r3, #0x10
    asrs r0, r0, #0x10
    str r0, [r5, #0]
    pop {r4, r5}
    pop {r0}
    bx r0
.L38_3c:
    .word gCount

.text
thumb_func_start overlap
overlap:
    push {lr}
    ldr r3, [r0, #0x1c]
    ldr r2, [r1, #0x1c]
    cmp r3, r2
    bgt .L39_16
    ldr r0, [r0, #0]
    adds r0, r3, r0
    cmp r0, r2
    bge .L39_1e
    cmp r3, r2
    blt .L39_26
.L39_16:
    ldr r0, [r1, #0]
    adds r0, r2, r0
    cmp r0, r3
    blt .L39_26
.L39_1e:
    movs r0, #1
    bl ask
    b .L39_28
.L39_26:
    movs r0, #0
.L39_28:
    pop {r1}
    bx r1

.text
thumb_func_start pointer_in_loop
pointer_in_loop:
    push {r4, r5, r6, lr}
    movs r5, #0
    adds r4, r0, #0
    adds r4, #0x9c
    adds r6, r0, #0
    adds r6, #0xd0
.L40_c:
    strh r5, [r4, #0xa]
    ldrb r0, [r6, #0]
    strb r0, [r4, #8]
    adds r0, r4, #0
    bl visit
    adds r0, r5, #1
    lsls r0, r0, #0x18
    lsrs r5, r0, #0x18
    cmp r5, #1
    bls .L40_c
    pop {r4, r5, r6}
    pop {r0}
    bx r0

.text
thumb_func_start first_member
first_member:
    push {lr}
    ldr r0, .L41_20
    ldrh r0, [r0, #0]
    movs r1, #0xc0
    lsls r1, r1, #0x12
    adds r0, r0, r1
    movs r1, #1
    str r1, [r0, #0x30]
    adds r1, r0, #0
    ldr r0, .L41_24
    ldr r0, [r0, #0]
    cmp r0, #0
    beq .L41_28
    movs r0, #2
    b .L41_2c
    .short 0x0000
.L41_20:
    .word gOffset
.L41_24:
    .word gCount
.L41_28:
    ldr r0, .L41_3c
    ldrh r0, [r0, #2]
.L41_2c:
    str r0, [r1, #0]
    movs r0, #3
    strb r0, [r1, #8]
    movs r0, #4
    strh r0, [r1, #0xa]
    pop {r0}
    bx r0
    .short 0x0000
.L41_3c:
    .word gTable

.text
thumb_func_start through_global_pointer
through_global_pointer:
    push {r4, r5, lr}
    movs r2, #0
    ldr r5, .L42_38
    adds r4, r5, #0
    ldr r0, .L42_3c
    adds r3, r0, #0
.L42_c:
    ldr r1, [r4, #0]
    lsls r0, r2, #1
    adds r1, #0x38
    adds r1, r1, r0
    ldrh r0, [r1, #0]
    orrs r0, r3
    strh r0, [r1, #0]
    adds r0, r2, #1
    lsls r0, r0, #0x18
    lsrs r2, r0, #0x18
    cmp r2, #3
    bls .L42_c
    ldr r1, [r5, #0]
    movs r0, #0
    strh r0, [r1, #0xa]
    ldr r0, [r1, #0x30]
    adds r0, #1
    str r0, [r1, #0x30]
    pop {r4, r5}
    pop {r0}
    bx r0
    .short 0x0000
.L42_38:
    .word gCrew
.L42_3c:
    .word 0x0000ffff

.text
thumb_func_start job_data
job_data:
    push {lr}
    lsls r0, r0, #0x18
    lsrs r3, r0, #0x18
    lsls r0, r3, #2
    adds r0, r0, r3
    lsls r0, r0, #3
    ldr r1, .L43_34
    adds r2, r0, r1
    ldrh r1, [r2, #2]
    adds r1, #1
    strh r1, [r2, #2]
    ldrh r0, [r2, #4]
    adds r0, #1
    strh r0, [r2, #4]
    lsls r1, r1, #0x10
    asrs r1, r1, #0x10
    cmp r1, #0x46
    bne .L43_2e
    movs r1, #4
    ldrsh r0, [r2, r1]
    adds r1, r3, #0
    bl tell
.L43_2e:
    pop {r0}
    bx r0
    .short 0x0000
.L43_34:
    .word gJobs+0x8

.text
thumb_func_start fields_that_fit
fields_that_fit:
    push {r4, lr}
    adds r0, #0xcc
    ldrb r4, [r0, #0]
    lsls r2, r4, #0x1d
    lsrs r2, r2, #0x1f
    movs r3, #1
    eors r3, r2
    lsls r3, r3, #2
    movs r2, #5
    negs r2, r2
    ands r2, r4
    orrs r2, r3
    strb r2, [r0, #0]
    ldr r0, .L44_48
    ldr r3, [r0, #0]
    adds r0, r3, #0
    adds r0, #0x75
    ldrb r0, [r0, #0]
    adds r3, #0x35
    movs r2, #0xc
    ands r2, r0
    ldrb r4, [r3, #0]
    movs r0, #0xd
    negs r0, r0
    ands r0, r4
    orrs r0, r2
    strb r0, [r3, #0]
    ldrh r0, [r1, #0x34]
    lsls r0, r0, #0x16
    lsrs r0, r0, #0x11
    bl ask
    pop {r4}
    pop {r0}
    bx r0
    .short 0x0000
.L44_48:
    .word gCrew

.text
thumb_func_start several_masks
several_masks:
    ldr r1, [r0, #0]
    movs r2, #0x22
    negs r2, r2
    ands r1, r2
    ldr r2, .L45_18
    ands r1, r2
    movs r2, #0x80
    lsls r2, r2, #1
    orrs r1, r2
    str r1, [r0, #0]
    bx lr
    .short 0x0000
.L45_18:
    .word 0xefffffff

.text
thumb_func_start mask_as_truth
mask_as_truth:
    ldrb r2, [r0, #8]
    movs r1, #0xf0
    ands r1, r2
    negs r1, r1
    lsrs r1, r1, #0x1f
    strb r1, [r0, #9]
    bx lr

.text
thumb_func_start case_with_default
case_with_default:
    push {lr}
    ldrb r0, [r0, #8]
    cmp r0, #1
    beq .L47_18
    cmp r0, #1
    ble .L47_10
    cmp r0, #2
    beq .L47_22
.L47_10:
    movs r0, #1
    bl ask
    b .L47_28
.L47_18:
    movs r0, #1
    movs r1, #2
    bl tell
    b .L47_28
.L47_22:
    ldr r1, .L47_2c
    movs r0, #0
    str r0, [r1, #0]
.L47_28:
    pop {r0}
    bx r0
.L47_2c:
    .word gCount

.text
thumb_func_start chain_of_tests
chain_of_tests:
    push {lr}
    adds r1, r0, #0
    ldrb r0, [r1, #8]
    cmp r0, #8
    beq .L48_1c
    cmp r0, #0x18
    beq .L48_1c
    cmp r0, #0x2c
    beq .L48_1c
    cmp r0, #0x35
    bne .L48_22
    ldr r0, [r1, #0]
    cmp r0, #0
    beq .L48_22
.L48_1c:
    adds r0, r1, #0
    bl visit
.L48_22:
    pop {r0}
    bx r0

.text
thumb_func_start one_counter
one_counter:
    push {r4, lr}
    movs r4, #0
.L49_4:
    adds r0, r4, #0
    bl ask
    adds r0, r4, #1
    lsls r0, r0, #0x18
    lsrs r4, r0, #0x18
    cmp r4, #1
    bls .L49_4
    movs r4, #0
.L49_16:
    adds r0, r4, #0
    movs r1, #0
    bl tell
    adds r0, r4, #1
    lsls r0, r0, #0x18
    lsrs r4, r0, #0x18
    cmp r4, #3
    bls .L49_16
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start early_return
early_return:
    push {r4, lr}
    adds r4, r0, #0
    ldr r0, [r4, #0]
    cmp r0, #0
    beq .L50_1e
    movs r0, #1
    bl ask
    ldrb r0, [r4, #8]
    cmp r0, #0
    bne .L50_1e
    adds r0, r4, #0
    bl visit
    b .L50_2c
.L50_1e:
    movs r0, #1
    movs r1, #2
    bl tell
    ldr r1, .L50_34
    movs r0, #0
    str r0, [r1, #0]
.L50_2c:
    pop {r4}
    pop {r0}
    bx r0
    .short 0x0000
.L50_34:
    .word gCount

.text
thumb_func_start narrow_on_stack
narrow_on_stack:
    push {lr}
    sub sp, #4
    cmp r0, #0
    beq .L51_10
    ldr r1, .L51_c
    b .L51_12
.L51_c:
    .word 0x00007e04
.L51_10:
    ldr r1, .L51_28
.L51_12:
    mov r0, sp
    strh r1, [r0, #0]
    mov r0, sp
    movs r1, #1
    movs r2, #2
    movs r3, #3
    bl pass
    add sp, #4
    pop {r0}
    bx r0
.L51_28:
    .word 0x0000547f

.text
thumb_func_start chosen_global
chosen_global:
    push {r4, lr}
    cmp r0, #0
    beq .L52_10
    ldr r0, .L52_c
    adds r0, #0x38
    b .L52_14
.L52_c:
    .word gThings
.L52_10:
    ldr r0, .L52_2c
    adds r0, #0x68
.L52_14:
    ldrb r4, [r0, #0]
    movs r0, #1
    bl ask
    adds r0, r4, #0
    adds r1, r4, #0
    bl tell
    pop {r4}
    pop {r0}
    bx r0
    .short 0x0000
.L52_2c:
    .word gThings

.text
thumb_func_start half_of_narrow
half_of_narrow:
    push {r4, lr}
    movs r0, #1
    bl ask
    lsls r0, r0, #0x10
    asrs r4, r0, #0x10
    lsrs r0, r0, #0x1f
    adds r4, r4, r0
    lsls r4, r4, #0xf
    lsrs r4, r4, #0x10
    movs r0, #2
    bl ask
    lsls r4, r4, #0x10
    asrs r4, r4, #0x10
    adds r1, r4, #0
    bl __modsi3
    movs r1, #0
    bl tell
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start narrow_old_value
narrow_old_value:
    push {lr}
    lsls r0, r0, #0x18
    lsrs r3, r0, #0x18
    ldr r1, .L54_2c
    lsls r0, r3, #2
    adds r0, r0, r3
    lsls r0, r0, #3
    adds r0, r0, r1
    ldrh r1, [r0, #0x1c]
    adds r2, r1, #1
    strh r2, [r0, #0x1c]
    lsls r1, r1, #0x10
    movs r0, #0xc0
    lsls r0, r0, #0xa
    ands r0, r1
    cmp r0, #0
    bne .L54_28
    adds r0, r3, #0
    bl ask
.L54_28:
    pop {r0}
    bx r0
.L54_2c:
    .word gJobs

.text
thumb_func_start shared_step
shared_step:
    push {r4, lr}
    adds r4, r0, #0
    ldrb r0, [r4, #8]
    cmp r0, #1
    beq .L55_26
    cmp r0, #1
    bgt .L55_14
    cmp r0, #0
    beq .L55_1e
    b .L55_4c
.L55_14:
    cmp r0, #2
    beq .L55_2e
    cmp r0, #3
    beq .L55_44
    b .L55_4c
.L55_1e:
    movs r0, #1
    bl ask
    b .L55_52
.L55_26:
    movs r0, #2
    bl ask
    b .L55_4c
.L55_2e:
    movs r0, #3
    bl ask
    cmp r0, #0
    bne .L55_52
    ldr r1, .L55_40
    movs r0, #1
    str r0, [r1, #0]
    b .L55_4c
.L55_40:
    .word gCount
.L55_44:
    movs r0, #1
    movs r1, #2
    bl tell
.L55_4c:
    ldrb r0, [r4, #8]
    adds r0, #1
    strb r0, [r4, #8]
.L55_52:
    movs r0, #0
    pop {r4}
    pop {r1}
    bx r1

.text
thumb_func_start steps_in_head
steps_in_head:
    push {lr}
    adds r2, r0, #0
    movs r0, #0
.L56_6:
    str r1, [r2, #0]
    strb r0, [r2, #8]
    adds r0, #1
    lsls r0, r0, #0x18
    lsrs r0, r0, #0x18
    adds r2, #0x30
    adds r1, #0x80
    cmp r0, #6
    bls .L56_6
    pop {r0}
    bx r0

.text
thumb_func_start narrow_flags
narrow_flags:
    push {r4, lr}
    adds r2, r0, #0
    ldrh r4, [r2, #0xa]
    ldr r0, [r2, #0]
    cmp r0, #0
    beq .L57_34
    ldr r0, .L57_44
    ands r4, r0
    movs r0, #4
    ldrsh r1, [r2, r0]
    movs r0, #0x80
    lsls r0, r0, #2
    cmp r1, r0
    ble .L57_24
    movs r0, #0x10
    orrs r4, r0
    lsls r0, r4, #0x10
    lsrs r4, r0, #0x10
.L57_24:
    movs r1, #6
    ldrsh r0, [r2, r1]
    cmp r0, #0
    bge .L57_34
    movs r0, #0x20
    orrs r4, r0
    lsls r0, r4, #0x10
    lsrs r4, r0, #0x10
.L57_34:
    movs r0, #0
    bl ask
    adds r0, r4, #0
    pop {r4}
    pop {r1}
    bx r1
    .short 0x0000
.L57_44:
    .word 0x0000ffcf

.text
thumb_func_start word_of_element
word_of_element:
    push {lr}
    movs r1, #0
    ldr r3, .L58_34
    movs r2, #0x93
    lsls r2, r2, #1
.L58_a:
    lsls r0, r1, #0x10
    asrs r1, r0, #0x10
    lsls r0, r1, #1
    adds r0, r0, r1
    lsls r0, r0, #4
    adds r0, r0, r3
    ldr r0, [r0, #0x1c]
    cmp r0, r2
    bgt .L58_2e
    adds r0, r1, #1
    lsls r0, r0, #0x10
    lsrs r1, r0, #0x10
    asrs r0, r0, #0x10
    cmp r0, #1
    ble .L58_a
    movs r0, #1
    bl ask
.L58_2e:
    pop {r0}
    bx r0
    .short 0x0000
.L58_34:
    .word gThings

.text
thumb_func_start swapped_endings
swapped_endings:
    push {r4, r5, lr}
    adds r5, r0, #0
    movs r0, #1
    bl ask
    negs r1, r0
    orrs r1, r0
    lsrs r4, r1, #0x1f
    movs r0, #2
    bl ask
    cmp r0, #0
    beq .L59_1c
    adds r4, #1
.L59_1c:
    cmp r4, #2
    beq .L59_24
    movs r0, #0
    b .L59_2a
.L59_24:
    movs r0, #0
    str r0, [r5, #0]
    movs r0, #1
.L59_2a:
    pop {r4, r5}
    pop {r1}
    bx r1

.text
thumb_func_start update_in_test
update_in_test:
    push {lr}
    adds r2, r0, #0
    ldrb r1, [r2, #8]
    ldr r0, [r2, #0]
    cmp r1, r0
    bge .L60_18
    ldrh r0, [r2, #0xa]
    subs r0, #1
    strh r0, [r2, #0xa]
    lsls r0, r0, #0x10
    cmp r0, #0
    bne .L60_36
.L60_18:
    adds r0, r2, #0
    bl visit
    movs r0, #1
    bl ask
    cmp r0, #0
    beq .L60_30
    movs r0, #1
    movs r1, #2
    bl tell
.L60_30:
    ldr r1, .L60_40
    movs r0, #0
    str r0, [r1, #0]
.L60_36:
    movs r0, #2
    bl ask
    pop {r0}
    bx r0
.L60_40:
    .word gCount

.text
thumb_func_start moved_along
moved_along:
    push {r4, r5, lr}
    adds r5, r0, #0
    adds r4, r1, #0
    bl visit
    adds r0, r4, #0
    bl fill
    ldr r0, [r5, #0]
    lsls r0, r0, #5
    adds r4, r4, r0
    adds r0, r4, #0
    bl fill
    ldrb r0, [r5, #8]
    lsls r0, r0, #5
    adds r4, r4, r0
    adds r0, r4, #0
    bl fill
    adds r0, r4, #0
    pop {r4, r5}
    pop {r1}
    bx r1

.text
thumb_func_start empty_cases
empty_cases:
    push {lr}
    adds r1, r0, #0
    ldrh r0, [r1, #0xa]
    cmp r0, #0x78
    beq .L62_4c
    cmp r0, #0x78
    bgt .L62_1c
    cmp r0, #0x64
    beq .L62_34
    cmp r0, #0x64
    ble .L62_6c
    cmp r0, #0x6e
    beq .L62_3c
    b .L62_6c
.L62_1c:
    cmp r0, #0xc8
    beq .L62_6c
    cmp r0, #0xc8
    bgt .L62_2a
    cmp r0, #0x82
    beq .L62_56
    b .L62_6c
.L62_2a:
    cmp r0, #0xd2
    beq .L62_60
    cmp r0, #0xdc
    beq .L62_68
    b .L62_6c
.L62_34:
    movs r0, #1
    bl ask
    b .L62_6c
.L62_3c:
    movs r0, #2
    bl ask
    ldr r1, .L62_48
    movs r0, #1
    b .L62_6a
.L62_48:
    .word gCount
.L62_4c:
    movs r0, #1
    movs r1, #2
    bl tell
    b .L62_6c
.L62_56:
    ldr r1, .L62_5c
    movs r0, #2
    b .L62_6a
.L62_5c:
    .word gCount
.L62_60:
    adds r0, r1, #0
    bl visit
    b .L62_6c
.L62_68:
    movs r0, #0
.L62_6a:
    str r0, [r1, #0]
.L62_6c:
    pop {r0}
    bx r0

.text
thumb_func_start address_among_tests
address_among_tests:
    push {r4, r5, lr}
    adds r4, r0, #0
    adds r0, #0xd0
    ldrb r0, [r0, #0]
    cmp r0, #0x78
    beq .L63_56
    cmp r0, #0x78
    bgt .L63_22
    cmp r0, #0x64
    beq .L63_36
    adds r5, r4, #0
    adds r5, #0x9c
    cmp r0, #0x64
    ble .L63_90
    cmp r0, #0x6e
    beq .L63_3e
    b .L63_90
.L63_22:
    cmp r0, #0xc8
    beq .L63_6c
    cmp r0, #0xc8
    bgt .L63_30
    cmp r0, #0x82
    beq .L63_62
    b .L63_8c
.L63_30:
    cmp r0, #0xd2
    beq .L63_80
    b .L63_8c
.L63_36:
    movs r0, #1
    bl ask
    b .L63_8c
.L63_3e:
    adds r1, r4, #0
    adds r1, #0xa6
    ldrh r0, [r1, #0]
    subs r0, #1
    strh r0, [r1, #0]
    lsls r0, r0, #0x10
    cmp r0, #0
    bne .L63_90
    movs r0, #2
    bl ask
    b .L63_90
.L63_56:
    adds r1, r4, #0
    adds r1, #0x9c
    ldr r0, [r1, #0]
    movs r2, #0x80
    lsls r2, r2, #1
    b .L63_74
.L63_62:
    movs r0, #1
    movs r1, #2
    bl tell
    b .L63_8c
.L63_6c:
    adds r1, r4, #0
    adds r1, #0x9c
    ldr r0, [r1, #0]
    ldr r2, .L63_7c
.L63_74:
    adds r0, r0, r2
    str r0, [r1, #0]
    adds r5, r1, #0
    b .L63_90
.L63_7c:
    .word 0xffffff00
.L63_80:
    movs r0, #3
    bl ask
    ldr r1, .L63_9c
    movs r0, #0
    str r0, [r1, #0]
.L63_8c:
    adds r5, r4, #0
    adds r5, #0x9c
.L63_90:
    ldr r1, .L63_9c
    ldr r0, [r5, #0]
    str r0, [r1, #0]
    pop {r4, r5}
    pop {r0}
    bx r0
.L63_9c:
    .word gCount

.text
thumb_func_start statements_between
statements_between:
    push {r4, r5, lr}
    ldr r5, [r0, #0x1c]
    asrs r5, r5, #8
    ldr r4, [r0, #0x20]
    asrs r4, r4, #8
    ldrh r1, [r0, #0xa]
    lsls r1, r1, #8
    adds r5, r5, r1
    ldrb r0, [r0, #8]
    lsls r0, r0, #8
    adds r4, r4, r0
    lsls r0, r5, #8
    lsls r1, r4, #8
    bl tell
    adds r0, r5, #0
    adds r1, r4, #0
    bl tell
    pop {r4, r5}
    pop {r0}
    bx r0

.text
thumb_func_start empty_last_case
empty_last_case:
    push {lr}
    ldrh r1, [r0, #0xa]
    cmp r1, #0x64
    beq .L65_30
    cmp r1, #0x64
    bgt .L65_16
    cmp r1, #0
    beq .L65_1c
    cmp r1, #0xa
    beq .L65_24
    b .L65_3e
.L65_16:
    cmp r1, #0xc8
    beq .L65_3a
    b .L65_3e
.L65_1c:
    movs r0, #1
    bl ask
    b .L65_3e
.L65_24:
    ldr r1, .L65_2c
    movs r0, #1
    str r0, [r1, #0]
    b .L65_3e
.L65_2c:
    .word gCount
.L65_30:
    movs r0, #1
    movs r1, #2
    bl tell
    b .L65_3e
.L65_3a:
    bl visit
.L65_3e:
    movs r0, #2
    bl ask
    pop {r0}
    bx r0

.text
thumb_func_start cleared_bytes
cleared_bytes:
    push {lr}
    movs r0, #1
    bl ask
    ldr r1, .L66_20
    movs r2, #0
    adds r0, r1, #4
.L66_e:
    strb r2, [r0, #0]
    subs r0, #1
    cmp r0, r1
    bge .L66_e
    movs r0, #2
    bl ask
    pop {r0}
    bx r0
.L66_20:
    .word gBytes

.text
thumb_func_start cleared_halves
cleared_halves:
    push {lr}
    movs r2, #0
    movs r1, #5
    adds r0, #0x1a
.L67_8:
    strh r2, [r0, #0]
    subs r0, #2
    subs r1, #1
    cmp r1, #0
    bge .L67_8
    movs r0, #2
    bl ask
    pop {r0}
    bx r0

.text
thumb_func_start cleared_words
cleared_words:
    push {lr}
    ldr r1, .L68_18
    movs r2, #1
    negs r2, r2
    adds r0, r1, #0
    adds r0, #0x20
.L68_c:
    str r2, [r0, #0]
    subs r0, #4
    cmp r0, r1
    bge .L68_c
    pop {r0}
    bx r0
.L68_18:
    .word gWords

.text
thumb_func_start copied_things
copied_things:
    push {r4, r5, r6, r7, lr}
    adds r2, r0, #0
    ldr r4, .L69_2c
    movs r3, #2
.L69_8:
    adds r1, r4, #0
    adds r0, r2, #0
    ldmia r0!, {r5, r6, r7}
    stmia r1!, {r5, r6, r7}
    ldmia r0!, {r5, r6, r7}
    stmia r1!, {r5, r6, r7}
    ldmia r0!, {r5, r6, r7}
    stmia r1!, {r5, r6, r7}
    ldmia r0!, {r5, r6, r7}
    stmia r1!, {r5, r6, r7}
    adds r2, #0x30
    adds r4, #0x30
    subs r3, #1
    cmp r3, #0
    bge .L69_8
    pop {r4, r5, r6, r7}
    pop {r0}
    bx r0
.L69_2c:
    .word gThings

.text
thumb_func_start narrow_reload
narrow_reload:
    push {lr}
    adds r2, r0, #0
    ldrh r3, [r2, #0xa]
    ldrh r1, [r2, #0xc]
    adds r0, r3, r1
    strh r0, [r2, #0xc]
    movs r1, #0xf
    ands r0, r1
    cmp r0, #0
    beq .L70_18
    lsls r0, r3, #1
    strh r0, [r2, #0xa]
.L70_18:
    pop {r0}
    bx r0

.text
thumb_func_start narrow_reloads
narrow_reloads:
    push {r4, lr}
    ldrh r3, [r0, #0x10]
    ldrh r1, [r0, #4]
    adds r3, r3, r1
    movs r1, #0
    strh r3, [r0, #4]
    ldrh r2, [r0, #0x12]
    ldrh r4, [r0, #6]
    adds r2, r2, r4
    strh r2, [r0, #6]
    strh r1, [r0, #0x10]
    movs r1, #9
    ldrsb r1, [r0, r1]
    adds r3, r3, r1
    strh r3, [r0, #0x14]
    ldrb r1, [r0, #8]
    adds r2, r2, r1
    strh r2, [r0, #0x16]
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start old_byte
old_byte:
    push {lr}
    ldrb r1, [r0, #8]
    adds r2, r1, #0
    adds r2, #0xff
    strb r2, [r0, #8]
    lsls r1, r1, #0x18
    cmp r1, #0
    beq .L72_18
    movs r0, #1
    bl ask
    b .L72_1e
.L72_18:
    movs r0, #2
    bl ask
.L72_1e:
    pop {r0}
    bx r0

.text
thumb_func_start stepped_after_counter
stepped_after_counter:
    push {r4, r5, lr}
    adds r4, r0, #0
    movs r5, #0
.L73_6:
    adds r0, r4, #0
    bl visit
    lsls r0, r5, #0x10
    movs r1, #0x80
    lsls r1, r1, #9
    adds r0, r0, r1
    adds r4, #0x30
    lsrs r5, r0, #0x10
    asrs r0, r0, #0x10
    cmp r0, #0xc
    ble .L73_6
    pop {r4, r5}
    pop {r0}
    bx r0

.text
thumb_func_start volatile_flag
volatile_flag:
    push {r4, lr}
    sub sp, #4
    mov r1, sp
    movs r0, #0
    strb r0, [r1, #0]
    mov r4, sp
    b .L74_16
.L74_e:
    movs r0, #1
    bl ask
    strb r0, [r4, #0]
.L74_16:
    movs r0, #1
    movs r1, #2
    bl tell
    ldrb r0, [r4, #0]
    cmp r0, #0
    beq .L74_e
    add sp, #4
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start chosen_field
chosen_field:
    push {lr}
    adds r2, r0, #0
    ldr r0, .L75_24
    ldr r0, [r0, #0]
    movs r3, #3
    cmp r1, r0
    bne .L75_10
    movs r3, #1
.L75_10:
    adds r2, #0xcc
    ldrb r1, [r2, #0]
    movs r0, #4
    negs r0, r0
    ands r0, r1
    orrs r0, r3
    strb r0, [r2, #0]
    pop {r0}
    bx r0
    .short 0x0000
.L75_24:
    .word gCount

.text
thumb_func_start stopped_channel
stopped_channel:
    push {r4, lr}
    ldr r4, .L76_30
    ldrh r1, [r4, #0xa]
    ldr r0, .L76_34
    ands r0, r1
    strh r0, [r4, #0xa]
    ldrh r1, [r4, #0xa]
    ldr r0, .L76_38
    ands r0, r1
    strh r0, [r4, #0xa]
    ldrh r0, [r4, #0xa]
    bl now
    ldr r0, .L76_3c
    str r0, [r4, #0]
    ldr r0, .L76_40
    str r0, [r4, #4]
    ldr r0, .L76_44
    str r0, [r4, #8]
    ldr r0, [r4, #8]
    pop {r4}
    pop {r0}
    bx r0
    .short 0x0000
.L76_30:
    .word 0x040000b0
.L76_34:
    .word 0x0000c5ff
.L76_38:
    .word 0x00007fff
.L76_3c:
    .word gTable
.L76_40:
    .word 0x04000040
.L76_44:
    .word 0xa6400001

.text
thumb_func_start narrow_truth
narrow_truth:
    ldrh r1, [r0, #0xa]
    negs r1, r1
    lsrs r1, r1, #0x1f
    strb r1, [r0, #8]
    bx lr

.text
thumb_func_start known_clear_field
known_clear_field:
    push {lr}
    adds r2, r0, #0
    adds r0, #0xcc
    ldrb r1, [r0, #0]
    movs r0, #4
    ands r0, r1
    lsls r0, r0, #0x18
    lsrs r1, r0, #0x18
    cmp r1, #0
    bne .L78_20
    adds r0, r2, #0
    adds r0, #0xd0
    strb r1, [r0, #0]
    movs r0, #1
    bl ask
.L78_20:
    pop {r0}
    bx r0

.text
thumb_func_start returns_in_arms
returns_in_arms:
    push {r4, r5, lr}
    adds r4, r0, #0
    ldr r0, .L79_24
    ldrh r1, [r0, #0]
    movs r0, #0x40
    ands r0, r1
    cmp r0, #0
    beq .L79_28
    movs r0, #0
    bl ask
    cmp r0, #0
    beq .L79_8c
    movs r1, #9
    ldrsb r1, [r4, r1]
    subs r1, #6
    b .L79_5e
    .short 0x0000
.L79_24:
    .word gOffset
.L79_28:
    movs r0, #0x80
    ands r0, r1
    cmp r0, #0
    beq .L79_42
    movs r0, #1
    bl ask
    cmp r0, #0
    beq .L79_8c
    movs r1, #9
    ldrsb r1, [r4, r1]
    adds r1, #6
    b .L79_5e
.L79_42:
    movs r0, #0x20
    ands r0, r1
    lsls r0, r0, #0x10
    lsrs r5, r0, #0x10
    cmp r5, #0
    beq .L79_6c
    movs r0, #2
    bl ask
    cmp r0, #0
    beq .L79_68
    movs r1, #9
    ldrsb r1, [r4, r1]
    subs r1, #1
.L79_5e:
    movs r0, #0
    bl tell
    movs r0, #0x19
    b .L79_92
.L79_68:
    movs r0, #0xa
    b .L79_92
.L79_6c:
    movs r0, #1
    ands r0, r1
    cmp r0, #0
    beq .L79_90
    movs r0, #3
    bl ask
    cmp r0, #0
    beq .L79_8c
    ldr r0, .L79_88
    str r5, [r0, #0]
    movs r0, #0x1a
    b .L79_92
    .short 0x0000
.L79_88:
    .word gCount
.L79_8c:
    movs r0, #0x18
    b .L79_92
.L79_90:
    movs r0, #0
.L79_92:
    pop {r4, r5}
    pop {r1}
    bx r1

.text
thumb_func_start same_tests
same_tests:
    push {r4, r5, lr}
    ldr r0, .L80_1c
    ldrb r4, [r0, #1]
    adds r5, r4, #0
    ldr r0, .L80_20
    ldrh r1, [r0, #0]
    movs r0, #2
    ands r0, r1
    cmp r0, #0
    beq .L80_24
    movs r0, #1
    negs r0, r0
    b .L80_5a
    .short 0x0000
.L80_1c:
    .word gBytes
.L80_20:
    .word gOffset
.L80_24:
    movs r0, #0xf0
    ands r0, r1
    cmp r0, #0x40
    bne .L80_3e
    movs r0, #1
    negs r0, r0
    bl ask_byte
    lsls r0, r0, #0x18
    lsrs r0, r0, #0x18
    cmp r4, r0
    beq .L80_56
    b .L80_50
.L80_3e:
    cmp r0, #0x80
    bne .L80_56
    movs r0, #1
    bl ask_byte
    lsls r0, r0, #0x18
    lsrs r0, r0, #0x18
    cmp r5, r0
    beq .L80_56
.L80_50:
    movs r0, #5
    bl ask
.L80_56:
    movs r0, #2
    negs r0, r0
.L80_5a:
    pop {r4, r5}
    pop {r1}
    bx r1

.text
thumb_func_start returned_variable
returned_variable:
    push {lr}
    sub sp, #8
    bl ask
    adds r2, r0, #0
    ldr r0, .L81_28
    ldr r0, [r0, #0]
    movs r1, #3
    str r1, [sp, #0]
    movs r1, #4
    str r1, [sp, #4]
    adds r1, r2, #0
    movs r2, #1
    movs r3, #2
    bl ask_many
    adds r2, r0, #0
    add sp, #8
    pop {r1}
    bx r1
.L81_28:
    .word gCount

.text
thumb_func_start shared_shift
shared_shift:
    push {lr}
    lsls r0, r0, #0x18
    lsls r1, r1, #0x18
    lsrs r1, r1, #0x18
    movs r3, #0
    cmp r0, #0
    beq .L82_1a
    ldr r0, .L82_34
    ldrb r0, [r0, #0]
    adds r2, r0, #0
    adds r2, #0x10
    movs r3, #1
    lsls r3, r2
.L82_1a:
    cmp r1, #0
    beq .L82_2c
    ldr r0, .L82_34
    ldrb r0, [r0, #1]
    adds r2, r0, #0
    adds r2, #0x10
    movs r0, #1
    lsls r0, r2
    orrs r3, r0
.L82_2c:
    adds r0, r3, #0
    pop {r1}
    bx r1
    .short 0x0000
.L82_34:
    .word gBytes

.text
thumb_func_start guarded_decrement
guarded_decrement:
    push {r4, r5, lr}
    adds r4, r0, #0
    ldrb r1, [r4, #9]
    movs r0, #9
    ldrsb r0, [r4, r0]
    cmp r0, #0
    ble .L83_24
    subs r0, r1, #1
    strb r0, [r4, #9]
    lsls r0, r0, #0x18
    asrs r5, r0, #0x18
    cmp r5, #0
    bne .L83_24
    ldr r0, .L83_30
    bl ask
    ldr r0, [r4, #0x28]
    strh r5, [r0, #0xa]
.L83_24:
    movs r0, #1
    bl ask
    pop {r4, r5}
    pop {r0}
    bx r0
.L83_30:
    .word 0x00000255

.text
thumb_func_start table_2d
table_2d:
    push {lr}
    adds r2, r0, #0
    ldr r3, .L84_1c
    ldrb r0, [r2, #8]
    subs r0, #0xa
    lsls r0, r0, #1
    cmp r1, #0
    beq .L84_12
    adds r0, #0x10
.L84_12:
    adds r0, r0, r3
    ldrh r0, [r0, #0]
    strh r0, [r2, #4]
    pop {r0}
    bx r0
.L84_1c:
    .word D_84_5_0
.section .rodata
.balign 4
dlabel D_84_5_0
    .word 0x00020001
    .word 0x00000003
    .word 0x00000000
    .word 0x00000000
    .word 0x00050004
    .word 0x00000006
    .word 0x00000000
    .word 0x00000000

.text
thumb_func_start sheet_on_stack
sheet_on_stack:
    push {lr}
    sub sp, #8
    ldr r1, .L85_2c
    str r1, [sp, #0]
    ldr r2, .L85_30
    ldr r1, [sp, #4]
    ands r1, r2
    movs r2, #0x80
    lsls r2, r2, #2
    orrs r1, r2
    lsls r0, r0, #0x10
    ldr r2, .L85_34
    ands r1, r2
    orrs r1, r0
    str r1, [sp, #4]
    mov r0, sp
    bl load_sheet
    add sp, #8
    pop {r0}
    bx r0
    .short 0x0000
.L85_2c:
    .word gTable
.L85_30:
    .word 0xffff0000
.L85_34:
    .word 0x0000ffff

.text
thumb_func_start sheets_on_stack
sheets_on_stack:
    push {r4, r5, r6, r7, lr}
    sub sp, #8
    ldr r0, .L86_4c
    str r0, [sp, #0]
    ldr r1, .L86_50
    ldr r0, [sp, #4]
    ands r0, r1
    movs r1, #0x80
    lsls r1, r1, #2
    orrs r0, r1
    str r0, [sp, #4]
    movs r6, #0
    ldr r7, .L86_54
    mov r4, sp
    movs r5, #0xe0
    lsls r5, r5, #0xb
.L86_20:
    lsrs r0, r5, #0x10
    lsls r0, r0, #0x10
    ldr r1, [r4, #4]
    ands r1, r7
    orrs r1, r0
    str r1, [r4, #4]
    mov r0, sp
    bl load_sheet
    ldrh r0, [r4, #6]
    bl ask
    movs r0, #0x80
    lsls r0, r0, #9
    adds r5, r5, r0
    adds r6, #1
    cmp r6, #2
    ble .L86_20
    add sp, #8
    pop {r4, r5, r6, r7}
    pop {r0}
    bx r0
.L86_4c:
    .word gTable
.L86_50:
    .word 0xffff0000
.L86_54:
    .word 0x0000ffff

.text
thumb_func_start update_twice
update_twice:
    push {r4, r5, lr}
    ldrh r3, [r0, #0xa]
    ldrh r2, [r0, #0xe]
    adds r3, r3, r2
    ldrh r4, [r0, #0xc]
    ldrh r5, [r0, #0x10]
    adds r4, r4, r5
    lsls r2, r3, #0x10
    asrs r2, r2, #0x18
    ldrh r5, [r1, #4]
    adds r2, r2, r5
    strh r2, [r1, #4]
    lsls r2, r4, #0x10
    asrs r2, r2, #0x18
    ldrh r5, [r1, #6]
    adds r2, r2, r5
    strh r2, [r1, #6]
    movs r1, #0xff
    ands r3, r1
    strh r3, [r0, #0xe]
    ands r4, r1
    strh r4, [r0, #0x10]
    pop {r4, r5}
    pop {r0}
    bx r0

.text
thumb_func_start call_in_store
call_in_store:
    push {r4, r5, lr}
    adds r4, r0, #0
    movs r0, #1
    bl ask_byte
    ldr r5, .L88_30
    ldr r2, [r5, #0]
    lsls r4, r4, #1
    adds r2, #0x38
    adds r2, r2, r4
    movs r1, #0xf
    ands r1, r0
    movs r0, #0x64
    subs r0, r0, r1
    strh r0, [r2, #0]
    movs r0, #2
    bl ask
    ldr r1, [r5, #0]
    str r0, [r1, #0x30]
    pop {r4, r5}
    pop {r0}
    bx r0
    .short 0x0000
.L88_30:
    .word gCrew

.text
thumb_func_start shared_arm
shared_arm:
    push {lr}
    adds r1, r0, #0
    ldrb r2, [r1, #8]
    cmp r2, #1
    beq .L89_3e
    cmp r2, #1
    bgt .L89_14
    cmp r2, #0
    beq .L89_1e
    b .L89_74
.L89_14:
    cmp r2, #2
    beq .L89_4e
    cmp r2, #3
    beq .L89_6e
    b .L89_74
.L89_1e:
    ldrh r0, [r1, #4]
    adds r0, #1
    strh r0, [r1, #4]
    lsls r0, r0, #0x10
    asrs r0, r0, #0x10
    cmp r0, #1
    ble .L89_74
    strh r2, [r1, #4]
    ldrh r0, [r1, #6]
    adds r0, #1
    strh r0, [r1, #6]
    lsls r0, r0, #0x10
    asrs r0, r0, #0x10
    cmp r0, #0xc
    bne .L89_74
    b .L89_66
.L89_3e:
    ldrh r0, [r1, #4]
    adds r0, #1
    strh r0, [r1, #4]
    lsls r0, r0, #0x10
    asrs r0, r0, #0x10
    cmp r0, #8
    bne .L89_74
    b .L89_62
.L89_4e:
    ldr r0, [r1, #0]
    subs r0, #4
    str r0, [r1, #0]
    ldrh r0, [r1, #4]
    adds r0, #1
    strh r0, [r1, #4]
    lsls r0, r0, #0x10
    asrs r0, r0, #0x10
    cmp r0, #6
    bne .L89_74
.L89_62:
    movs r0, #0
    strh r0, [r1, #4]
.L89_66:
    ldrb r0, [r1, #8]
    adds r0, #1
    strb r0, [r1, #8]
    b .L89_74
.L89_6e:
    adds r0, r1, #0
    bl visit
.L89_74:
    pop {r0}
    bx r0

.text
thumb_func_start inner_loop
inner_loop:
    push {r4, r5, r6, lr}
    lsls r0, r0, #0x18
    lsrs r5, r0, #0x18
    movs r6, #3
.L90_8:
    movs r0, #0
    bl ask
    adds r4, r0, #0
    ands r4, r6
    cmp r4, r5
    bhs .L90_8
    adds r0, r4, #0
    movs r1, #1
    bl tell
    ldr r0, .L90_38
    adds r0, r4, r0
    ldrb r1, [r0, #0]
    ldr r0, .L90_3c
    ldr r0, [r0, #0]
    cmp r1, r0
    beq .L90_8
    adds r0, r4, #0
    bl ask
    pop {r4, r5, r6}
    pop {r0}
    bx r0
.L90_38:
    .word gBytes
.L90_3c:
    .word gCount

.text
thumb_func_start narrow_locals
narrow_locals:
    push {lr}
    sub sp, #0x14
    add r0, sp, #0xc
    movs r1, #0x46
    strb r1, [r0, #0]
    bl fill
    mov r0, sp
    bl fill
    mov r0, sp
    adds r0, #0xe
    movs r1, #4
    strh r1, [r0, #0]
    bl fill
    movs r0, #1
    bl ask_byte
    adds r1, r0, #0
    add r0, sp, #0x10
    strb r1, [r0, #0]
    bl fill
    add sp, #0x14
    pop {r0}
    bx r0

.text
thumb_func_start from_a_member
from_a_member:
    push {r4, r5, lr}
    adds r5, r0, #0
    ldrb r4, [r5, #8]
    adds r0, r4, #3
    cmp r4, r0
    bge .L92_20
.L92_c:
    adds r0, r4, #0
    bl ask
    adds r0, r4, #1
    lsls r0, r0, #0x18
    lsrs r4, r0, #0x18
    ldrb r0, [r5, #8]
    adds r0, #3
    cmp r4, r0
    blt .L92_c
.L92_20:
    pop {r4, r5}
    pop {r0}
    bx r0

.text
thumb_func_start step_after_loop
step_after_loop:
    push {r4, r5, lr}
    adds r5, r0, #0
    ldr r0, [r5, #4]
    cmp r0, #1
    beq .L93_58
    cmp r0, #1
    bgt .L93_14
    cmp r0, #0
    beq .L93_1a
    b .L93_72
.L93_14:
    cmp r0, #2
    beq .L93_6a
    b .L93_72
.L93_1a:
    movs r0, #0
    bl ask
    cmp r0, #0
    beq .L93_72
    movs r4, #0
    b .L93_48
.L93_28:
    lsls r1, r4, #1
    adds r0, r5, #0
    adds r0, #8
    adds r0, r0, r1
    movs r2, #0
    ldrsh r1, [r0, r2]
    lsls r0, r1, #1
    adds r0, r0, r1
    lsls r0, r0, #4
    ldr r1, .L93_54
    adds r0, r0, r1
    bl visit
    adds r0, r4, #1
    lsls r0, r0, #0x10
    lsrs r4, r0, #0x10
.L93_48:
    movs r1, #0x20
    ldrsh r0, [r5, r1]
    cmp r4, r0
    blt .L93_28
    b .L93_62
    .short 0x0000
.L93_54:
    .word gThings
.L93_58:
    movs r0, #1
    bl ask
    cmp r0, #0
    beq .L93_72
.L93_62:
    ldr r0, [r5, #4]
    adds r0, #1
    str r0, [r5, #4]
    b .L93_72
.L93_6a:
    movs r0, #1
    movs r1, #2
    bl tell
.L93_72:
    pop {r4, r5}
    pop {r0}
    bx r0

.text
thumb_func_start negative_factor
negative_factor:
    negs r1, r1
    lsls r2, r1, #2
    adds r2, r2, r1
    asrs r2, r2, #2
    strh r2, [r0, #6]
    bx lr

.text
thumb_func_start pair_among_spills
pair_among_spills:
    push {r4, r5, r6, r7, lr}
    mov r7, r10
    mov r6, r9
    mov r5, r8
    push {r5, r6, r7}
    sub sp, #0xc
    adds r6, r0, #0
    str r1, [sp, #8]
    mov r10, r2
    adds r5, r3, #0
    movs r0, #0
    bl ask
    mov r9, r0
    movs r0, #1
    bl ask
    mov r8, r0
    movs r0, #2
    bl ask
    adds r7, r0, #0
    cmp r5, #0
    ble .L95_8a
    mov r4, sp
.L95_32:
    ldr r0, [sp, #8]
    cmp r0, #0
    beq .L95_4e
    ldr r0, [r6, #0]
    mov r1, r10
    muls r1, r0
    adds r0, r1, #0
    str r0, [sp, #0]
    ldrb r0, [r6, #8]
    mov r1, r9
    muls r1, r0
    adds r0, r1, #0
    str r0, [r4, #4]
    b .L95_54
.L95_4e:
    mov r0, r8
    str r0, [sp, #0]
    str r7, [r4, #4]
.L95_54:
    ldrh r0, [r6, #0xa]
    cmp r0, #0
    beq .L95_72
    ldr r0, [sp, #0]
    mov r1, r10
    muls r1, r0
    adds r0, r1, #0
    asrs r0, r0, #8
    str r0, [sp, #0]
    ldr r0, [r4, #4]
    mov r1, r9
    muls r1, r0
    adds r0, r1, #0
    asrs r0, r0, #8
    str r0, [r4, #4]
.L95_72:
    mov r0, sp
    bl fill
    ldr r0, [sp, #0]
    add r0, r8
    ldr r1, [r4, #4]
    adds r1, r1, r7
    bl tell
    subs r5, #1
    cmp r5, #0
    bne .L95_32
.L95_8a:
    add sp, #0xc
    pop {r3, r4, r5}
    mov r8, r3
    mov r9, r4
    mov r10, r5
    pop {r4, r5, r6, r7}
    pop {r0}
    bx r0

.text
thumb_func_start rows_of_a_table
rows_of_a_table:
    push {r4, lr}
    adds r4, r0, #0
    ldr r3, .L96_38
    movs r0, #0x1f
    ands r0, r4
    lsls r0, r0, #1
    adds r0, r0, r3
    movs r1, #0xf8
    lsls r1, r1, #2
    ands r1, r4
    lsrs r1, r1, #4
    adds r2, r3, #0
    adds r2, #0x40
    adds r1, r1, r2
    ldrh r0, [r0, #0]
    ldrh r1, [r1, #0]
    orrs r0, r1
    movs r1, #0xf8
    lsls r1, r1, #7
    ands r1, r4
    lsrs r1, r1, #9
    adds r3, #0x80
    adds r1, r1, r3
    ldrh r1, [r1, #0]
    orrs r0, r1
    pop {r4}
    pop {r1}
    bx r1
.L96_38:
    .word gChannels

.text
thumb_func_start address_in_bytes
address_in_bytes:
    push {lr}
    ldr r1, .L97_20
    cmp r0, #0
    beq .L97_a
    adds r1, #0x20
.L97_a:
    ldr r0, .L97_24
    ldr r0, [r0, #0]
    cmp r0, #0
    beq .L97_14
    adds r1, #0x40
.L97_14:
    adds r0, r1, #0
    bl fill
    pop {r0}
    bx r0
    .short 0x0000
.L97_20:
    .word 0x06014d80
.L97_24:
    .word gCount

.text
thumb_func_start threaded_flag
threaded_flag:
    push {r4, lr}
    adds r4, r0, #0
    movs r2, #0
    cmp r1, #0
    beq .L98_16
    ldr r0, [r4, #0]
    adds r0, #2
    str r0, [r4, #0]
    cmp r0, #0x28
    ble .L98_22
    b .L98_26
.L98_16:
    ldr r0, [r4, #0]
    subs r0, #2
    str r0, [r4, #0]
    cmp r0, #0
    bge .L98_22
    movs r2, #1
.L98_22:
    cmp r2, #0
    beq .L98_30
.L98_26:
    movs r0, #3
    bl ask
    movs r0, #0
    strh r0, [r4, #0xa]
.L98_30:
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start first_value
first_value:
    push {r4, r5, lr}
    adds r4, r0, #0
    movs r5, #0
    movs r0, #2
    bl ask
    str r5, [r4, #0]
    movs r0, #1
    bl ask
    adds r5, r0, #0
    movs r1, #1
    bl tell
    adds r0, r5, #0
    pop {r4, r5}
    pop {r1}
    bx r1

.text
thumb_func_start negation_among_tests
negation_among_tests:
    push {lr}
    adds r2, r0, #0
    ldrb r0, [r2, #8]
    cmp r0, #2
    beq .L100_16
    ldr r0, [r2, #0]
    cmp r0, #0
    bge .L100_12
    negs r0, r0
.L100_12:
    cmp r0, #0x28
    ble .L100_1e
.L100_16:
    movs r0, #1
    bl ask
    b .L100_26
.L100_1e:
    ldr r0, [r1, #0]
    movs r1, #2
    bl tell
.L100_26:
    pop {r0}
    bx r0

.text
thumb_func_start stepped_address
stepped_address:
    push {r4, r5, lr}
    adds r4, r0, #0
    ldr r5, .L101_40
    movs r1, #1
    bl tell
    adds r0, r5, #0
    bl fill
    movs r0, #0xc0
    lsls r0, r0, #1
    adds r5, r5, r0
    movs r0, #2
    bl ask
    adds r0, r5, #0
    bl fill
    movs r0, #0xd0
    lsls r0, r0, #1
    adds r5, r5, r0
    cmp r4, #0
    beq .L101_34
    movs r0, #3
    bl ask
.L101_34:
    adds r0, r5, #0
    bl fill
    pop {r4, r5}
    pop {r0}
    bx r0
.L101_40:
    .word 0x06000040

.text
thumb_func_start range_said_twice
range_said_twice:
    push {lr}
    adds r2, r0, #0
    ldrb r0, [r2, #8]
    cmp r0, #3
    beq .L102_20
    movs r0, #4
    ldrsh r1, [r2, r0]
    movs r3, #6
    ldrsh r0, [r2, r3]
    adds r1, r1, r0
    cmp r1, #0xa0
    bgt .L102_20
    movs r0, #0x10
    negs r0, r0
    cmp r1, r0
    bge .L102_28
.L102_20:
    movs r0, #1
    bl ask
    b .L102_30
.L102_28:
    movs r0, #1
    movs r1, #2
    bl tell
.L102_30:
    pop {r0}
    bx r0

.text
thumb_func_start sum_of_halves
sum_of_halves:
    ldrh r1, [r0, #0xe]
    ldrh r2, [r0, #0xc]
    adds r1, r1, r2
    strh r1, [r0, #0xa]
    bx lr

.text
thumb_func_start named_element
named_element:
    push {r4, lr}
    lsls r0, r0, #0x18
    lsrs r0, r0, #0x18
    lsls r1, r0, #2
    adds r1, r1, r0
    lsls r1, r1, #3
    ldr r0, .L104_28
    adds r4, r1, r0
    movs r1, #0
    ldrsh r0, [r4, r1]
    cmp r0, #0
    bne .L104_22
    movs r0, #1
    bl ask
    movs r0, #2
    strh r0, [r4, #0]
.L104_22:
    pop {r4}
    pop {r0}
    bx r0
.L104_28:
    .word gJobs+0x8

.text
thumb_func_start subscripted_element
subscripted_element:
    push {r4, lr}
    lsls r0, r0, #0x18
    lsrs r0, r0, #0x18
    ldr r2, .L105_28
    lsls r4, r0, #2
    adds r4, r4, r0
    lsls r4, r4, #3
    adds r0, r2, #4
    adds r0, r4, r0
    movs r1, #1
    str r1, [r0, #0]
    adds r4, r4, r2
    adds r0, r4, #0
    bl fill
    movs r0, #4
    strh r0, [r4, #0xa]
    pop {r4}
    pop {r0}
    bx r0
.L105_28:
    .word gJobs

.text
thumb_func_start only_counted
only_counted:
    push {r4, r5, r6, r7, lr}
    adds r7, r0, #0
    movs r5, #0
    movs r0, #0
.L106_8:
    adds r6, r0, #1
    movs r4, #5
.L106_c:
    ldr r0, [r7, #0]
    adds r1, r5, #0
    bl tell
    adds r5, #1
    subs r4, #1
    cmp r4, #0
    bge .L106_c
    adds r0, r6, #0
    cmp r0, #4
    ble .L106_8
    pop {r4, r5, r6, r7}
    pop {r0}
    bx r0

.text
thumb_func_start two_starts
two_starts:
    push {r4, r5, lr}
    movs r4, #0
    movs r5, #0
.L107_6:
    adds r0, r4, #0
    bl ask
    cmp r0, #0
    beq .L107_1e
    adds r0, r5, #0
    adds r1, r4, #0
    bl tell
    adds r0, r5, #1
    lsls r0, r0, #0x10
    lsrs r5, r0, #0x10
.L107_1e:
    adds r0, r4, #1
    lsls r0, r0, #0x10
    lsrs r4, r0, #0x10
    cmp r4, #5
    bls .L107_6
    pop {r4, r5}
    pop {r0}
    bx r0

.text
thumb_func_start updated_in_arms
updated_in_arms:
    push {r4, lr}
    adds r3, r0, #0
    adds r4, r1, #0
    ldr r1, [r3, #4]
    lsls r1, r1, #1
    adds r0, #8
    adds r0, r0, r1
    ldrh r2, [r0, #0]
    ldrb r1, [r4, #8]
    movs r0, #4
    ands r0, r1
    cmp r0, #0
    beq .L108_2c
    ldr r0, .L108_28
    ldrh r0, [r0, #0]
    bics r2, r0
    movs r0, #0
    str r0, [r3, #4]
    b .L108_42
    .short 0x0000
.L108_28:
    .word gOffset
.L108_2c:
    ldr r0, .L108_4c
    ands r2, r0
    ldr r1, [r4, #0]
    movs r0, #0x80
    lsls r0, r0, #2
    cmp r1, r0
    ble .L108_42
    movs r0, #0x10
    orrs r2, r0
    lsls r0, r2, #0x10
    lsrs r2, r0, #0x10
.L108_42:
    adds r0, r2, #0
    pop {r4}
    pop {r1}
    bx r1
    .short 0x0000
.L108_4c:
    .word 0x0000ffcf

.text
thumb_func_start one_range_of_cases
one_range_of_cases:
    push {lr}
    ldr r0, .L109_20
    ldrb r0, [r0, #1]
    cmp r0, #4
    bgt .L109_14
    cmp r0, #3
    blt .L109_14
    movs r0, #1
    bl ask
.L109_14:
    movs r0, #1
    movs r1, #2
    bl tell
    pop {r0}
    bx r0
.L109_20:
    .word gBytes

.text
thumb_func_start narrow_in_turn
narrow_in_turn:
    push {r4, lr}
    movs r0, #1
    bl ask_byte
    adds r4, r0, #0
    lsls r4, r4, #0x18
    lsrs r4, r4, #0x18
    adds r0, r4, #0
    movs r1, #3
    bl tell
    adds r0, r4, #0
    movs r1, #4
    bl tell
    movs r0, #2
    bl ask_byte
    adds r4, r0, #0
    lsls r4, r4, #0x18
    lsrs r4, r4, #0x18
    adds r0, r4, #0
    movs r1, #5
    bl tell
    adds r0, r4, #0
    movs r1, #6
    bl tell
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start tested_twice
tested_twice:
    push {r4, r5, r6, lr}
    adds r5, r0, #0
    movs r4, #0
    movs r6, #0x80
    lsls r6, r6, #2
.L111_a:
    adds r0, r4, #0
    bl ask
    ldr r1, [r5, #0]
    subs r0, r0, r1
    cmp r0, #0
    bge .L111_1e
    ldr r0, .L111_28
    ldr r0, [r0, #0]
    subs r0, r1, r0
.L111_1e:
    cmp r0, r6
    bgt .L111_2c
    strh r4, [r5, #0xa]
    movs r0, #1
    b .L111_34
.L111_28:
    .word gCount
.L111_2c:
    adds r4, #1
    cmp r4, #1
    ble .L111_a
    movs r0, #0
.L111_34:
    pop {r4, r5, r6}
    pop {r1}
    bx r1

.text
thumb_func_start arithmetic
arithmetic:
    push {r4, lr}
    adds r4, r0, #0
    lsls r0, r4, #2
    adds r0, r0, r4
    lsls r0, r0, #1
    adds r0, r0, r1
    lsls r0, r0, #2
    adds r3, r2, #0
    eors r3, r4
    subs r0, r0, r3
    bics r1, r2
    adds r0, r0, r1
    ldr r1, .L112_24
    orrs r1, r4
    subs r0, r0, r1
    pop {r4}
    pop {r1}
    bx r1
.L112_24:
    .word 0x00001230

.text
thumb_func_start shifts
shifts:
    push {r4, lr}
    adds r4, r0, #0
    asrs r0, r4, #3
    lsrs r3, r1, #5
    adds r0, r0, r3
    movs r3, #7
    ands r3, r2
    adds r2, r4, #0
    lsls r2, r3
    adds r0, r0, r2
    lsls r1, r1, #0x10
    asrs r1, r1, #0x10
    adds r0, r0, r1
    asrs r4, r4, #8
    lsls r4, r4, #0x18
    lsrs r4, r4, #0x18
    adds r0, r0, r4
    pop {r4}
    pop {r1}
    bx r1

.text
thumb_func_start divisions
divisions:
    push {r4, r5, r6, lr}
    adds r5, r0, #0
    adds r6, r1, #0
    adds r1, r5, #0
    cmp r5, #0
    bge .L114_e
    adds r1, r5, #3
.L114_e:
    asrs r1, r1, #2
    lsrs r0, r6, #0x1f
    adds r0, r6, r0
    asrs r0, r0, #1
    adds r1, r1, r0
    adds r4, r5, #0
    cmp r5, #0
    bge .L114_20
    adds r4, r5, #7
.L114_20:
    asrs r4, r4, #3
    lsls r4, r4, #3
    subs r4, r5, r4
    adds r4, r1, r4
    adds r0, r5, #0
    movs r1, #0xa
    bl __divsi3
    adds r4, r4, r0
    adds r0, r6, #0
    movs r1, #3
    bl __udivsi3
    adds r4, r4, r0
    movs r1, #0x3f
    ands r1, r6
    adds r1, #1
    adds r0, r5, #0
    bl __modsi3
    adds r4, r4, r0
    adds r0, r4, #0
    pop {r4, r5, r6}
    pop {r1}
    bx r1

.text
thumb_func_start comparisons
comparisons:
    push {lr}
    adds r3, r0, #0
    movs r0, #0
    cmp r3, r1
    bge .L115_c
    movs r0, #1
.L115_c:
    adds r2, r0, #0
    cmp r3, r1
    blo .L115_14
    adds r2, #2
.L115_14:
    adds r0, r2, #0
    cmp r3, #3
    bne .L115_1c
    adds r0, #4
.L115_1c:
    cmp r1, #0
    beq .L115_22
    adds r0, #8
.L115_22:
    pop {r1}
    bx r1

.text
thumb_func_start narrow
narrow:
    push {lr}
    lsls r0, r0, #0x18
    lsls r1, r1, #0x10
    lsrs r1, r1, #0x10
    lsls r2, r2, #0x18
    lsrs r2, r2, #0x18
    movs r3, #0xc8
    lsls r3, r3, #0x18
    adds r0, r0, r3
    lsrs r0, r0, #0x18
    subs r1, r1, r0
    lsls r1, r1, #0x10
    lsrs r1, r1, #0x10
    adds r3, r1, #0
    cmp r0, #0x64
    bhi .L116_28
    lsls r0, r2, #0x18
    asrs r0, r0, #0x18
    adds r3, r1, #0
    muls r3, r0
.L116_28:
    lsls r0, r3, #0x10
    asrs r0, r0, #0x10
    pop {r1}
    bx r1

.text
thumb_func_start branches
branches:
    push {r4, r5, lr}
    adds r5, r0, #0
    adds r4, r1, #0
    cmp r5, #0
    ble .L117_1c
    cmp r4, #2
    ble .L117_12
    cmp r2, #7
    bne .L117_1c
.L117_12:
    adds r0, r5, #0
    adds r1, r4, #0
    bl tell
    b .L117_2c
.L117_1c:
    movs r0, #4
    ands r0, r2
    cmp r0, #0
    beq .L117_2c
    adds r0, r2, #0
    bl ask
    b .L117_2e
.L117_2c:
    subs r0, r5, r4
.L117_2e:
    pop {r4, r5}
    pop {r1}
    bx r1

.text
thumb_func_start merged_tails
merged_tails:
    push {lr}
    adds r2, r0, #0
    movs r0, #1
    ands r0, r1
    cmp r0, #0
    beq .L118_1a
    movs r0, #5
    strh r0, [r2, #0xa]
    ldr r1, [r2, #0]
    movs r0, #1
    bl tell
    b .L118_26
.L118_1a:
    movs r0, #5
    strh r0, [r2, #0x14]
    ldr r1, [r2, #0]
    movs r0, #2
    bl tell
.L118_26:
    pop {r0}
    bx r0

.text
thumb_func_start counted_loop
counted_loop:
    push {r4, r5, r6, r7, lr}
    adds r1, r0, #0
    movs r6, #0
    movs r4, #0
    movs r0, #0xf
    ands r1, r0
    cmp r6, r1
    bge .L119_28
    adds r7, r1, #0
    ldr r5, .L119_30
.L119_14:
    adds r0, r4, #0
    bl ask
    ldrh r1, [r5, #0]
    muls r0, r1
    adds r6, r6, r0
    adds r5, #2
    adds r4, #1
    cmp r4, r7
    blt .L119_14
.L119_28:
    adds r0, r6, #0
    pop {r4, r5, r6, r7}
    pop {r1}
    bx r1
.L119_30:
    .word gTable

.text
thumb_func_start loop_exits
loop_exits:
    push {r4, r5, r6, r7, lr}
    mov r7, r9
    mov r6, r8
    push {r6, r7}
    mov r8, r0
    adds r7, r1, #0
    movs r5, #0
    ldr r0, .L120_30
    mov r9, r0
    ldr r6, .L120_34
.L120_14:
    lsls r0, r5, #1
    mov r1, r8
    adds r1, #0x10
    adds r4, r1, r0
    movs r1, #0
    ldrsh r0, [r4, r1]
    cmp r0, #0
    blt .L120_46
    bl ask
    cmp r0, r7
    bne .L120_38
    adds r0, r5, #0
    b .L120_50
.L120_30:
    .word 0x00004e20
.L120_34:
    .word gCount
.L120_38:
    movs r1, #0
    ldrsh r0, [r4, r1]
    cmp r0, r9
    bgt .L120_4c
    ldr r0, [r6, #0]
    adds r0, #1
    str r0, [r6, #0]
.L120_46:
    adds r5, #1
    cmp r5, #5
    ble .L120_14
.L120_4c:
    movs r0, #1
    negs r0, r0
.L120_50:
    pop {r3, r4}
    mov r8, r3
    mov r9, r4
    pop {r4, r5, r6, r7}
    pop {r1}
    bx r1

.text
thumb_func_start nested_loops
nested_loops:
    push {r4, r5, r6, r7, lr}
    mov r7, r8
    push {r7}
    movs r2, #0
    movs r1, #3
    ands r0, r1
    lsls r0, r0, #0x10
    mov r8, r0
.L121_10:
    mov r4, r8
    asrs r0, r4, #0x10
    adds r6, r2, #1
    cmp r0, #0
    blt .L121_3e
    lsls r0, r2, #1
    adds r0, r0, r2
    lsls r5, r0, #4
    ldr r7, .L121_50
.L121_22:
    asrs r4, r4, #0x10
    adds r0, r4, #0
    bl ask
    lsls r2, r4, #1
    adds r2, r2, r5
    adds r2, r2, r7
    ldrh r1, [r2, #0]
    adds r1, r1, r0
    strh r1, [r2, #0]
    subs r4, #1
    lsls r4, r4, #0x10
    cmp r4, #0
    bge .L121_22
.L121_3e:
    lsls r0, r6, #0x18
    lsrs r2, r0, #0x18
    cmp r2, #3
    bls .L121_10
    pop {r3}
    mov r8, r3
    pop {r4, r5, r6, r7}
    pop {r0}
    bx r0
.L121_50:
    .word gThings+0x10

.text
thumb_func_start linked_list
linked_list:
    push {lr}
    adds r1, r0, #0
    movs r2, #0
    cmp r1, #0
    beq .L122_16
.L122_a:
    movs r0, #9
    ldrsb r0, [r1, r0]
    adds r2, r2, r0
    ldr r1, [r1, #0x28]
    cmp r1, #0
    bne .L122_a
.L122_16:
    adds r0, r2, #0
    pop {r1}
    bx r1

.text
thumb_func_start dense_switch
dense_switch:
    push {r4, lr}
    adds r4, r1, #0
    subs r0, #1
    cmp r0, #6
    bhi .L123_6c
    lsls r0, r0, #2
    ldr r1, .L123_14
    adds r0, r0, r1
    ldr r0, [r0, #0]
    mov pc, r0
.L123_14:
    .word .L123_18
.L123_18:
    .word .L123_34
    .word .L123_3e
    .word .L123_46
    .word .L123_4c
    .word .L123_54
    .word .L123_6c
    .word .L123_60
.L123_34:
    adds r0, r4, #0
    movs r1, #1
    bl tell
    b .L123_6e
.L123_3e:
    movs r0, #4
    bl ask
    adds r4, r4, r0
.L123_46:
    lsls r0, r4, #1
    adds r4, r0, r4
    b .L123_6e
.L123_4c:
    adds r0, r4, #0
    bl ask
    b .L123_70
.L123_54:
    ldr r0, .L123_5c
    str r4, [r0, #0]
    b .L123_6e
    .short 0x0000
.L123_5c:
    .word gCount
.L123_60:
    movs r0, #7
    movs r1, #7
    bl tell
    movs r0, #9
    b .L123_70
.L123_6c:
    negs r4, r4
.L123_6e:
    adds r0, r4, #1
.L123_70:
    pop {r4}
    pop {r1}
    bx r1

.text
thumb_func_start sparse_switch
sparse_switch:
    push {lr}
    adds r1, r0, #0
    cmp r1, #7
    beq .L124_34
    cmp r1, #7
    bgt .L124_1a
    movs r0, #1
    negs r0, r0
    cmp r1, r0
    beq .L124_44
    cmp r1, #0
    beq .L124_2a
    b .L124_4a
.L124_1a:
    cmp r1, #0x65
    bgt .L124_4a
    cmp r1, #0x64
    blt .L124_4a
    adds r0, r1, #0
    bl ask
    b .L124_4a
.L124_2a:
    movs r0, #0
    movs r1, #5
    bl tell
    b .L124_4a
.L124_34:
    ldr r1, .L124_40
    ldr r0, [r1, #0]
    adds r0, #2
    str r0, [r1, #0]
    b .L124_4a
    .short 0x0000
.L124_40:
    .word gCount
.L124_44:
    ldr r1, .L124_50
    movs r0, #9
    strh r0, [r1, #6]
.L124_4a:
    pop {r0}
    bx r0
    .short 0x0000
.L124_50:
    .word gTable

.text
thumb_func_start stack_arguments
stack_arguments:
    push {r4, r5, r6, lr}
    sub sp, #8
    adds r4, r0, #0
    adds r6, r2, #0
    adds r2, r3, #0
    ldr r5, [sp, #0x18]
    ldr r0, [sp, #0x1c]
    lsls r0, r0, #0x10
    asrs r0, r0, #0x10
    str r1, [sp, #0]
    adds r4, #1
    str r4, [sp, #4]
    adds r1, r5, #0
    adds r3, r6, #0
    bl ask_many
    adds r0, r0, r5
    add sp, #8
    pop {r4, r5, r6}
    pop {r1}
    bx r1

.text
thumb_func_start stack_buffer
stack_buffer:
    push {r4, lr}
    sub sp, #8
    adds r4, r0, #0
    mov r0, sp
    bl fill
    movs r0, #7
    ands r0, r4
    add r0, sp
    ldrb r0, [r0, #0]
    mov r1, sp
    ldrb r1, [r1, #2]
    adds r0, r0, r1
    add sp, #8
    pop {r4}
    pop {r1}
    bx r1

.text
thumb_func_start stack_struct
stack_struct:
    push {r4, r5, lr}
    sub sp, #0xc
    adds r4, r0, #0
    adds r5, r1, #0
    str r4, [sp, #0]
    adds r0, r5, #0
    bl ask
    str r0, [sp, #4]
    adds r4, r4, r5
    str r4, [sp, #8]
    mov r0, sp
    bl show
    add sp, #0xc
    pop {r4, r5}
    pop {r0}
    bx r0

.text
thumb_func_start struct_copy
struct_copy:
    push {r4, lr}
    ldr r3, .L128_20
    movs r2, #3
    ands r1, r2
    lsls r2, r1, #1
    adds r2, r2, r1
    lsls r2, r2, #4
    adds r2, r2, r3
    adds r2, #0x1c
    adds r0, #0x1c
    ldmia r0!, {r1, r3, r4}
    stmia r2!, {r1, r3, r4}
    pop {r4}
    pop {r0}
    bx r0
    .short 0x0000
.L128_20:
    .word gThings

.text
thumb_func_start struct_argument
struct_argument:
    push {lr}
    adds r2, r0, #0
    ldr r0, [r2, #0x1c]
    ldr r1, [r2, #0x20]
    ldr r2, [r2, #0x24]
    bl show_value
    ldr r1, .L129_18
    movs r0, #1
    str r0, [r1, #0]
    pop {r0}
    bx r0
.L129_18:
    .word gCount

.text
thumb_func_start bit_fields
bit_fields:
    push {r4, lr}
    adds r4, r0, #0
    movs r0, #0x7f
    ands r1, r0
    lsls r1, r1, #3
    ldrh r2, [r4, #0xc]
    ldr r0, .L130_40
    ands r0, r2
    orrs r0, r1
    strh r0, [r4, #0xc]
    ldrb r1, [r4, #0xc]
    movs r0, #8
    negs r0, r0
    ands r0, r1
    movs r1, #5
    orrs r0, r1
    strb r0, [r4, #0xc]
    movs r0, #0
    bl ask
    adds r1, r0, #0
    ldr r0, [r4, #0xc]
    lsrs r0, r0, #0xa
    adds r0, r0, r1
    ldrh r1, [r4, #0xc]
    lsls r1, r1, #0x16
    lsrs r1, r1, #0x19
    adds r0, r0, r1
    pop {r4}
    pop {r1}
    bx r1
    .short 0x0000
.L130_40:
    .word 0xfffffc07

.text
thumb_func_start countdown
countdown:
    push {r4, lr}
    adds r4, r0, #0
    ldrh r0, [r4, #0xa]
    subs r0, #1
    strh r0, [r4, #0xa]
    lsls r0, r0, #0x10
    cmp r0, #0
    bne .L131_22
    ldrb r0, [r4, #8]
    adds r1, r0, #1
    strb r1, [r4, #8]
    lsls r0, r0, #0x18
    lsrs r0, r0, #0x18
    movs r1, #9
    ldrsb r1, [r4, r1]
    bl tell
.L131_22:
    ldrh r0, [r4, #6]
    lsls r0, r0, #0x10
    asrs r0, r0, #0x11
    ldrh r1, [r4, #4]
    adds r0, r0, r1
    strh r0, [r4, #4]
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start aliasing
aliasing:
    ldr r3, [r0, #0]
    movs r2, #7
    str r2, [r1, #0]
    str r3, [r0, #0x1c]
    str r3, [r0, #0x20]
    bx lr

.text
thumb_func_start swapping
swapping:
    push {r4, r5, r6, lr}
    adds r6, r0, #0
    adds r5, r1, #0
    movs r4, #7
    ands r4, r2
    cmp r4, #0
    beq .L133_20
.L133_e:
    adds r0, r5, #0
    bl ask
    adds r0, r6, r0
    adds r6, r5, #0
    adds r5, r0, #0
    subs r4, #1
    cmp r4, #0
    bne .L133_e
.L133_20:
    adds r0, r6, #0
    pop {r4, r5, r6}
    pop {r1}
    bx r1

.text
thumb_func_start spills
spills:
    push {r4, r5, r6, r7, lr}
    mov r7, r10
    mov r6, r9
    mov r5, r8
    push {r5, r6, r7}
    sub sp, #0x10
    str r0, [sp, #0]
    adds r7, r1, #0
    str r2, [sp, #4]
    str r3, [sp, #8]
    bl ask
    mov r10, r0
    adds r0, r7, #0
    bl ask
    mov r9, r0
    ldr r0, [sp, #4]
    bl ask
    adds r6, r0, #0
    ldr r0, [sp, #8]
    bl ask
    adds r4, r0, #0
    mov r0, r10
    bl ask
    str r0, [sp, #0xc]
    mov r0, r9
    bl ask
    mov r8, r0
    adds r0, r6, #0
    bl ask
    adds r5, r0, #0
    adds r0, r4, #0
    bl ask
    ldr r2, [sp, #0]
    adds r1, r2, #0
    muls r1, r7
    adds r0, r0, r1
    ldr r3, [sp, #4]
    ldr r2, [sp, #8]
    adds r1, r3, #0
    muls r1, r2
    adds r0, r0, r1
    mov r3, r9
    mov r1, r10
    muls r1, r3
    adds r0, r0, r1
    adds r1, r6, #0
    muls r1, r4
    adds r0, r0, r1
    ldr r2, [sp, #0xc]
    mov r1, r8
    muls r1, r2
    adds r0, r0, r1
    adds r0, r0, r5
    add sp, #0x10
    pop {r3, r4, r5}
    mov r8, r3
    mov r9, r4
    mov r10, r5
    pop {r4, r5, r6, r7}
    pop {r1}
    bx r1

.text
thumb_func_start tangle
tangle:
    push {r4, r5, lr}
    adds r4, r0, #0
    adds r5, r1, #0
    movs r0, #1
    ands r0, r4
    cmp r0, #0
    bne .L135_16
.L135_e:
    adds r0, r5, #0
    bl ask
    adds r5, r5, r0
.L135_16:
    adds r0, r4, #0
    adds r1, r5, #0
    bl tell
    movs r0, #0xf
    ands r0, r4
    subs r4, r0, #3
    cmp r4, #0
    bgt .L135_e
    adds r0, r5, #0
    pop {r4, r5}
    pop {r1}
    bx r1

.text
thumb_func_start recursion
recursion:
.L136_0:
    push {r4, lr}
    adds r4, r0, #0
    movs r0, #7
    ands r0, r4
    cmp r0, #0
    beq .L136_1a
    subs r0, #1
    bl recursion
    bl ask
    adds r0, r0, r4
    b .L136_1c
.L136_1a:
    movs r0, #1
.L136_1c:
    pop {r4}
    pop {r1}
    bx r1

.text
thumb_func_start wide
wide:
    push {r4, r5, lr}
    adds r3, r0, #0
    asrs r4, r3, #0x1f
    lsrs r5, r3, #0x18
    lsls r0, r4, #8
    adds r4, r5, #0
    orrs r4, r0
    lsls r3, r3, #8
    asrs r2, r1, #0x1f
    adds r3, r3, r1
    adcs r4, r2
    adds r1, r4, #0
    adds r0, r3, #0
    pop {r4, r5}
    pop {r2}
    bx r2

.text
thumb_func_start unnamed_arguments
unnamed_arguments:
    push {r0, r1, r2, r3}
    push {r4, lr}
    ldr r4, [sp, #8]
    add r0, sp, #0xc
    bl visit_list
    adds r0, r4, #0
    movs r1, #0
    bl tell
    pop {r4}
    pop {r3}
    add sp, #0x10
    bx r3

.text
thumb_func_start inferred_callee
inferred_callee:
    push {lr}
    adds r1, r0, #0
    ldrb r0, [r1, #8]
    bl unlisted
    pop {r0}
    bx r0

.text
thumb_func_start wide_result
wide_result:
    push {r4, lr}
    adds r4, r0, #0
    bl unknown_time
    str r0, [r4, #4]
    str r1, [r4, #8]
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start wide_parameter
wide_parameter:
    push {r4, lr}
    adds r4, r2, #0
    ldr r2, [r4, #4]
    ldr r3, [r4, #8]
    bl __muldi3
    str r0, [r4, #4]
    str r1, [r4, #8]
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start assigned_parameter
assigned_parameter:
    push {lr}
    lsls r0, r0, #0x18
    lsrs r0, r0, #0x18
    cmp r0, #9
    bls .L142_14
    movs r0, #0
    bl ask
    lsls r0, r0, #0x18
    lsrs r0, r0, #0x18
.L142_14:
    adds r1, r0, #1
    bl tell
    pop {r0}
    bx r0

.text
thumb_func_start parameter_in_memory
parameter_in_memory:
    push {r4, lr}
    sub sp, #4
    adds r4, r0, #0
    str r1, [sp, #0]
    mov r0, sp
    bl fill
    ldr r1, [sp, #0]
    adds r0, r4, #0
    bl tell
    add sp, #4
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start stepped
stepped:
    push {r4, lr}
    adds r4, r0, #0
    movs r0, #1
    bl ask
    stmia r4!, {r0}
    movs r0, #2
    bl ask
    stmia r4!, {r0}
    movs r0, #3
    bl ask
    stmia r4!, {r0}
    movs r0, #4
    bl ask
    str r0, [r4, #0]
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start signed_steps
signed_steps:
    push {r4, r5, lr}
    adds r4, r0, #0
    movs r5, #0
.L145_6:
    adds r0, r4, #0
    bl visit
    adds r4, #0x30
    lsls r0, r5, #0x10
    movs r1, #0x80
    lsls r1, r1, #9
    adds r0, r0, r1
    lsrs r5, r0, #0x10
    asrs r0, r0, #0x10
    cmp r0, #2
    ble .L145_6
    pop {r4, r5}
    pop {r0}
    bx r0

.text
thumb_func_start narrow_copy
narrow_copy:
    push {lr}
    ldr r0, [r0, #0]
    adds r0, r0, r1
    lsls r0, r0, #0x10
    lsrs r1, r0, #0x10
    asrs r0, r0, #0x10
    cmp r0, #9
    ble .L146_1a
    movs r0, #2
    bl ask
    lsls r0, r0, #0x10
    lsrs r1, r0, #0x10
.L146_1a:
    lsls r0, r1, #0x10
    asrs r0, r0, #0x10
    movs r1, #1
    bl tell
    pop {r0}
    bx r0

.text
thumb_func_start narrow_result
narrow_result:
    push {r4, lr}
    adds r4, r0, #0
    movs r0, #1
    bl ask
    lsls r0, r0, #0x10
    lsrs r1, r0, #0x10
    cmp r0, #0
    bge .L147_14
    movs r1, #0
.L147_14:
    strh r1, [r4, #0xa]
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start known_zero
known_zero:
    push {lr}
    ldrb r1, [r0, #8]
    cmp r1, #0
    bne .L148_c
    str r1, [r0, #0]
    strh r1, [r0, #0xa]
.L148_c:
    pop {r0}
    bx r0

.text
thumb_func_start shared_zero
shared_zero:
    push {lr}
    movs r1, #0
    str r1, [r0, #0]
    ldrb r0, [r0, #8]
    cmp r0, #0
    beq .L149_14
    movs r0, #1
    bl ask
    adds r1, r0, #0
.L149_14:
    adds r0, r1, #0
    pop {r1}
    bx r1

.text
thumb_func_start updated_constant
updated_constant:
    push {lr}
    adds r2, r0, #0
    movs r3, #0x80
    lsls r3, r3, #5
    str r3, [r2, #0]
    cmp r1, #0
    bne .L150_16
    movs r0, #0x80
    lsls r0, r0, #3
    orrs r0, r3
    str r0, [r2, #0]
.L150_16:
    adds r0, r2, #0
    bl visit
    pop {r0}
    bx r0

.text
thumb_func_start two_flags
two_flags:
    ldr r1, [r0, #0]
    movs r2, #0x80
    lsls r2, r2, #1
    orrs r1, r2
    movs r2, #0x21
    negs r2, r2
    ands r1, r2
    str r1, [r0, #0]
    bx lr

.text
thumb_func_start else_arm
else_arm:
    push {lr}
    adds r1, r0, #0
    movs r2, #0
    ldr r0, [r1, #0]
    cmp r0, #0x59
    bgt .L152_14
    adds r0, #4
    str r0, [r1, #0]
    cmp r0, #0x59
    ble .L152_16
.L152_14:
    movs r2, #1
.L152_16:
    adds r0, r2, #0
    bl ask
    pop {r1}
    bx r1

.text
thumb_func_start grid
grid:
    push {r4, r5, r6, r7, lr}
    mov r7, r9
    mov r6, r8
    push {r6, r7}
    adds r6, r0, #0
    mov r9, r1
    movs r7, #0
    b .L153_3c
.L153_10:
    movs r5, #0
    ldr r0, [r6, #0x1c]
    adds r0, #1
    adds r1, r7, #1
    mov r8, r1
    cmp r5, r0
    bge .L153_3a
    mov r4, r9
.L153_20:
    ldr r0, [r4, #0]
    cmp r0, #0
    beq .L153_2e
    adds r0, r7, #0
    bl ask
    str r0, [r4, #0]
.L153_2e:
    adds r4, #4
    adds r5, #1
    ldr r0, [r6, #0x1c]
    adds r0, #1
    cmp r5, r0
    blt .L153_20
.L153_3a:
    mov r7, r8
.L153_3c:
    ldr r0, [r6, #0x20]
    adds r0, #1
    cmp r7, r0
    blt .L153_10
    pop {r3, r4}
    mov r8, r3
    mov r9, r4
    pop {r4, r5, r6, r7}
    pop {r0}
    bx r0

.text
thumb_func_start kept_in_register
kept_in_register:
    push {lr}
    adds r2, r0, #0
    ldr r0, [r2, #0]
    cmp r0, r1
    bge .L154_c
    str r1, [r2, #0]
.L154_c:
    ldr r0, [r2, #0]
    adds r0, #1
    pop {r1}
    bx r1

.text
thumb_func_start tested_last
tested_last:
    push {r4, lr}
    adds r4, r0, #0
    b .L155_8
.L155_6:
    ldr r4, [r4, #0x28]
.L155_8:
    ldr r0, [r4, #0]
    bl ask
    cmp r0, #0
    beq .L155_18
    ldrb r0, [r4, #8]
    cmp r0, #0
    bne .L155_6
.L155_18:
    ldr r0, [r4, #0]
    pop {r4}
    pop {r1}
    bx r1

.text
thumb_func_start from_first_member
from_first_member:
    push {r4, r5, r6, lr}
    adds r6, r0, #0
    adds r4, r1, #0
    adds r5, r6, #0
.L156_8:
    adds r0, r4, #0
    bl ask
    stmia r5!, {r0}
    subs r4, #1
    cmp r4, #0
    bne .L156_8
    adds r0, r6, #0
    bl show
    pop {r4, r5, r6}
    pop {r0}
    bx r0

.text
thumb_func_start shared_exit
shared_exit:
    push {r4, r5, lr}
    adds r4, r0, #0
    adds r5, r1, #0
    cmp r4, #0
    beq .L157_1c
    bl ask
    cmp r0, #0
    bne .L157_2e
    adds r0, r4, #0
    movs r1, #1
    bl tell
    b .L157_3a
.L157_1c:
    adds r0, r5, #0
    movs r1, #2
    bl tell
    adds r0, r5, #0
    bl ask
    cmp r0, #0
    beq .L157_3a
.L157_2e:
    movs r0, #0
    movs r1, #0
    bl tell
    movs r0, #0
    b .L157_44
.L157_3a:
    adds r0, r4, #0
    adds r1, r5, #0
    bl tell
    movs r0, #1
.L157_44:
    pop {r4, r5}
    pop {r1}
    bx r1

.text
thumb_func_start recast_parameter
recast_parameter:
    push {r4, lr}
    adds r4, r0, #0
    movs r0, #1
    strh r0, [r4, #0xa]
    ldrb r0, [r4, #8]
    bl ask
    str r0, [r4, #0x24]
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start fixed_base
fixed_base:
    push {r4, lr}
    ldr r0, .L159_20
    ldrh r0, [r0, #0]
    movs r4, #0xc0
    lsls r4, r4, #0x12
    adds r4, r0, r4
    ldr r1, .L159_24
    adds r0, r0, r1
    bl show
    adds r0, r4, #0
    bl visit
    pop {r4}
    pop {r0}
    bx r0
.L159_20:
    .word gOffset
.L159_24:
    .word 0x03000028

.text
thumb_func_start next_value
next_value:
    push {r4, r5, lr}
    adds r5, r0, #0
    adds r4, r1, #0
    ldr r1, [r4, #0]
    adds r0, r1, #0
    bl __mulsf3
    str r0, [r5, #0x2c]
    ldr r1, [r4, #4]
    ldr r5, .L160_2c
    adds r0, r1, #0
    bl __mulsf3
    str r0, [r5, #0]
    ldr r1, [r4, #8]
    adds r0, r1, #0
    bl __mulsf3
    pop {r4, r5}
    pop {r1}
    bx r1
    .short 0x0000
.L160_2c:
    .word gScale

.text
thumb_func_start copied_local
copied_local:
    push {r4, lr}
    sub sp, #0xc
    mov r1, sp
    adds r0, #0x1c
    ldmia r0!, {r2, r3, r4}
    stmia r1!, {r2, r3, r4}
    movs r0, #1
    bl ask
    adds r4, r0, #0
    mov r0, sp
    bl visit_list
    ldr r1, [sp, #8]
    adds r0, r4, #0
    bl tell
    add sp, #0xc
    pop {r4}
    pop {r0}
    bx r0

.text
thumb_func_start shared_object
shared_object:
    adds r1, r0, #0
    adds r1, #0xd6
    ldrh r1, [r1, #0]
    adds r0, #0xd0
    strb r1, [r0, #0]
    bx lr

.text
thumb_func_start stepped_hardware
stepped_hardware:
    push {r4, r5, lr}
    ldr r2, .L163_2c
    ldr r5, .L163_30
    ldr r4, .L163_34
    movs r3, #2
.L163_a:
    ldrh r1, [r2, #0]
    adds r0, r5, #0
    ands r0, r1
    strh r0, [r2, #0]
    ldrh r1, [r2, #0]
    adds r0, r4, #0
    ands r0, r1
    strh r0, [r2, #0]
    ldrh r0, [r2, #0]
    adds r2, #0xc
    subs r3, #1
    cmp r3, #0
    bge .L163_a
    pop {r4, r5}
    pop {r0}
    bx r0
    .short 0x0000
.L163_2c:
    .word 0x040000ba
.L163_30:
    .word 0x0000c5ff
.L163_34:
    .word 0x00007fff
