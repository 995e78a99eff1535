"""Plain records that NumPy and compiled code share, declared once as annotated classes.

In compiled code a struct or an array field is a bare address. Unlike Numba's records and arrays
that means no reference counts, no negative-index checks, every integer read as an int64, and
room for a trailing array as long as the deck needs without changing the type.
"""

import inspect
import operator
from collections.abc import Callable
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    NamedTuple,
    Self,
    TypeVar,
    cast,
    get_args,
)

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types

from cardsim._common import AnyArray, Data

from .numba_internals import (
    INT32,
    INT64,
    call_address,
    call_llvm,
    define_fields,
    define_operator,
    instruction,
    memcpy,
    memset,
    read_stored,
    widened,
    write_stored,
)

Item = TypeVar("Item")
CACHE_LINE = 64


class Array(Generic[Item]):
    """An unchecked array, as type checkers see it. Adding a number skips that many items."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> Item: ...
        def __setitem__(self, index: int, item: Item) -> None: ...
        def __add__(self, skipped: int) -> Self: ...


# In a struct or a kernel's signature, the items of these two have 64 bits.
Ints = Array[int]
Reals = Array[float]
# These are narrower.
Int8s = Annotated[Array[int], np.int8]
Int16s = Annotated[Array[int], np.int16]
Int32s = Annotated[Array[int], np.int32]
UInt8s = Annotated[Array[int], np.uint8]
UInt16s = Annotated[Array[int], np.uint16]
Float32s = Annotated[Array[float], np.float32]


class AddressType(types.Type):  # type: ignore[misc]
    """A Numba type that is one address at run time. Two of one name are the same type."""

    def __init_subclass__(cls) -> None:
        extending.register_model(cls)(extending.models.OpaqueModel)


@extending.unbox(AddressType)  # type: ignore[untyped-decorator]
def _from_python(address_type: AddressType, number: Any, python: Any) -> Any:
    """Python gives a kernel an address as a whole number."""
    given = python.unbox(types.int64, number)
    return extending.NativeValue(as_pointer(python.builder, given.value), given.is_error)


class ArrayType(AddressType):
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"Array[{item}]")


class Field(NamedTuple):
    """`read(builder, address, type)` writes the instructions that give the field's value."""

    type: Any
    read: Callable[[Any, Any, Any], Any]
    dtype: Any = np.int64  # As NumPy sees it.
    offset: int = 0


class StructType(AddressType):
    def __init__(self, name: str, fields: dict[str, Field], size: int) -> None:
        self.fields = fields
        self.size = size
        super().__init__(name)


def _read_in_place(builder: Any, address: Any, stored: Any) -> Any:
    return address


def field_of(annotation: Any) -> Field:
    """A number, a struct that is held inside, or the address of an array."""
    if get_args(annotation):
        return Field(ArrayType(field_of(get_args(annotation)[-1]).type), read_stored)
    if issubclass(annotation, Struct):
        return Field(annotation.numba_type, _read_in_place, annotation.dtype)
    return Field(numba.from_dtype(np.dtype(annotation)), read_stored, annotation)


def inline(length: int) -> Any:
    """Declare an array held inside the struct. One of length 0 may end it, and run on past it."""
    return length


def array(item: Any, length: int) -> Any:
    """The same, where no annotation gives the item."""
    field = field_of(item)
    return Field(ArrayType(field.type), _read_in_place, (field.dtype, (length,)))


def elsewhere(struct: type["Struct"]) -> Any:
    """Declare the address of another struct. Python stores it as a number."""
    return Field(struct.numba_type, read_stored)


class Struct:
    """Base of the records. A field is what `field_of` makes of its annotation, unless declared.

    A subclass of a struct begins with its parent's fields, at the same offsets.
    """

    dtype: ClassVar[np.dtype[Any]]
    numba_type: ClassVar[StructType] = StructType("Struct", {}, 0)

    def __init_subclass__(cls) -> None:
        fields = dict(cls.numba_type.fields)
        for name, annotation in inspect.get_annotations(cls).items():
            declared = vars(cls).get(name)
            if isinstance(declared, int):
                declared = array(get_args(annotation)[-1], declared)
            fields[name] = declared or field_of(annotation)
        cls.dtype = np.dtype([(name, field.dtype) for name, field in fields.items()], align=True)
        for name, (_, offset) in cast(Any, cls.dtype.fields).items():
            fields[name] = fields[name]._replace(offset=offset)
        cls.numba_type = StructType(f"{cls.__module__}.{cls.__name__}", fields, cls.dtype.itemsize)


def struct_of(name: str, fields: Data, numbers: Any = ()) -> Any:
    """A struct whose fields are worked out: these declared ones, and then whole numbers."""
    annotations = dict.fromkeys([*fields, *numbers], int)
    return type(name, (Struct,), {"__annotations__": annotations, **fields})


# For Python code.


def whole_lines(size: int) -> int:
    return -(-size // CACHE_LINE) * CACHE_LINE


def allocate(dtype: Any, count: int = 1, stride: int | None = None) -> AnyArray:
    """Zeroed items, `stride` bytes apart, on cache lines that no other thread writes to."""
    stride = np.dtype(dtype).itemsize if stride is None else stride
    raw = np.zeros(count * stride + 3 * CACHE_LINE, np.uint8)
    start = CACHE_LINE + -raw.ctypes.data % CACHE_LINE
    return np.ndarray((count,), dtype, raw, start, (stride,))


def filled(struct: type[Struct], **fields: Any) -> AnyArray:
    """One record. An array stands for its address, and must be kept alive. None is 0."""
    record = allocate(struct.dtype)
    for name, value in fields.items():
        record[name] = address(value) if isinstance(value, np.ndarray) else value or 0
    return record


def address(items: AnyArray) -> int:
    return items.ctypes.data


# For compiled code. Where these take an address, it may be a struct, an array or a number.


def shifted(builder: Any, address: Any, offset: Any) -> Any:
    offset = INT64(offset) if isinstance(offset, int) else offset
    return builder.gep(address, [offset], inbounds=True)


def as_pointer(builder: Any, address: Any) -> Any:
    is_number = isinstance(address.type, ir.IntType)
    return builder.inttoptr(address, ir.IntType(8).as_pointer()) if is_number else address


def reinterpret_as(target: Any, only_from: Any = object) -> Callable[[Any], Any]:
    return instruction(target, only_from)(as_pointer)


def pointer_to(struct: type[Item]) -> Callable[[Any], Item]:
    """A function that takes an address as this struct."""
    return reinterpret_as(field_of(struct).type)


def array_at(item: Any) -> Callable[[Any], Array[Any]]:
    """A function that takes an address as an array of this item."""
    return reinterpret_as(field_of(Array[item]).type)


as_int32s = array_at(np.int32)
as_int64s = array_at(np.int64)
as_floats = array_at(np.float64)


@instruction(int, object)
def address_of(builder: Any, struct: Any) -> Any:
    return builder.ptrtoint(struct, INT64)


@instruction(types.void, object, object, int)
def copy_bytes(builder: Any, target: Any, source: Any, size: Any) -> None:
    memcpy(builder, as_pointer(builder, target), as_pointer(builder, source), size, 1)


@instruction(types.void, object, types.uint8, int)
def fill_bytes(builder: Any, target: Any, byte: Any, size: Any) -> None:
    memset(builder, as_pointer(builder, target), size, byte)


@instruction(int, int, object, object)
def call(builder: Any, function: Any, first: Any, second: Any) -> Any:
    """Call the compiled function at an address. What it raises reaches our own caller."""
    return call_address(builder, function, first, second)


@instruction(types.void, int)
def prefetch(builder: Any, place: Any) -> None:
    """Start to fetch the cache line at an address. Any address is safe."""
    flags = map(INT32, (0, 3, 1))  # To be read, to be kept in every cache, and as data.
    call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), as_pointer(builder, place), *flags)


@instruction(types.void)
def never_inline(builder: Any) -> None:
    """Keep the calling function out of its callers, to spare the hot path and the compiler."""
    builder.function.attributes.discard("alwaysinline")
    builder.function.attributes.add("noinline")


# What follows teaches Numba the attribute and index syntax.


@extending.lower_getattr_generic(StructType)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, struct: StructType, base: Any, name: str) -> Any:
    field = struct.fields[name]
    return field.read(builder, shifted(builder, base, field.offset), field.type)


@extending.lower_setattr_generic(StructType)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    field = signature.args[0].fields[name]
    base, value = values
    if field.read is not read_stored:
        raise TypeError(f"'{name}' cannot be replaced; change what it holds instead")
    write_stored(builder, shifted(builder, base, field.offset), field.type, value)


def _item_address(builder: Any, items: ArrayType, start: Any, index: Any) -> Any:
    size = items.item.size if isinstance(items.item, StructType) else items.item.bitwidth // 8
    return shifted(builder, start, builder.mul(index, INT64(size)))


def _get_item(builder: Any, items: ArrayType, start: Any, index: Any) -> Any:
    read = _read_in_place if isinstance(items.item, StructType) else read_stored
    return read(builder, _item_address(builder, items, start, index), items.item)


def _set_item(builder: Any, items: ArrayType, start: Any, index: Any, value: Any) -> None:
    write_stored(builder, _item_address(builder, items, start, index), items.item, value)


_INDEXED = (ArrayType, types.Integer)
define_fields(StructType)
define_operator(operator.add, _INDEXED, lambda items, _: items(items, types.int64), _item_address)
define_operator(
    operator.getitem, _INDEXED, lambda items, _: widened(items.item)(items, types.int64), _get_item
)
define_operator(
    operator.setitem,
    (*_INDEXED, types.Type),
    lambda items, *_: types.void(items, types.int64, widened(items.item)),
    _set_item,
)
