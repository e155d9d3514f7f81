void narrow_parameters(Thing *thing, u8 kind, s16 x) { thing->kind = kind; tell(kind, x); thing->at.x = x; }

Thing *pointer_scaling(Thing *thing, s32 i) { thing[i].timer = 0; return thing + 2; }

s32 spilled(Thing *thing) { s32 total = thing->id + 1; if (ask(total)) { total = 3; } tell(total, 0); return total; }

f32 named_values(Vector *a, Thing *b) { f32 mass = b->mass; s32 x = a->x; a->y = x * x; return mass * mass; }

void stack_layout(s32 a) { s32 unused; Vector v; s32 more[2]; u8 buffer[12]; v.x = a; show(&v); fill(buffer); }

void passed_through(Thing *thing, s32 a, s32 b, s32 c) { thing->id = 0; pass(thing, a, b, c); }

void statement_order(Thing *thing, s32 a) { thing->timer = 5; thing->id = a + 1; thing->kind = 7; thing->at.x = a; }

s32 form_of_access(Big *big, s32 i) { return big->words[i] == gCount ? big->table[i] : 0; }

void small_copy(Thing *thing, Vector *v) { thing->speed = *v; }

void large_copy(Page *page) { *page = gPage; }

void by_value(Thing *thing) { show_value(thing->speed); }

long long wide_helpers(long long a, long long b) { return a * b / 3; }

void display_list(Big *big, u32 a) {
    { Command *c = big->commands++; c->w0 = 0xE7000000; c->w1 = 0; }
    { Command *c = big->commands++; c->w0 = 0xDE000000; c->w1 = a; }
}

void literals(Thing *thing, u32 a) { thing->mass = 1; gScale = ask_float(1.0f) + a; if (thing->mass < 0.1) { tell(1, 1); } }

s32 rounding(s32 a, s32 b, f32 c) { return a / 4 + b % 8 + a / b + (u32)c; }

s32 cached_field(Thing *thing) { if (thing->id == 0) { ask(1); } thing->id -= 5; if (thing->id < 0) { thing->id = 0; } return thing->id; }

s32 result_variable(Thing *thing) { s32 result = 0; if (thing != 0 && thing->kind == 2) { result = 1; } return result; }

void table_switch(s32 a) { switch (a) { case 1: ask(1); break; case 2: ask(5); break; case 3: tell(1, 2); break; case 4: gCount = 0; break; case 5: ask(9); case 6: gCount++; } }

void unrolled_count(s32 *words, s32 n) { s32 i; for (i = 0; i < n; i++) { words[i] = 7; } }

void indexed_table(Big *big) { s32 i; for (i = 0; i < 8; i++) { tell(big->words[i], 2); } }

void stepped_parameter(Thing *thing, s32 n) { s32 i; for (i = 0; i < n; i++) { tell(thing->id, i); thing++; } }

f32 doubled(Thing *thing) { return thing->mass * 2.0f - gScale; }

s32 joined_value(Thing *thing, s32 a) { return a > 3 && thing->kind == 2; }

void padded_frame(s32 a) { s32 pad[3]; Vector v; s32 pad2; Vector w; s32 pad3[2]; v.x = a; w.y = a; show(&v); show(&w); }

void peeled_iterations(void) { Thing *thing = gThings; s32 i; for (i = 0; i < 15; i++) { thing->kind = 1; thing++; } }

void unrolled_tests(Thing *thing, s32 n) { s32 i; for (i = 0; i < n; i++) { if (thing->timer & 0x100) { thing->kind = 2; } thing++; } }

s32 counted_down(u8 *a, u8 *b, u32 n) { while (n != 0) { if (*a != *b) { return 0; } a++; b++; n--; } return 1; }

void moving_bound(Thing *thing) { s32 i; for (i = 0; i < thing->id + 1; i++) { if (ask(i)) { tell(i, 2); } } }

void looped_commands(Big *big, u32 a) {
    do { Command *c = big->commands++; c->w0 = 0xDE000000; c->w1 = a; } while (0);
    do { Command *c = big->commands++; c->w0 = 0xE7000000; c->w1 = 0; } while (0);
    do { Command *c = big->commands++; c->w0 = 0xDE000000; c->w1 = a + 8; } while (0);
}

void copy_into_member(Holder *holder, Page *page) { holder->page = *page; }

void struct_parameter(Thing *thing, Place at) { thing->mass = at.x + at.y; gScale = at.z; }

void idle_mask(Thing *thing, Thing *other) { thing->kind = other->timer & 0xFF; thing->id = other->id + 1; }

Vector struct_result(Vector *a) { Vector v; v.x = a->y; v.y = a->x; return turned(&v); }

void wide_store(Holder *holder) { holder->time = now(); }

void masked_fields(Big *big, Thing *thing, Thing *other) {
    { Command *c = big->commands++; c->w0 = 0xFA000000; c->w1 = ((u32)thing->kind & 0xFF) << 24 | ((u32)other->kind & 0xFF) << 16 | 0xFF; }
    { Command *c = big->commands++; c->w0 = 0xE7000000; c->w1 = 0; }
}

u8 to_unsigned(f32 a, f32 b) { return a * b; }

void shared_extension(Thing *thing, s32 a) { s16 turn = thing->id < -a ? -a : thing->id > a ? a : thing->id; tell(turn, turn); }

void corrected_offset(Thing *thing) { thing->id = 7; show(&thing->speed); }

s32 spilled_constant(s32 a) { u8 rank = 2; s32 answer = ask(a); if (answer < 3) { rank = 0; } else if (answer > 30) { rank = 1; } return rank; }

s32 hoisted_arm(u16 item) { s32 index = item >= 0x2400 && item < 0x2500 ? item - 0x2400 : 0; gCount = index; return index * 4; }

void chosen_in_a_test(Thing *thing) { if (thing->kind != 0 && (thing->at.x >= 0 ? thing->at.x : -thing->at.x) < 600) { ask(1); } tell(1, 2); }

void formatted(Thing *thing, s32 a) { if (thing->kind == 2 && thing->id == a) { report("%x of %d\n", a, thing->id); } }

void narrow_spill(void) { u16 first = ask_half(1); ask(3); if (first == 0xFFFF) { tell(1, 2); } }

void read_by_callee(s16 life, s32 a) { struct { Vector at; Vector speed; s16 life; s32 kind; } shot; show(&shot.at); show(&shot.speed); shot.life = life; shot.kind = a + 1; spawn(&shot); }

void pointer_bound(Big *big) { s32 *word; for (word = big->words; word < big->words + 24; word++) { ask(*word); } }
