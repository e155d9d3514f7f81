"""What a function needs from the project's headers that its own file does not include."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from suiko.c.context import Context
from suiko.c.tokens import IDENTIFIER
from suiko.errors import ConfigError, ScriptError
from suiko.project import files
from suiko.project.contexts.homes import Home, translated

# A name that many headers have is a word of their comments, or of their macros.
_MAX_HEADERS_FOR_A_NAME = 3


def headers_with_each_name(root: Path, headers: Iterable[str], names: Collection[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in headers:
        with suppress(ConfigError):
            for word in set(IDENTIFIER.findall(files.read_text(root, path))):
                if word in names:
                    found.setdefault(word, []).append(path)
    return {name: paths[:_MAX_HEADERS_FOR_A_NAME] for name, paths in found.items()}


def lacking_declarations(root: Path, home: Home, context: Context, run: object) -> str:
    """Of the symbols that the context lacks, with the types that those need."""
    lacking = {name: paths for name, paths in home.mentions if not context.declares(name)}
    if not lacking:
        return ""
    headers = dict.fromkeys(path for paths in lacking.values() for path in paths)
    try:
        # A header often counts on the macros of those that the file does include.
        both = translated(root, home.unit.recipe, (home.unit.source, *headers), run)
    except ScriptError:
        return ""
    in_headers = [span for span in both.spans if both.place_of(span).file.endswith(".h") and not span.is_directive]
    theirs = Context("\n".join(span.text for span in in_headers), context.model)
    return "".join(f"{span.text}\n" for span in theirs.reached(lacking, is_known=context.declares))
