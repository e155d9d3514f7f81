void kept_result(Thing *thing) { s32 answer = ask(thing->id); thing->id = answer; }

void narrow_local(Thing *thing) { u8 kind; if (thing->id == 0) { kind = 0; } else { kind = thing->id - 1; } tell(kind, 1); }

void greater(Thing *thing) { if (thing->mass > 3.0f) { thing->kind = 3; } }

void plain_switch(Thing *thing) { switch (thing->id) { case 0: if (thing->kind == 5) { ask(1); } break; case 1: ask(2); break; } }

s32 both_return(s32 a) { if (ask(a)) { return 1; } else { return -1; } }

void last_return(s32 a) { ask(a); return; }
