"""What an operation computes. Integers have 32 bits, and it is the operator that is signed or not."""

from enum import StrEnum


class Operator(StrEnum):
    # Arithmetic. A final U means unsigned; MULHI is the upper word of the product.
    ADD = "add"
    SUB = "sub"
    MUL = "mul"
    MULHI = "mulhi"
    MULHIU = "mulhiu"
    DIV = "div"
    DIVU = "divu"
    MOD = "mod"
    MODU = "modu"
    NEG = "neg"
    # biased(x, n) is `x < 0 ? x + n : x`, which makes a right shift round toward zero.
    BIASED = "biased"

    # Bits. SHR shifts zeros in, and SAR the sign.
    AND = "and"
    OR = "or"
    XOR = "xor"
    NOT = "not"
    SHL = "shl"
    SHR = "shr"
    SAR = "sar"
    SEXT8 = "sext8"
    SEXT16 = "sext16"
    ZEXT8 = "zext8"
    ZEXT16 = "zext16"
    # bits(x, shift, width) is a field moved down to the low bits; sbits extends its sign.
    BITS = "bits"
    SBITS = "sbits"

    # Comparisons, which give 0 or 1.
    EQ = "eq"
    NE = "ne"
    LT = "lt"
    LE = "le"
    GT = "gt"
    GE = "ge"
    LTU = "ltu"
    LEU = "leu"
    GTU = "gtu"
    GEU = "geu"

    # Conditions: `!a`, `a && b`, `a || b`, `a ? b : c`, and after(x, value, test) for `(x = value, test)`.
    LNOT = "lnot"
    LAND = "land"
    LOR = "lor"
    CHOOSE = "choose"
    AFTER = "after"
    # `a ? b : c` as a value.
    SELECT = "select"

    # Floats, of the operation's size.
    FADD = "fadd"
    FSUB = "fsub"
    FMUL = "fmul"
    FDIV = "fdiv"
    FNEG = "fneg"
    FABS = "fabs"
    FSQRT = "fsqrt"
    FEQ = "feq"
    FNE = "fne"
    FLT = "flt"
    FLE = "fle"
    FGT = "fgt"
    FGE = "fge"
    # GCC's helpers for soft floats. Each gives a number that stands in that relation to zero if its operands do.
    FCOMPARE_EQ = "fcompare_eq"
    FCOMPARE_NE = "fcompare_ne"
    FCOMPARE_LT = "fcompare_lt"
    FCOMPARE_LE = "fcompare_le"
    FCOMPARE_GT = "fcompare_gt"
    FCOMPARE_GE = "fcompare_ge"
    # Conversions: signed or unsigned to float, the reverse, and between the two sizes of float.
    ITOF = "itof"
    UTOF = "utof"
    FTOI = "ftoi"
    FTOU = "ftou"
    FCONVERT = "fconvert"

    # Values of 64 bits, and their words in the order that memory has them.
    PAIR = "pair"
    FIRST_WORD = "first_word"
    SECOND_WORD = "second_word"

    # Arguments: in a float register, a float in an integer's place, and the words of a struct.
    FLOAT = "float"
    FLOAT_WORD = "float_word"
    WORDS = "words"
    # What a call left in the float register, or in the second register, for results.
    FLOAT_RESULT = "float_result"
    SECOND_RESULT = "second_result"

    # Marks on an address: it may be odd; it is that of a whole struct.
    UNALIGNED = "unaligned"
    BLOCK = "block"

    NOTHING = "nothing"
