#include "game.h"

const u16 gTones[4] = { 0x8200, 0x8700, 0x8100, 0x8600 };

INCLUDE_ASM("asm", NextRandom);

u32 RandomBelow(u32 limit) {
    return NextRandom() * limit >> 16;
}

s32 Clamp(s32 value, s32 low, s32 high) {
    if (value < low) {
        return low;
    }
    return value > high ? high : value;
}

s32 Distance(const Point *from, const Point *to) {
    s32 dx = to->x - from->x;
    s32 dy = to->y - from->y;
    return dx * dx + dy * dy;
}

s32 Sign(s32 value) {
    return (value > 0) - (value < 0);
}

void ReadKeys(void) {
    u16 keys = ~REG_KEYS;
    gGame.pressed = keys & ~gGame.held;
    gGame.held = keys;
}

s32 WasPressed(u32 keys) {
    return gGame.pressed & keys;
}

void WaitForFrame(void) {
    while (REG_SCANLINE != 160) {
    }
    gGame.frame++;
}

void PlaySound(s32 sound) {
    REG_TONE = gTones[sound];
}
