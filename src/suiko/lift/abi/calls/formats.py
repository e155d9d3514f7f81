"""Counts what `...` stands for in a call of `printf` or its kin, by the format string."""

import re

from suiko.c.types import Int, Pointer, Signature
from suiko.lift.abi.calls.evidence import Evidence
from suiko.lift.setting import Setting
from suiko.machine.data import datum_at
from suiko.machine.lowering.abi import DOUBLE_WORD
from suiko.machine.lowering.operations import Address, Step

_CONVERSION = re.compile(rb"%%|%(?P<flags>[-+ #\d.*]*)(?P<length>[hlL]*)(?P<kind>[diouxXcspeEfgG])")


def words_by_format(call: Step, prototype: Signature, first: int, evidence: Evidence, setting: Setting) -> int | None:
    """In all, if the last named argument is a string that can be read. `first` is the word after that argument."""
    last = prototype.parameters[-1] if prototype.parameters else None
    is_string = isinstance(last, Pointer) and isinstance(last.to, Int) and last.to.size == 1
    if not is_string or first > setting.abi.register_words:
        return None
    writes = evidence.writes(call, setting.abi.arguments[first - 1])
    text = _string_set_by(next(iter(writes)), setting) if len(writes) == 1 else None
    if text is None:
        return None
    word = first
    for conversion in _CONVERSION.finditer(text):
        if not conversion["kind"]:
            continue
        word += conversion["flags"].count(b"*")
        is_wide = conversion["length"] == b"ll" or conversion["kind"] in b"eEfgG"
        word = setting.abi.aligned(word, DOUBLE_WORD) + 2 if is_wide else word + 1
    return word


def _string_set_by(write: Step, setting: Setting) -> bytes | None:
    """The step has the whole address, or adds its lower half."""
    row = setting.function.by_offset.get(write.at)
    if type(write.value) is Address:
        symbol, offset = write.value.symbol, write.value.offset
    elif row and row.reference and row.reference.field.kind == "lo" and write.value.variables:
        symbol, offset = row.reference.symbol, row.reference.addend
    else:
        return None
    if not symbol.is_defined:
        return None
    datum = datum_at(setting.function.file, symbol, offset)
    return datum.read(0, datum.length) if datum.is_constant and datum.start <= datum.offset < datum.end else None
