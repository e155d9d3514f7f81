typedef struct { u8 mode : 2, visible : 1, layer : 5; } Flags;
typedef struct { u32 w0, w1; } Command;
typedef struct Big {
    u8 filler[0x90];
    Vector at;
    Thing thing;
    Flags flags;
    u8 left, right;
    s16 table[8];
    s32 words[24];
    Command *commands;
} Big;
typedef struct { s32 words[25]; } Page;
extern Page gPage;
extern u16 gOffset;
void visit(Thing *thing);
void pass(Thing *thing, s32 a, s32 b, s32 c);
