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

void narrow_variable(s32 a) { u8 job = ask_byte(a); gJobs[job].state = a; gJobs[job].data[1] = 2; tell(job, job); }

void narrow_result_in_arms(s32 a) { u16 id; if (a) { gCount = 1; id = ask(1); } else { id = ask(gCount); } tell(id, 0); tell(id, 1); }

void value_before_pointer(Big *big) { s32 id = big->words[0]; Thing *thing = &big->thing; thing->id = id; thing->kind = 1; thing->timer = 2; visit(thing); }

void chosen_element(s32 a) { Thing *thing = a ? &gThings[gOffset] : &gThings[gThings[1].kind]; visit(thing); thing->kind = 0; }

void chosen_value(Thing *thing) { thing->timer = thing->kind == 3 ? 0x3DC : 0x365; thing->charge = 1; }

void absolute_test(Thing *thing) { if ((thing->at.x < 0 ? -thing->at.x : thing->at.x) > 0x800) { visit(thing); } }

void narrowed_shift(Thing *thing) { s16 x = thing->speed.x >> 8; s16 y = thing->speed.y >> 8; visit(thing); tell(x, y); }

void signed_numbers(Thing *thing) { s16 limit = -0x300; if (thing->kind) { limit = -0x180; } visit(thing); if (thing->at.y < limit) { thing->at.y = limit; } }

void narrow_sum(Thing *thing) { thing->at.x += gTable[2]; thing->at.y += gTable[3]; }

void old_value_tested(Thing *thing) { if (thing->kind-- == 0) { visit(thing); } if (thing->timer++ > 90) { tell(1, 2); } }

void search_loop(Thing *thing) { s16 i; for (i = 0; i < 8; i++) { if (thing->kind >> i & 1) { thing->charge = i; break; } } visit(thing); }

void search_from_two(Thing *thing) { s16 i; for (i = 2; i <= 6; i++) { if (thing->kind >> i & 1) { break; } } gCount = i; }

s32 overlap(Thing *a, Thing *b) { s32 left = a->speed.x, right = b->speed.x; if ((left <= right && left + a->id >= right) || (left >= right && right + b->id >= left)) { return ask(1); } return 0; }

void pointer_in_loop(Big *big) { u8 i; for (i = 0; i < 2; i++) { Thing *thing = &big->thing; thing->timer = i; thing->kind = big->left; visit(thing); } }

void first_member(void) { Crew *crew = (Crew *)(0x03000000 + gOffset); Thing *thing; crew->count = 1; thing = &crew->first; if (gCount) { thing->id = 2; } else { thing->id = gTable[1]; } thing->kind = 3; thing->timer = 4; }

void through_global_pointer(void) { u8 i; for (i = 0; i < 4; i++) { gCrew->slots[i] = 0xFFFF; } gCrew->first.timer = 0; gCrew->count++; }

void job_data(u8 job) { s16 *data = gJobs[job].data; data[1]++; data[2]++; if (data[1] == 70) { tell(data[2], job); } }

void fields_that_fit(Big *big, Crew *crew) { big->flags.visible ^= 1; gCrew->tile.priority = gCrew[1].tile.priority; ask(crew->tile.tile * 32); }

void several_masks(Thing *thing) { thing->id &= ~0x21; thing->id &= ~0x10000000; thing->id |= 0x100; }

void mask_as_truth(Thing *thing) { thing->charge = thing->kind & 0xF0 ? 1 : 0; }

void case_with_default(Thing *thing) { switch (thing->kind) { case 0: default: ask(1); break; case 1: tell(1, 2); break; case 2: gCount = 0; break; } }

void chain_of_tests(Thing *thing) { if (thing->kind == 8 || thing->kind == 24 || thing->kind == 44 || (thing->kind == 53 && thing->id)) { visit(thing); } }

void one_counter(void) { u8 i; for (i = 0; i < 2; i++) { ask(i); } for (i = 0; i < 4; i++) { tell(i, 0); } }

void early_return(Thing *thing) { if (thing->id) { ask(1); if (thing->kind == 0) { visit(thing); return; } } tell(1, 2); gCount = 0; }

void narrow_on_stack(s32 a) { u16 colour; if (a) { colour = 0x7E04; } else { colour = 0x547F; } pass((Thing *)&colour, 1, 2, 3); }

void chosen_global(s32 a) { u8 kind; if (a) { kind = gThings[1].kind; } else { kind = gThings[2].kind; } ask(1); tell(kind, kind); }

void half_of_narrow(void) { s16 half = (s16)ask(1) / 2; tell(ask(2) % half, 0); }

void narrow_old_value(u8 job) { u16 count = gJobs[job].data[10]++; if (count & 3) { return; } ask(job); }

s32 shared_step(Thing *thing) { switch (thing->kind) { case 0: ask(1); return 0; case 1: ask(2); break; case 2: if (ask(3)) { return 0; } gCount = 1; break; case 3: tell(1, 2); break; } thing->kind++; return 0; }

void steps_in_head(Thing *thing, s32 x) { u8 i; for (i = 0; i < 7; i++, thing++, x += 0x80) { thing->id = x; thing->kind = i; } }

u16 narrow_flags(Thing *thing) { u16 keys = thing->timer; if (thing->id) { keys &= 0xFFCF; if (thing->at.x > 0x200) { keys |= 0x10; } if (thing->at.y < 0) { keys |= 0x20; } } ask(0); return keys; }

void word_of_element(void) { s16 i; for (i = 0; i < 2; i++) { Thing *thing = &gThings[i]; if (thing->speed.x > 0x126) { return; } } ask(1); }

s32 swapped_endings(Thing *thing) { u8 done = 0; if (ask(1)) { done++; } if (ask(2)) { done++; } if (done == 2) { thing->id = 0; return 1; } return 0; }

void update_in_test(Thing *thing) { if (thing->kind >= thing->id || --thing->timer == 0) { visit(thing); if (ask(1)) { tell(1, 2); } gCount = 0; } ask(2); }

u8 *moved_along(Thing *thing, u8 *tiles) { visit(thing); fill(tiles); tiles += thing->id * 32; fill(tiles); tiles += thing->kind * 32; fill(tiles); return tiles; }

void empty_cases(Thing *thing) { switch (thing->timer) { case 0: break; case 100: ask(1); break; case 110: ask(2); gCount = 1; break; case 120: tell(1, 2); break; case 130: gCount = 2; break; case 200: break; case 210: visit(thing); break; case 220: thing->id = 0; break; } }

void address_among_tests(Big *big) { switch (big->left) { case 0: break; case 100: ask(1); break; case 110: if (--big->thing.timer == 0) { ask(2); } break; case 120: big->thing.id += 0x100; break; case 130: tell(1, 2); break; case 200: big->thing.id -= 0x100; break; case 210: ask(3); gCount = 0; break; } gCount = big->thing.id; }

void statements_between(Thing *thing) { s32 x, y; x = thing->speed.x >> 8; y = thing->speed.y >> 8; x += thing->timer << 8; y += thing->kind << 8; tell(x << 8, y << 8); tell(x, y); }

void empty_last_case(Thing *thing) { switch (thing->timer) { case 0: ask(1); break; case 10: gCount = 1; break; case 100: tell(1, 2); break; case 200: visit(thing); break; case 300: break; } ask(2); }

void cleared_bytes(void) { s32 i; ask(1); for (i = 0; i < 5; i++) { gBytes[i] = 0; } ask(2); }

void cleared_halves(Thing *thing) { s32 i; for (i = 0; i < 6; i++) { thing->history[i] = 0; } ask(2); }

void cleared_words(void) { s32 i; for (i = 0; i < 9; i++) { gWords[i] = -1; } }

void copied_things(Thing *from) { s32 i; for (i = 0; i < 3; i++) { gThings[i] = from[i]; } }

void narrow_reload(Job *job) { job->data[2] += job->data[1]; if (job->data[2] & 15) { job->data[1] <<= 1; } }

void narrow_reloads(Thing *thing) { thing->at.x += thing->history[0]; thing->at.y += thing->history[1]; thing->history[0] = 0; thing->history[2] = thing->at.x + thing->charge; thing->history[3] = thing->at.y + thing->kind; }

void old_byte(Thing *thing) { u32 old = thing->kind--; if (old != 0) { ask(1); } else { ask(2); } }

void stepped_after_counter(Thing *thing) { s16 i; for (i = 0; i < 13; i++, thing++) { visit(thing); } }

void volatile_flag(void) { volatile u8 done = 0; while (1) { tell(1, 2); if (done) { break; } done = ask(1); } }

void chosen_field(Big *big, s32 a) { big->flags.mode = a == gCount ? 1 : 3; }

void stopped_channel(void) { volatile u16 *port = (volatile u16 *)0x40000B0; port[5] &= 0xC5FF; port[5] &= 0x7FFF; port[5]; now(); { volatile u32 *words = (volatile u32 *)0x40000B0; words[0] = (u32)gTable; words[1] = 0x4000040; words[2] = 0xA6400001; words[2]; } }

void narrow_truth(Thing *thing) { thing->kind = thing->timer != 0; }

void known_clear_field(Big *big) { if (!big->flags.visible) { big->left = 0; ask(1); } }

s32 returns_in_arms(Thing *thing) { if (gOffset & 0x40) { if (ask(0)) { tell(0, thing->charge - 6); return 25; } else return 24; } else if (gOffset & 0x80) { if (ask(1)) { tell(0, thing->charge + 6); return 25; } else return 24; } else if (gOffset & 0x20) { if (ask(2)) { tell(0, thing->charge - 1); return 25; } else return 10; } else if (gOffset & 1) { if (ask(3)) { gCount = 0; return 26; } else return 24; } return 0; }

s32 same_tests(void) { u8 old = gBytes[1]; if (gOffset & 2) { return -1; } if ((gOffset & 0xF0) == 0x40) { if (old != ask_byte(-1)) ask(5); return -2; } if ((gOffset & 0xF0) == 0x80) { if (old != ask_byte(1)) ask(5); return -2; } return -2; }

u8 *returned_variable(s32 a) { u8 *found; found = (u8 *)ask(a); found = (u8 *)ask_many(gCount, (s32)found, 1, 2, 3, 4); return found; }

u32 shared_shift(u8 a, u8 b) { u32 mask = 0; u32 shift; if (a) { shift = gBytes[0] + 16; mask |= 1 << shift; } if (b) { shift = gBytes[1] + 16; mask |= 1 << shift; } return mask; }

void guarded_decrement(Thing *thing) { if (thing->charge > 0 && --thing->charge == 0) { ask(0x255); thing->next->timer = 0; } ask(1); }

void table_2d(Thing *thing, s32 a) { static const u16 rows[2][8] = { { 1, 2, 3 }, { 4, 5, 6 } }; thing->at.x = rows[a != 0][thing->kind - 10]; }

void sheet_on_stack(u16 tag) { Sheet sheet; sheet.data = gTable; sheet.size = 0x200; sheet.tag = tag; load_sheet(&sheet); }

void sheets_on_stack(void) { Sheet sheet; s32 i; sheet.data = gTable; sheet.size = 0x200; for (i = 0; i < 3; i++) { sheet.tag = i + 7; load_sheet(&sheet); ask(sheet.tag); } }

void update_twice(Job *job, Thing *thing) { job->data[3] += job->data[1]; job->data[4] += job->data[2]; thing->at.x += job->data[3] >> 8; thing->at.y += job->data[4] >> 8; job->data[3] &= 0xFF; job->data[4] &= 0xFF; }

void call_in_store(s32 i) { gCrew->slots[i] = 100 - (ask_byte(1) & 15); gCrew->count = ask(2); }

void shared_arm(Thing *thing) { switch (thing->kind) { case 0: if (++thing->at.x > 1) { thing->at.x = 0; if (++thing->at.y == 12) thing->kind++; } break; case 1: if (++thing->at.x == 8) { thing->at.x = 0; thing->kind++; } break; case 2: thing->id -= 4; if (++thing->at.x == 6) { thing->at.x = 0; thing->kind++; } break; case 3: visit(thing); break; } }

void inner_loop(u8 count) { u8 pick; do { while ((pick = ask(0) & 3) >= count) {} tell(pick, 1); } while (gBytes[pick] == gCount); ask(pick); }

void narrow_locals(Thing *thing) { u8 first = 0x46; u8 name[12]; u16 second; u8 third; fill(&first); fill(name); second = 4; fill((u8 *)&second); third = ask_byte(1); fill(&third); }

void from_a_member(Thing *thing) { u8 i; for (i = thing->kind; i < thing->kind + 3; i++) { ask(i); } }

void step_after_loop(Job *job) { u16 i; switch (job->state) { case 0: if (ask(0)) { for (i = 0; i < job->data[12]; i++) { visit(&gThings[job->data[i]]); } job->state++; } break; case 1: if (ask(1)) { job->state++; } break; case 2: tell(1, 2); break; } }

void negative_factor(Thing *thing, s32 a) { thing->at.y = (-a * 5) >> 2; }

void pair_among_spills(Thing *thing, s32 a, s32 b, s32 c) { struct { s32 x, y; } pair; s32 i; s32 d = ask(0), e = ask(1), f = ask(2); for (i = 0; i < c; i++) { if (a) { pair.x = thing->id * b; pair.y = thing->kind * d; } else { pair.x = e; pair.y = f; } if (thing->timer) { pair.x = pair.x * b >> 8; pair.y = pair.y * d >> 8; } fill((u8 *)&pair); tell(pair.x + e, pair.y + f); } }

extern u16 gChannels[][32];

u32 rows_of_a_table(u32 colour) { return gChannels[0][colour & 0x1F] | gChannels[1][(colour & 0x3E0) >> 5] | gChannels[2][(colour & 0x7C00) >> 10]; }

void address_in_bytes(s32 a) { u8 *next = (u8 *)0x6014D80; if (a) { next += 0x20; } if (gCount) { next += 0x40; } fill(next); }

void threaded_flag(Thing *thing, s32 a) { u8 done = 0; if (a) { thing->id += 2; if (thing->id > 40) { done = 1; } } else { thing->id -= 2; if (thing->id < 0) { done = 1; } } if (done) { ask(3); thing->timer = 0; } }

s32 first_value(Thing *thing) { s32 found = 0; ask(2); thing->id = 0; found = ask(1); tell(found, 1); return found; }

void negation_among_tests(Thing *thing, Thing *other) { if (thing->kind == 2 || (thing->id < 0 ? -thing->id : thing->id) > 40) { ask(1); } else { tell(other->id, 2); } }

void stepped_address(s32 a) { u8 *vram = (u8 *)0x6000040; tell(a, 1); fill(vram); vram += 0x180; ask(2); fill(vram); vram += 0x1A0; if (a) { ask(3); } fill(vram); }

void range_said_twice(Thing *thing) { if (thing->kind == 3 || thing->at.x + thing->at.y > 160 || thing->at.x + thing->at.y < -16) { ask(1); } else { tell(1, 2); } }

void sum_of_halves(Job *job) { job->data[1] = job->data[2] + job->data[3]; }

void named_element(u8 id) { s16 *data = gJobs[id].data; if (*data == 0) { ask(1); *data = 2; } }

void subscripted_element(u8 id) { gJobs[id].state = 1; fill((u8 *)&gJobs[id]); gJobs[id].data[1] = 4; }

void only_counted(Thing *thing) { s32 i, j, k = 0; for (i = 0; i < 5; i++) { for (j = 0; j < 6; j++) { tell(thing->id, k); k++; } } }

void two_starts(void) { u16 i, last; for (i = 0, last = 0; i < 6; i++) { if (ask(i)) { tell(last, i); last++; } } }

u32 updated_in_arms(Job *job, Thing *thing) { u16 keys = job->data[job->state]; if (thing->kind & 4) { keys &= ~gOffset; job->state = 0; } else { keys &= 0xFFCF; if (thing->id > 0x200) { keys |= 0x10; } } return keys; }

void one_range_of_cases(void) { switch (gBytes[1]) { case 3: case 4: ask(1); break; default: break; } tell(1, 2); }

void narrow_in_turn(void) { u8 id = ask_byte(1); tell(id, 3); tell(id, 4); id = ask_byte(2); tell(id, 5); tell(id, 6); }

s32 tested_twice(Thing *thing) { s32 i; for (i = 0; i < 2; i++) { s32 away = ask(i) - thing->id; if (away >= 0) { if (away > 0x200 && away > 0x200) { continue; } } else if (thing->id - gCount > 0x200) { continue; } thing->timer = i; return 1; } return 0; }
