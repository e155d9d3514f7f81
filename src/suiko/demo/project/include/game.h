/* Burrow: dig for gems, and keep away from the beetles. */
#ifndef GAME_H
#define GAME_H

typedef unsigned char u8;
typedef signed char s8;
typedef unsigned short u16;
typedef short s16;
typedef unsigned int u32;
typedef int s32;

#define MAP_WIDTH 16
#define MAP_HEIGHT 10
#define BEETLE_COUNT 4
#define SCORE_COUNT 5

#define KEY_DIG 0x01
#define KEY_START 0x08
#define KEY_RIGHT 0x10
#define KEY_LEFT 0x20
#define KEY_UP 0x40
#define KEY_DOWN 0x80

#define REG_DISPLAY (*(volatile u16 *)0x04000000)
#define REG_SCANLINE (*(volatile u16 *)0x04000006)
#define REG_TONE (*(volatile u16 *)0x04000064)
#define REG_KEYS (*(volatile u16 *)0x04000130)
#define SCREEN ((volatile u16 *)0x06000000)

/* A function that is still assembly. The linker sorts functions by name, so its place does not matter. */
#define INCLUDE_ASM(folder, name) __asm__(".include \"asm/macros.inc\"\n.include \"" folder "/" #name ".s\"")

enum { TILE_TUNNEL, TILE_SOIL, TILE_ROCK, TILE_GEM, TILE_WORM };
enum { STATE_TITLE, STATE_PLAYING, STATE_OVER };
enum { SOUND_DIG, SOUND_GEM, SOUND_HURT, SOUND_LEVEL };

typedef struct Point {
    s16 x;
    s16 y;
} Point;

typedef struct Mole {
    Point at;
    s32 energy;
    u8 lives;
    u8 shield;
    u16 steps;
} Mole;

typedef struct Beetle {
    Point at;
    s16 heading;
    u8 delay;
    u8 awake;
} Beetle;

typedef struct Game {
    u32 seed;
    s32 score;
    s32 level;
    s32 gemsLeft;
    s32 state;
    u16 held;
    u16 pressed;
    u32 frame;
} Game;

extern Game gGame;
extern Mole gMole;
extern Beetle gBeetles[BEETLE_COUNT];
extern u8 gMap[MAP_HEIGHT][MAP_WIDTH];
extern s32 gBestScores[SCORE_COUNT];
extern const u16 gTileColours[5];
extern const u16 gTones[4];

u32 NextRandom(void);
u32 RandomBelow(u32 limit);
s32 Clamp(s32 value, s32 low, s32 high);
s32 Distance(const Point *from, const Point *to);
s32 Sign(s32 value);
void ReadKeys(void);
s32 WasPressed(u32 keys);
void WaitForFrame(void);
void PlaySound(s32 sound);

s32 IsOnMap(s32 x, s32 y);
s32 TileAt(s32 x, s32 y);
void SetTile(s32 x, s32 y, s32 tile);
void FillMap(s32 tile);
void ScatterTiles(s32 tile, s32 count);
s32 CountTiles(s32 tile);
void DropRocks(void);
void BuildLevel(void);

void ResetMole(Mole *mole);
void FeedMole(Mole *mole, s32 amount);
void HurtMole(Mole *mole);
s32 EnterTile(Mole *mole, s32 tile);
void MoveMole(Mole *mole, s32 dx, s32 dy);
void UpdateMole(Mole *mole);
void WakeBeetle(Beetle *beetle, s32 x, s32 y);
void TurnBeetle(Beetle *beetle);
void StepBeetle(Beetle *beetle);
void UpdateBeetle(Beetle *beetle);
void UpdateBeetles(void);

void ThrowSpark(s32 x, s32 y);
void UpdateSpark(void);

void AddScore(s32 points);
void CollectGem(void);
s32 RankOfScore(s32 score);
void RecordScore(s32 score);
void DrawCell(s32 x, s32 y, u32 colour);
void DrawMap(void);
void DrawActors(void);
void StartGame(void);
void NextLevel(void);
void EndGame(void);
void UpdateGame(void);
void GameMain(void);

#endif
