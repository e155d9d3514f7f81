typedef unsigned char u8;
typedef signed char s8;
typedef unsigned short u16;
typedef short s16;
typedef unsigned int u32;
typedef int s32;
typedef float f32;
typedef double f64;

typedef struct { s16 x, y; } Point;
typedef struct { s32 x, y, z; } Vector;
typedef struct Thing {
    s32 id;
    Point at;
    u8 kind;
    s8 charge;
    u16 timer;
    u32 low : 3, middle : 7, high : 22;
    s16 history[6];
    Vector speed;
    struct Thing *next;
    f32 mass;
} Thing;

extern s32 gCount;
extern u16 gTable[16];
extern Thing gThings[4];
extern f32 gScale;

s32 ask(s32 question);
void tell(s32 first, s32 second);
s32 ask_many(s32 a, s32 b, s32 c, s32 d, s32 e, s32 f);
void fill(u8 *buffer);
void show(const Vector *vector);
void show_value(Vector vector);
f32 ask_float(f32 question);
