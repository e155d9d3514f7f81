"""Opens an object file of either format, and the debug information in one."""

from functools import lru_cache
from pathlib import Path

from suiko.errors import ObjectError
from suiko.machine.debugging import DebugInfo
from suiko.machine.formats import coff, elf, mdebug
from suiko.machine.objects import MAX_OBJECT_BYTES, ObjectFile, Symbol

OBJECT_SUFFIXES = (".o", ".obj")


def read_object(data: bytes, name: str) -> ObjectFile:
    if data.startswith(elf.MAGIC):
        return elf.ElfFile(data, name)
    if data.startswith(coff.MAGIC):
        return coff.CoffFile(data, name)
    raise ObjectError(
        f"{name} is not an ELF object, nor a COFF one for 32-bit x86. Give the .o file that the project's build makes."
    )


def load_object(path: Path) -> ObjectFile:
    try:
        status = path.stat()
        if status.st_size > MAX_OBJECT_BYTES:
            raise ObjectError(
                f"{path} is over the limit of {MAX_OBJECT_BYTES >> 20} MiB. Give the function's own object."
            )
        return _load(path, status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise ObjectError(f"Cannot read {path}: {error.strerror}. Build the project, or correct the path.") from None


@lru_cache(maxsize=4)
def _load(path: Path, _changed: int, _size: int) -> ObjectFile:
    return read_object(path.read_bytes(), str(path))


def read_debug_info(file: ObjectFile, function: Symbol, size: int) -> DebugInfo:
    """Empty if the object has none."""
    sections = {section.name: section for section in file.sections}
    if file.is_from_ido and ".mdebug" in sections:
        return mdebug.debug_info(sections[".mdebug"].data, function.name, size)
    if isinstance(file, elf.ElfFile) and ".debug_info" in sections:
        # Its library is slow to import, and most commands need none of it.
        from suiko.machine.formats import dwarf

        return dwarf.read(file, function, size)
    return DebugInfo()
