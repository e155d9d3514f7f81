"""An assembly file as text: which lines are which function's, and what a part needs to assemble by itself."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from suiko.project import markers

_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|/\*.*?\*/|(?:@(?!\w)|//|(?<!\S)#(?=\s|$))[^\n]*', re.S)
_SECTION = re.compile(r"\s*\.(?:section\s+\"?([\w.$]+)|(text|data|rodata|rdata|sdata|bss)\b)")
_OPENS_CONDITION, _CLOSES_CONDITION = re.compile(r"\s*[.#]\s*if"), re.compile(r"\s*[.#]\s*endif\b")
_OPENS_MACRO, _CLOSES_MACRO = re.compile(r"\s*\.macro\b"), re.compile(r"\s*\.endm\b")
# What changes how later lines are read, and assembles to nothing itself.
_SETTING = re.compile(
    r"\s*(?:\.(?:include|syntax|set|equ|equiv|cpu|arch|fpu|module|arm|thumb|code)\b|#\s*(?:include|define|undef)\b"
    r"|[\w.$]+\s*=)"
)
# Of those, the ones that only the last of counts, and that the function's own start gives again.
_MODE = re.compile(r"\s*\.(?:arm|thumb|code)\b")
_LABEL = re.compile(r"\s*(?:([A-Za-z_.$][\w.$]*):|[gjda]label\s+([\w.$]+))")
_WORD = re.compile(r"[A-Za-z_.$][\w.$]*")
# An address in these can come from another file. A branch or a literal load cannot reach one.
_LINKABLE = re.compile(r"\.(?:word|4byte|long|int)\b|%(?:hi|lo)\(|@(?:ha?|l)\b")


def is_setting(line: str) -> bool:
    return bool(_SETTING.match(line) or _SECTION.match(line))


@dataclass(eq=False)
class Block:
    """A function, with all the code and padding up to the next one."""

    name: str
    # The line of its start macro. Lines count from 0.
    start: int
    # With the comments above it, and without any data sections in its midst.
    lines: list[int] = field(default_factory=list)
    # Whether a file can begin with it.
    is_top_level: bool = True
    # Whether it holds what must not vanish with it: a conditional, or a macro's or constant's definition.
    is_entangled: bool = False
    # The directive that chose its section.
    section: str = ".text"


class AssemblyFile:
    def __init__(self, text: str, functions: Collection[str]) -> None:
        self.lines = text.removesuffix("\n").split("\n")
        plain = _COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
        self._plain = plain.split("\n")
        self.blocks: list[Block] = []
        # The lines of other sections, which stay where they are.
        self.data: list[int] = []
        self._settings: list[int] = []
        self._read(functions)

    def _read(self, functions: Collection[str]) -> None:
        depth, in_macro, in_code, section = 0, False, True, ".text"
        for number, line in enumerate(self._plain[: len(self.lines)]):
            in_macro = in_macro or bool(_OPENS_MACRO.match(line))
            opens, closes = _OPENS_CONDITION.match(line), _CLOSES_CONDITION.match(line)
            switch = None if in_macro else _SECTION.match(line)
            if switch:
                in_code = (switch[1] or switch[2]).lstrip(".").startswith("text")
                section = line.strip() if in_code else section
            started = [] if in_macro else [name for name in markers.function_starts(line) if name in functions]
            if started:
                self._begin(Block(started[0], number, is_top_level=depth == 0, is_entangled=depth > 0, section=section))
                in_code = True
            is_defining = in_macro or bool(opens or closes) or (depth > 0 and bool(re.match(r"\s*[.#]\s*el", line)))
            if is_defining or _SETTING.match(line):
                self._settings.append(number)
            if not in_code:
                self.data.append(number)
            elif self.blocks:
                self.blocks[-1].lines.append(number)
                self.blocks[-1].is_entangled |= is_defining
            depth += bool(opens) - bool(closes)
            in_macro = in_macro and not _CLOSES_MACRO.match(line)

    def _begin(self, block: Block) -> None:
        """Comments right above a function are about it."""
        above = block.start
        while above and self.lines[above - 1].strip() and not self._plain[above - 1].strip():
            above -= 1
        block.lines = list(range(above, block.start))
        for earlier in (self.blocks[-1].lines if self.blocks else [], self.data):
            while earlier and earlier[-1] >= above:
                earlier.pop()
        self.blocks.append(block)

    @property
    def has_data(self) -> bool:
        return any(self._plain[number].strip() and not is_setting(self._plain[number]) for number in self.data)

    def settings_before(self, block: Block) -> list[str]:
        """The lines with which a file that begins at the block has to start."""
        earlier = [number for number in self._settings if number < block.start]
        modes = [number for number in earlier if _MODE.match(self._plain[number])]
        return [*(self.lines[number] for number in earlier if number not in modes[:-1]), block.section]

    def lasting(self, block: Block) -> list[int]:
        """Its lines that the code after it may rely on."""
        own = (number for number in block.lines if _SETTING.match(self._plain[number]))
        return [number for number in own if not _MODE.match(self._plain[number])]

    def comments_above(self, block: Block) -> list[str]:
        above = (self.lines[number] for number in block.lines if number < block.start)
        return [text for line in above if (text := line.strip().strip("@#/* \t"))]

    def instructions(self, block: Block) -> list[int]:
        """Its lines without those that name and size it, which a C function's head stands for."""
        names_it = re.compile(rf"\s*(?:(?:\w*_func_(?:start|end)|glabel|endlabel|\.size)\s+)?{re.escape(block.name)}\b")
        return [number for number in block.lines if not names_it.match(self._plain[number])]

    def words(self, lines: Iterable[int]) -> list[str]:
        return list(dict.fromkeys(word for number in lines for word in _WORD.findall(self._plain[number])))

    @cached_property
    def labels(self) -> dict[str, int]:
        """The line that defines each."""
        found = ((_LABEL.match(line), number) for number, line in enumerate(self._plain))
        return {match[1] or match[2]: number for match, number in found if match}

    def uses(self, lines: Iterable[int]) -> Iterator[tuple[str, bool]]:
        """The labels that the lines name but do not define, and whether the linker could supply each."""
        own = set(lines)
        for number in sorted(own):
            line = self._plain[number]
            for word in _WORD.findall(line):
                if self.labels.get(word, number) not in own:
                    yield word, bool(_LINKABLE.search(line))

    def text(self, lines: Sequence[int], exported: Collection[int]) -> list[str]:
        """`exported` are the lines whose labels other files use."""
        written = []
        for number in lines:
            if number in exported:
                written.append(self.export(number))
            written.append(self.lines[number])
        return written

    def export(self, number: int) -> str:
        label = _LABEL.match(self._plain[number])
        assert label
        return f"\t.global {label[1] or label[2]}"
