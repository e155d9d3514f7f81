thumb_func_start RecordScore
RecordScore:
    push {r4, lr}
    movs r4, r0
    bl RankOfScore
    cmp r0, #4
    bgt .LRecordScore_20
    lsls r1, r0, #2
    ldr r2, .LRecordScore_28
    adds r1, r2, r1
    subs r0, r0, #5
.LRecordScore_14:
    ldr r2, [r1, #0]
    stmia r1!, {r4}
    adds r0, r0, #1
    mov r12, r2
    mov r4, r12
    blo .LRecordScore_14
.LRecordScore_20:
    pop {r4}
    pop {r0}
    bx r0
    .short 0x46c0
.LRecordScore_28:
    .word gBestScores
