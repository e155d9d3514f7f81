"""Splits preprocessed C into tokens."""

import re
from itertools import accumulate

from suiko.errors import ParseError

STRING = r'"(?:\\.|[^"\\\n])*"' + r"|'(?:\\.|[^'\\\n])*'"
DIRECTIVE = r"^[ \t]*\#[^\n]*"
TOKEN = re.compile(
    rf"""{DIRECTIVE} | L?(?:{STRING}) | [A-Za-z_$][\w$]* | \.?\d(?:[eEpP][+-]|[\w.])*
    | \.\.\. | <<=? | >>=? | -> | \+\+ | -- | && | \|\| | [-+*/%&|^<>=!]= | \S""",
    re.X | re.M,
)
IDENTIFIER = re.compile(r"(?<![\w$])[A-Za-z_$][\w$]*")
INTEGER = re.compile(r"\(?(0[xX][0-9a-fA-F]+|[1-9]\d*|0)([uUlL]*)\)?")
_COMMENT = re.compile(rf"{STRING}|(//[^\n]*|/\*.*?\*/)", re.S)
MAX_NESTING = 200
_BRACKET, _CODE_BRACKET = re.compile(r"[][(){}]"), re.compile(rf"{STRING}|([][(){{}}])")
# How each bracket changes the depth. A string is found as the empty token.
_STEPS = {"": 0, **dict.fromkeys("([{", 1), **dict.fromkeys(")]}", -1)}

ASM = frozenset({"asm", "__asm", "__asm__"})
ATTRIBUTES = frozenset({"__attribute__", "__attribute", "__declspec"})
TAGS = frozenset({"struct", "union", "enum"})
STORAGE = frozenset(
    {"typedef", "extern", "static", "register", "auto", "inline", "__inline", "__inline__", "_Noreturn"}
)
CONVENTIONS = frozenset({"__cdecl", "__stdcall", "__fastcall", "__thiscall"})
QUALIFIERS = {
    **dict.fromkeys(("const", "__const", "__const__"), "const"),
    **dict.fromkeys(("volatile", "__volatile", "__volatile__"), "volatile"),
    **dict.fromkeys(("restrict", "__restrict", "__restrict__", "__extension__", "__unaligned", *CONVENTIONS), ""),
}
BASIC_TYPES = frozenset(
    {"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool"}
    | {"__signed", "__signed__", "__builtin_va_list", "__int64"}
)
TYPEOF = frozenset({"typeof", "__typeof", "__typeof__"})
KEYWORDS = frozenset(
    {"if", "else", "while", "do", "for", "switch", "case", "default", "goto", "break", "continue", "return", "sizeof"}
).union(ASM, ATTRIBUTES, TAGS, STORAGE, QUALIFIERS, BASIC_TYPES, TYPEOF)


def tokenize(text: str) -> list[str]:
    return TOKEN.findall(text)


def is_name(token: str) -> bool:
    return (token[:1].isalpha() or token[:1] in ("_", "$")) and token[-1] not in "\"'" and token not in KEYWORDS


def integer_value(text: str) -> int | None:
    match = INTEGER.fullmatch(text.strip())
    return int(match[1], 0) if match else None


def strip_comments(text: str) -> str:
    """Every line keeps its number."""
    return _COMMENT.sub(lambda match: " " + "\n" * match[1].count("\n") if match[1] else match[0], text)


def blank_comments(text: str) -> str:
    """Every character keeps its place."""
    return _COMMENT.sub(lambda match: re.sub(r".", " ", match[1]) if match[1] else match[0], text)


def _deepest(brackets: list[str]) -> int:
    return max(accumulate(map(_STEPS.__getitem__, brackets)), default=0)


def require_shallow(text: str, what: str = "The C") -> None:
    """Past this, reading takes time that grows with the square of the length."""
    # The first count is quick, but takes in the brackets in strings.
    if _deepest(_BRACKET.findall(text)) > MAX_NESTING and _deepest(_CODE_BRACKET.findall(text)) > MAX_NESTING:
        raise ParseError(f"{what} nests brackets over the limit of {MAX_NESTING} deep. Look for one left open.")


def is_type_macro(words: list[str], position: int) -> bool:
    """Whether a function's head starts there with a macro for its result's type, as in `RESULT(s32) f(void)`."""
    if not is_name(words[position]) or words[position + 1] != "(":
        return False
    end = skip_group(words, position + 1)
    return words[end + 1 : end + 2] == ["("] and is_name(words[end])


def skip_group(tokens: list[str], position: int) -> int:
    """From an opening bracket to just past its partner."""
    depth = 0
    for index in range(position, len(tokens)):
        depth += _STEPS.get(tokens[index], 0)
        if depth <= 0:
            return index + 1
    return len(tokens)
