f32 float_arithmetic(f32 a, f32 b) { return (a + 0.1f) * b - gScale / 3.0f; }

s32 float_branches(f32 a, f32 b) {
    if (a < b) return 1;
    if (a * 2.0f >= b + 100.0f) return ask(2);
    return a == b;
}

f32 conversions(s32 a, Thing *thing) {
    thing->id = thing->mass * 16.0f;
    return a + -thing->mass;
}

f32 float_calls(f32 a, s32 b) { return ask_float(a * 1.5f) + ask_float(b & 255); }

f32 doubles(f32 a, f32 b) { return a * 0.1 + b; }

void float_loop(Thing *thing, f32 step) {
    s32 i;
    for (i = 0; i < 4; i++) {
        gThings[i].mass += ask_float(step) * thing->mass;
    }
}
