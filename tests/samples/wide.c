/* What the other samples leave out, so that every pass of the lifter has something to do. */

void visit_list(void *list);
void unnamed_arguments(s32 count, ...) { visit_list(FIRST_UNNAMED(count)); tell(count, 0); }

void unlisted(u8, Thing *);
void inferred_callee(Thing *thing) { unlisted(thing->kind, thing); }

long long unknown_time();
void wide_result(Holder *holder) { holder->time = unknown_time(); }

void wide_parameter(long long time, Holder *holder) { holder->time = time * holder->time; }

void assigned_parameter(u8 count) { if (count > 9) { count = ask(0); } tell(count, count + 1); }

void parameter_in_memory(s32 a, s32 b) { fill((u8 *)&b); tell(a, b); }

void stepped(s32 *words) { *words++ = ask(1); *words++ = ask(2); *words++ = ask(3); *words = ask(4); }

void signed_steps(Thing *thing) { s16 i; for (i = 0; i < 3; i++) { visit(thing); thing++; } }

void narrow_copy(Thing *thing, s32 a) { s16 x = thing->id + a; if (x > 9) { x = ask(2); } tell(x, 1); }

void narrow_result(Thing *thing) { s16 x = ask(1); if (x < 0) { x = 0; } thing->timer = x; }

void known_zero(Thing *thing) { u8 kind = thing->kind; if (kind == 0) { thing->id = 0; thing->timer = 0; } }

s32 shared_zero(Thing *thing) { s32 found = 0; thing->id = 0; if (thing->kind) { found = ask(1); } return found; }

void updated_constant(Thing *thing, s32 a) { thing->id = 0x1000; if (a == 0) { thing->id |= 0x400; } visit(thing); }

void two_flags(Thing *thing) { thing->id |= 0x100; thing->id &= ~0x20; }

s32 else_arm(Thing *thing) {
    s32 done = 0;
    if (thing->id < 90) { thing->id += 4; if (thing->id >= 90) { done = 1; } } else { done = 1; }
    return ask(done);
}

void grid(Thing *thing, s32 *cells) {
    s32 i, j;
    for (i = 0; i < thing->speed.y + 1; i++) {
        for (j = 0; j < thing->speed.x + 1; j++) { if (cells[j] != 0) { cells[j] = ask(i); } }
    }
}

s32 kept_in_register(Thing *thing, s32 a) { if (thing->id < a) { thing->id = a; } return thing->id + 1; }

s32 tested_last(Thing *thing) { while (ask(thing->id) && thing->kind) { thing = thing->next; } return thing->id; }

void from_first_member(Command *command, s32 n) { u32 *word = &command->w0; do { *word++ = ask(n); } while (--n); show((Vector *)command); }

s32 shared_exit(s32 a, s32 b) {
    if (a) { if (ask(a)) { goto failed; } tell(a, 1); } else { tell(b, 2); if (ask(b)) { failed: tell(0, 0); return 0; } }
    tell(a, b);
    return 1;
}

void recast_parameter(Point *point) { Thing *thing = (Thing *)point; thing->timer = 1; thing->speed.z = ask(thing->kind); }

void fixed_base(void) { Thing *thing = (Thing *)(0x03000000 + gOffset); show((Vector *)(0x03000028 + gOffset)); visit(thing); }

f32 next_value(Thing *thing, Place *place) {
    f32 x = place->x; thing->mass = x * x;
    x = place->y; gScale = x * x;
    x = place->z;
    return x * x;
}

void copied_local(Thing *thing) { s32 before; Vector v; v = thing->speed; before = ask(1); visit_list(&v); tell(before, v.z); }

void shared_object(Big *big) { big->left = big->table[2]; }

void stepped_hardware(void) {
    volatile u16 *control = (volatile u16 *)0x040000BA;
    s32 i;
    for (i = 0; i < 3; i++) { *control &= ~0x3A00; *control &= ~0x8000; *control; control += 6; }
}
