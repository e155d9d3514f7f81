void named_pointer(Big *big) { Thing *thing = &big->thing; thing->at.x = 1; thing->timer = big->left; visit(thing); thing->kind = 2; }

void folded_base(void) { Big *big = (Big *)(0x03000000 + gOffset); big->left = 3; visit(&big->thing); big->at.y++; }

s32 array_member(Big *big, s32 i) { return big->table[i] + big->words[i + 1] + gThings[i].timer; }

void merged_stores(Thing *thing) { if (thing->id & 1) { thing->timer |= 1; } else { thing->timer &= ~1; } tell(0, 0); }

void merged_calls(Thing *thing, s32 a) { if (a) { thing->kind = 1; tell(3, 4); } else { thing->id = 2; tell(5, 6); } gCount = 0; }

void narrow_countdown(Thing *thing) { if (--thing->kind == 0) { visit(thing); } }

s32 wide_temporary(Thing *thing) { s32 kind = thing->kind; if (kind > 4) { return 1; } return kind * 3; }

void signed_counter(s16 n) { s16 i; for (i = 0; i < n; i++) { tell(i, n); } }

void stack_array(Thing *thing) { u8 buffer[4]; fill(buffer); thing->kind = buffer[0]; }

void *memcpy(void *, const void *, unsigned long);
void large_copy(Page *page) { memcpy(page, &gPage, sizeof gPage); }

void copies(Thing *thing) { Vector v; memcpy(&v, &gThings[1].speed, sizeof v); show(&v); thing->speed = v; }

void bit_field(Big *big, s32 a) { big->flags.visible = 0; ask(big->flags.layer); big->flags.mode = a; }

static __inline__ s32 twice(s32 a) { return a * 2 + gCount; }
void inline_helper(Thing *thing) { thing->id = twice(thing->at.x); thing->speed.x = twice(thing->at.y); }

void read_again(Thing *thing) { Thing *next = thing->next; next->id = 0; thing->next->timer = 1; thing->id = 4; thing->id |= 0x100; }

void dma(void *from) { volatile u32 *channel = (volatile u32 *)0x040000D4; channel[0] = (u32)from; channel[1] = 0x06000000; channel[2] = 0x80000010; channel[2]; }

s32 nested_ifs(s32 a, s32 b) { if (a > 0) { if (b / 4 > a % 8) { return ask(b - a); } } return 0; }

void loop_forms(Thing *thing) { s32 i; for (i = 0; i < 6; i++) { thing->history[i] = 0; } while (ask(1)) { gCount--; } }

void soft_float(Thing *thing) { if (thing->mass > 1.5f) { thing->id = thing->mass * 0.25f; } }

void tree_switch(s32 a) { switch (a) { case 0: ask(1); break; case 3: tell(1, 2); break; case 9: gCount = 0; break; } }

void merged_bit_fields(Big *big) { big->flags.mode = 1; big->flags.layer = 4; }

s32 absolute_in_test(s32 a, s32 b) { if ((a - b >= 0 ? a - b : b - a) < 8) { ask(a); } return ask(b); }

void skipped_turn(Thing *thing) {
    u8 i;
    for (i = 0; i < 5; i++) { if (thing[i].kind == 0) { if (thing[i].timer == 0) { continue; } ask(1); } tell(i, 2); }
}

void array_in_memory(Thing *thing) { u8 kept[2]; kept[0] = thing->kind; kept[1] = thing->id; ask(1); tell(kept[0], kept[1]); }

s32 written_product(s32 a) { return ask(a * 12 + a); }

s32 hoisted_load(s32 n) { s32 i, total = 0; for (i = 0; i < n; i++) { if (gThings[i].id & gCount) { total++; } } return total; }

void filled(Thing *thing) { volatile u16 a, b; a = 0; fill((void *)&a); b = 0; fill((void *)&b); }

void negative_byte(Thing *thing) { s32 wide = -2; s16 half = wide; thing->kind = half; }
