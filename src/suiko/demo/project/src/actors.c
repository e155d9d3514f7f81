#include "game.h"

Mole gMole;
Beetle gBeetles[BEETLE_COUNT];

void ResetMole(Mole *mole) {
    mole->at.x = 0;
    mole->at.y = 0;
    mole->energy = 100;
    mole->shield = 90;
}

void FeedMole(Mole *mole, s32 amount) {
    mole->energy = Clamp(mole->energy + amount, 0, 100);
    if (mole->energy == 0) {
        HurtMole(mole);
    }
}

INCLUDE_ASM("asm", HurtMole);

s32 EnterTile(Mole *mole, s32 tile) {
    switch (tile) {
        case TILE_ROCK:
            return 0;
        case TILE_SOIL:
            PlaySound(SOUND_DIG);
            FeedMole(mole, -2);
            break;
        case TILE_GEM:
            CollectGem();
            break;
        case TILE_WORM:
            FeedMole(mole, 25);
            break;
    }
    return 1;
}

INCLUDE_ASM("asm", MoveMole);

INCLUDE_ASM("asm", UpdateMole);

void WakeBeetle(Beetle *beetle, s32 x, s32 y) {
    beetle->at.x = x;
    beetle->at.y = y;
    beetle->heading = RandomBelow(4);
    beetle->delay = 60;
    beetle->awake = 1;
    SetTile(x, y, TILE_TUNNEL);
}

void TurnBeetle(Beetle *beetle) {
    beetle->heading = (beetle->heading + 1 + RandomBelow(3)) & 3;
}

void StepBeetle(Beetle *beetle) {
    s32 x = beetle->at.x;
    s32 y = beetle->at.y;
    if (beetle->heading & 1) {
        x += Sign(beetle->heading - 2);
    } else {
        y += Sign(beetle->heading - 1);
    }
    if (TileAt(x, y) == TILE_TUNNEL) {
        beetle->at.x = x;
        beetle->at.y = y;
    } else {
        TurnBeetle(beetle);
    }
}

INCLUDE_ASM("asm", UpdateBeetle);

void UpdateBeetles(void) {
    s32 i;
    for (i = 0; i < BEETLE_COUNT; i++) {
        if (gBeetles[i].awake) {
            UpdateBeetle(&gBeetles[i]);
        }
    }
}
