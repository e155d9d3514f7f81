#include "game.h"

u8 gMap[MAP_HEIGHT][MAP_WIDTH];

s32 IsOnMap(s32 x, s32 y) {
    return x >= 0 && x < MAP_WIDTH && y >= 0 && y < MAP_HEIGHT;
}

s32 TileAt(s32 x, s32 y) {
    if (!IsOnMap(x, y)) {
        return TILE_ROCK;
    }
    return gMap[y][x];
}

void SetTile(s32 x, s32 y, s32 tile) {
    if (IsOnMap(x, y)) {
        gMap[y][x] = tile;
    }
}

void FillMap(s32 tile) {
    s32 x, y;
    for (y = 0; y < MAP_HEIGHT; y++) {
        for (x = 0; x < MAP_WIDTH; x++) {
            SetTile(x, y, tile);
        }
    }
}

INCLUDE_ASM("asm", ScatterTiles);

INCLUDE_ASM("asm", CountTiles);

void DropRocks(void) {
    s32 x, y;
    for (y = MAP_HEIGHT - 2; y >= 0; y--) {
        for (x = 0; x < MAP_WIDTH; x++) {
            if (TileAt(x, y) == TILE_ROCK && TileAt(x, y + 1) == TILE_TUNNEL) {
                SetTile(x, y, TILE_TUNNEL);
                SetTile(x, y + 1, TILE_ROCK);
            }
        }
    }
}

INCLUDE_ASM("asm", BuildLevel);
