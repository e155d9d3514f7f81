extern f32 gInputs[16], gOutputs[16];

void counted_from_zero(Big *big) { s32 i; for (i = 0; i < 16; i++) { big->filler[i] = i; } }

void counted_from_two(u8 *bytes) { s32 i; for (i = 2; i < 21; i++) { bytes[i] = i; } }

void cleared_through_global(void) { s32 i; for (i = 0; i < 14; i++) { gThings[0].next->history[i] = 0; } }

s32 unrolled_sum(s32 *words) { s32 i, sum = 0; for (i = 0; i < 16; i++) { sum += words[i]; } return sum; }

s32 unrolled_tally(u16 wanted) { s32 i, n = 0; for (i = 0; i < 15; i++) { if (gTable[i] == wanted) { n++; } } return n; }

s32 unrolled_search(u16 wanted) { s32 i; for (i = 0; i < 14; i++) { if (gTable[i] == wanted) { return i; } } return -1; }

void two_copies(Thing *things, s32 n, s32 a) {
    s32 i;
    for (i = 0; i < n; i++) {
        things[i].id = a; things[i].at.x = a; things[i].at.y = a; things[i].kind = a; things[i].charge = a;
        things[i].timer = a; things[i].speed.x = a; things[i].speed.y = a; things[i].speed.z = a;
    }
}

void software_pipelined(f32 x) {
    s32 i;
    for (i = 0; i < 16; i++) {
        gOutputs[i] = gInputs[i] * x;
    }
}
