"""Rules of the source's design that no linter knows."""

import ast
import re
from collections import Counter
from pathlib import Path

import suiko

SOURCE = Path(suiko.__file__).parent
_NAMED = re.compile(r"agbcc|gcc2?|ido|modern|[rstavf]\d\d?|at|sp|fp|lr|ra|gp|pc")


def test_only_a_compilers_own_module_names_it_or_a_register():
    found = []
    for path in SOURCE.glob("lift/**/*.py"):
        if "compilers" in path.relative_to(SOURCE).parts:
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            compared = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
            for inner in (inner for side in compared for inner in ast.walk(side)):
                if isinstance(inner, ast.Constant) and _NAMED.fullmatch(str(inner.value)):
                    found.append(f"{path.name}:{inner.lineno} {inner.value}")
            if isinstance(node, ast.Subscript) and getattr(node.value, "attr", "") == "register":
                found.append(f"{path.name}:{node.lineno} a letter of a register's name")
    assert not found


def test_no_folder_has_too_many_modules_to_take_in():
    counts = Counter(path.parent.relative_to(SOURCE) for path in SOURCE.rglob("*.py") if path.name != "__init__.py")
    assert not {str(folder): count for folder, count in counts.items() if count > 20}
