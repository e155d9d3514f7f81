"""Sorts the stack frame into C objects and plain variables.

    int f(int i) { int a[4]; fill(a); return a[i]; }

IDO puts three things on the stack here. `a` has to be in memory, `i` is only put aside during the call, and the return
address is no part of the source at all.

                                            object at frame-16: 16 bytes
    u32[frame-20] = ra
    u32[frame+0] = arg0                     stack = arg0
    call &fill(frame-16)             =>     call &fill(frame-16)
    t6 = u32[frame+0]                       t6 = stack
    v0 = frame-40 + (t6 << 2)
    return u32[v0 + 24]                     return u32[frame-16 + (t6 << 2)]

indexing.py puts addresses right, survey.py lists how each word is used, objects.py decides what has to stay in memory
(with the help of arrays.py and spills.py), and slots.py makes variables of the rest.
"""

from suiko.lift.abi.frame.indexing import align_struct_arguments, index_from_arrays
from suiko.lift.abi.frame.objects import find_objects
from suiko.lift.abi.frame.slots import promote_slots
from suiko.lift.abi.frame.survey import Survey
from suiko.lift.state import State


def separate_frame(state: State) -> None:
    """Finds the objects on the stack, then turns every other slot into a variable."""
    index_from_arrays(state)
    align_struct_arguments(state)
    survey = Survey(state)
    state.frame = find_objects(state, survey)
    promote_slots(state, survey)
