"""A compiler that suiko does not recognise. Nothing is taken for granted about it."""

from dataclasses import replace

from suiko import habits
from suiko.lift.compilers import modern
from suiko.lift.traits import Traits

OPTIMISED = replace(modern.OPTIMISED, traits=Traits(size_type=habits.UNKNOWN.size_type, schedules=True))
