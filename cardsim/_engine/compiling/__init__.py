"""What the scalar engine and the strategies are written with: kernels, structs and sets of bits.

The networks add `floats` to these, and the lane engine `vectors`.
"""

# ruff: noqa: F401
# mypy: implicit-reexport

from .bits import (
    LOW_SLOTS,
    LOW_SUBSETS,
    as_flags,
    count,
    first_from,
    highest,
    highest_subsets,
    lowest,
    members,
    nth,
    pick,
    rotated,
    slots_of,
    subsets_reaching,
    sum_subsets,
)
from .jit import Kernel, compiled
from .structs import (
    CACHE_LINE,
    Array,
    Float32s,
    Int8s,
    Int16s,
    Int32s,
    Ints,
    Reals,
    Struct,
    UInt8s,
    UInt16s,
    address,
    address_of,
    allocate,
    array,
    array_at,
    as_floats,
    as_int32s,
    as_int64s,
    call,
    copy_bytes,
    elsewhere,
    fill_bytes,
    filled,
    inline,
    never_inline,
    pointer_to,
    prefetch,
    struct_of,
    whole_lines,
)
