"""Small functions that between them use most of what games do."""

from pathlib import Path

from suiko.c.outline import outline

FOLDER = Path(__file__).parent.parent / "samples"
CONTEXT = (FOLDER / "context.h").read_text()


def _functions(file):
    return {span.names[-1]: span.text + "\n" for span in outline((FOLDER / file).read_text())}


INTEGERS, FLOATS = _functions("integers.c"), _functions("floats.c")
ALL = INTEGERS | FLOATS


def prototype(name):
    return ALL[name].partition("{")[0].strip() + ";\n"
