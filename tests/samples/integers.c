s32 arithmetic(s32 a, s32 b, s32 c) { return (a * 10 + b) * 4 - (c ^ a) + (b & ~c) - (a | 0x1230); }

s32 shifts(s32 a, u32 b, s32 c) { return (a >> 3) + (b >> 5) + (a << (c & 7)) + (s16)b + (u8)(a >> 8); }

s32 divisions(s32 a, s32 b) { return a / 4 + b / 2 + a % 8 + a / 10 + (u32)b / 3 + a % ((b & 63) + 1); }

s32 comparisons(s32 a, s32 b) { return (a < b) + 2 * ((u32)a >= (u32)b) + 4 * (a == 3) + 8 * (b != 0); }

s16 narrow(u8 a, s16 b, s8 c) { a += 200; b -= a; return a > 100 ? b : b * c; }

s32 branches(s32 a, s32 b, s32 c) {
    if (a > 0 && (b < 3 || c == 7)) {
        tell(a, b);
    } else if (c & 4) {
        return ask(c);
    }
    return a - b;
}

void merged_tails(Thing *thing, s32 a) {
    if (a & 1) {
        thing->timer = 5;
        tell(1, thing->id);
    } else {
        thing->history[2] = 5;
        tell(2, thing->id);
    }
}

s32 counted_loop(s32 n) {
    s32 i, sum = 0;
    for (i = 0; i < (n & 15); i++) {
        sum += gTable[i] * ask(i);
    }
    return sum;
}

s32 loop_exits(Thing *thing, s32 wanted) {
    s32 i;
    for (i = 0; i < 6; i++) {
        if (thing->history[i] < 0) continue;
        if (ask(thing->history[i]) == wanted) return i;
        if (thing->history[i] > 20000) break;
        gCount++;
    }
    return -1;
}

void nested_loops(s32 a) {
    u8 i;
    s16 j;
    for (i = 0; i < 4; i++) {
        for (j = a & 3; j >= 0; j--) {
            gThings[i].history[j] += ask(j);
        }
    }
}

s32 linked_list(Thing *thing) {
    s32 sum = 0;
    while (thing != 0) {
        sum += thing->charge;
        thing = thing->next;
    }
    return sum;
}

s32 dense_switch(s32 a, s32 b) {
    switch (a) {
    case 1: tell(b, 1); break;
    case 2: b += ask(4);
    case 3: b *= 3; break;
    case 4: return ask(b);
    case 5: gCount = b; break;
    case 7: tell(7, 7); return 9;
    default: b = -b;
    }
    return b + 1;
}

void sparse_switch(s32 a) {
    switch (a) {
    case 0: tell(0, 5); break;
    case 7: gCount += 2; break;
    case 100: case 101: ask(a); break;
    case -1: gTable[3] = 9; break;
    }
}

s32 stack_arguments(s32 a, s32 b, s32 c, s32 d, s32 e, s16 f) { return ask_many(f, e, d, c, b, a + 1) + e; }

s32 stack_buffer(s32 a) {
    u8 buffer[8];
    fill(buffer);
    return buffer[a & 7] + buffer[2];
}

void stack_struct(s32 a, s32 b) {
    Vector vector;
    vector.x = a;
    vector.y = ask(b);
    vector.z = a + b;
    show(&vector);
}

void struct_copy(Thing *thing, s32 a) { gThings[a & 3].speed = thing->speed; }

void struct_argument(Thing *thing) { show_value(thing->speed); gCount = 1; }

s32 bit_fields(Thing *thing, s32 a) {
    thing->middle = a;
    thing->low = 5;
    return thing->high + ask(0) + thing->middle;
}

void countdown(Thing *thing) {
    if (--thing->timer == 0) tell(thing->kind++, thing->charge);
    thing->at.x += thing->at.y >> 1;
}

void aliasing(Thing *first, Thing *second) {
    s32 old = first->id;
    second->id = 7;
    first->speed.x = old;
    first->speed.y = first->id;
}

s32 swapping(s32 a, s32 b, s32 n) {
    for (n &= 7; n != 0; n--) {
        s32 next = a + ask(b);
        a = b;
        b = next;
    }
    return a;
}

s32 spills(s32 a, s32 b, s32 c, s32 d) {
    s32 e = ask(a), f = ask(b), g = ask(c), h = ask(d), i = ask(e), j = ask(f), k = ask(g);
    return ask(h) + a * b + c * d + e * f + g * h + i * j + k;
}

s32 tangle(s32 a, s32 b) {
    if (a & 1) goto middle;
again:
    b += ask(b);
middle:
    tell(a, b);
    a = (a & 15) - 3;
    if (a > 0) goto again;
    return b;
}

s32 recursion(s32 n) { return (n & 7) == 0 ? 1 : ask(recursion((n & 7) - 1)) + n; }

long long wide(s32 a, s32 b) { return ((long long)a << 8) + b; }
