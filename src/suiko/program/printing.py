"""The types that were inferred for a function, as C to paste and rename."""

from suiko.c.context import Context
from suiko.c.printer import declarator
from suiko.c.types import Pointer
from suiko.lift import routes
from suiko.lift.shared import ExtendedContext, Shared


def struct_texts(shared: Shared, context: Context) -> dict[str, str]:
    """By tag, each with its members' offsets."""
    scope, texts = ExtendedContext(context), {}
    for struct in shared.structs:
        scope.adopt(struct)
        record = scope.record(struct.tag)
        assert record
        digits = max(2, len(f"{record.size:X}"))
        lines = [f"    /* 0x{m.offset:0{digits}X} */ {declarator(m.type, m.name)};\n" for m in record.members]
        texts[struct.tag] = f"struct {struct.tag} {{\n{''.join(lines)}}}; /* 0x{record.size:X} */\n"
    return texts


def pointer_lines(shared: Shared) -> list[str]:
    """A comment for each pointer, on where it comes from and what it is."""
    return [f"/* {routes.in_words(route)}: {declarator(Pointer(ctype))} */" for route, ctype in shared.types.items()]
