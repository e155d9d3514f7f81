"""The names that compilers make of the source's: by the Itanium ABI, MSVC's way, and GCC 2's and CodeWarrior's."""

import re
from contextlib import suppress

_IS_ITANIUM = re.compile(r"_Z(?:[\dNLSTZ]|[a-z]{2}[A-Z\d])")
_ITANIUM_HEAD = re.compile(r"_Z(?:L|N[rVK]*[RO]?)?")
_ITANIUM_PART = re.compile(r"L?(\d{1,4})|(C[1-5]|D[0-5])|(St)|([a-z][a-zA-Z])")
_MSVC = re.compile(r"\?(?:\?(_?[0-9A-Z])|([A-Za-z_]\w*)@)((?:[A-Za-z_]\w*@)*)@")
_OLD_HEAD = re.compile(r"(?:(_[$.]_)|(\w*?)__)(?:(?=F)|C?(?:Q(\d)_?|(?=[1-9])))")
_LENGTH = re.compile(r"[1-9]\d{0,3}(?=[A-Za-z_@])")
# The letters for basic types, and for what can be made of types.
_OLD_LETTERS = re.compile(r"[vcsilxfdbewrPRCUSVFMG]|(?<=.)_|A\d+_|[QT]\d|N\d\d")
_DECORATED = re.compile(r"_(.+?)(?:@\d+)?|@(.+)@\d+", re.S)
OPERATOR = "operator"


def _special(scopes: list[str], is_destructor: bool) -> str:
    return "~" * is_destructor + scopes[-1].partition("<")[0]


def _itanium(name: str) -> list[str]:
    head, parts = _ITANIUM_HEAD.match(name), list[str]()
    at, is_nested = head.end() if head else 0, name.startswith("_ZN")
    while part := _ITANIUM_PART.match(name, at):
        at = part.end() + int(part[1] or 0)
        if part[1]:
            parts.append(name[part.end() : at])
        else:
            parts.append(_special(parts, part[2][0] == "D") if part[2] else "std" if part[3] else OPERATOR)
        if not is_nested and not part[3]:
            return parts
    # The member of a template would take a full reading of its arguments.
    return parts if name[at] == "E" else []


def _msvc(name: str) -> list[str]:
    if not (match := _MSVC.match(name)):
        return []
    scopes = match[3].split("@")[-2::-1]
    return [*scopes, match[2] or (_special(scopes, match[1] == "1") if match[1] in ("0", "1") else OPERATOR)]


def _are_old_parameters(name: str, at: int) -> bool:
    while at < len(name):
        if letters := _OLD_LETTERS.match(name, at):
            at = letters.end()
        elif length := _LENGTH.match(name, at):
            at = length.end() + int(length[0])
        else:
            return False
    return at == len(name)


def _old(name: str) -> list[str]:
    if not (match := _OLD_HEAD.match(name)) or name.endswith("__F"):
        return []
    at, scopes = match.end(), []
    for _ in range(0 if name[at] == "F" else int(match[3] or 1)):
        if not (length := _LENGTH.match(name, at)):
            return []
        at = length.end() + int(length[0])
        scopes.append(name[length.end() : at])
    own = "__dt" if match[1] else match[2] or "__ct"
    if not _are_old_parameters(name, at):
        return []
    if own in ("__ct", "__dt"):
        return [*scopes, _special(scopes, own == "__dt")]
    return [*scopes, OPERATOR if re.fullmatch(r"__[a-z]{2,3}", own) else own]


def demangled(name: str) -> str:
    """Such as `Actor::update`, without the parameters. Empty for a name from C, and for one that cannot be read."""
    with suppress(IndexError):
        return "::".join(_itanium(name) if _IS_ITANIUM.match(name) else _msvc(name) if name[0] == "?" else _old(name))
    return ""


def is_mangled(name: str) -> bool:
    """Beyond doubt: a name from C such as `screen__Fill` also reads as an old compiler's `screen(int, long, long)`."""
    return name.startswith("?") or bool(_IS_ITANIUM.match(name)) or "::" in demangled(name)


def undecorated(name: str) -> str:
    """On Windows, C's `f` is `_f`, `_f@8` or `@f@8`, by its calling convention."""
    match = None if is_named_by_content(name) else _DECORATED.fullmatch(name)
    return match[1] or match[2] if match else name


def is_named_by_content(name: str) -> bool:
    """MSVC's literals, which the linker merges."""
    return name.startswith(("??_C@", "__real@", "__xmm@"))


def is_spelling_of(given: str, symbol: str, isa: str) -> bool:
    """A name may be given with the marks that the compiler adds to C's, or without those that it adds to C++'s."""
    if isa in ("x86", "superh") and undecorated(given) == symbol:
        return True
    return bool(given) and f"::{demangled(symbol)}".endswith(f"::{given}")


def is_local_to_function(name: str) -> bool:
    """A lambda, or a member of a class that a function defines for itself."""
    return name.startswith("_ZZ") or "@?" in name.replace("@?$", "") or bool(re.search(r"\$\d+\w+_cp", name))
