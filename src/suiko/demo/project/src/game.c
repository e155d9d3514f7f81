#include "game.h"

Game gGame;
s32 gBestScores[SCORE_COUNT];
const u16 gTileColours[5] = { 0x0000, 0x0D4F, 0x39CE, 0x7FE0, 0x521F };

INCLUDE_ASM("asm", AddScore);

void CollectGem(void) {
    PlaySound(SOUND_GEM);
    AddScore(gGame.level * 10 + 50);
    gGame.gemsLeft--;
    ThrowSpark(gMole.at.x, gMole.at.y);
}

s32 RankOfScore(s32 score) {
    s32 rank = 0;
    while (rank < SCORE_COUNT && gBestScores[rank] >= score) {
        rank++;
    }
    return rank;
}

INCLUDE_ASM("asm", RecordScore);

void DrawCell(s32 x, s32 y, u32 colour) {
    s32 row, column;
    for (row = 0; row < 15; row++) {
        for (column = 0; column < 15; column++) {
            SCREEN[(y * 16 + row) * 240 + x * 15 + column] = colour;
        }
    }
}

INCLUDE_ASM("asm", DrawMap);

INCLUDE_ASM("asm", DrawActors);

void StartGame(void) {
    gGame.seed ^= gGame.frame;
    gGame.score = 0;
    gGame.level = 0;
    gGame.state = STATE_PLAYING;
    gMole.lives = 2;
    NextLevel();
}

INCLUDE_ASM("asm", NextLevel);

void EndGame(void) {
    RecordScore(gGame.score);
    gGame.state = STATE_OVER;
}

INCLUDE_ASM("asm", UpdateGame);

void GameMain(void) {
    REG_DISPLAY = 0x0403;
    for (;;) {
        WaitForFrame();
        UpdateGame();
        UpdateSpark();
    }
}
