"""Plain records that NumPy and compiled code share, declared once as annotated classes.

In compiled code a struct or an array field is a bare address. Unlike Numba's records and arrays
that means no reference counts, no negative-index checks, every integer read as an int64, and
room for a trailing array as long as the deck needs without changing the type.
"""

import inspect
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.core.typing import templates
from numba.extending import intrinsic, models, register_model

Item = TypeVar("Item")
CACHE_LINE = 64


class Array(Generic[Item]):
    """An unchecked array, as type checkers see it. Adding a number skips that many items."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> Item: ...
        def __setitem__(self, index: int, item: Item) -> None: ...
        def __add__(self, skipped: int) -> Self: ...


def typed_intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(definition))


class AddressType(types.Type):  # type: ignore[misc]
    """A Numba type that is one address at run time."""

    def __init_subclass__(cls) -> None:
        register_model(cls)(models.OpaqueModel)

    @property
    def key(self) -> str:
        return cast(str, self.name)


class ArrayType(AddressType):
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"Array[{item}]")


class Field(NamedTuple):
    """Where a field lies, its type in compiled code, and how to get it from that address."""

    offset: int
    type: Any
    read: Callable[[Any, Any, Any, Any], Any]


class StructType(AddressType):
    def __init__(self, name: str, fields: dict[str, Field], size: int) -> None:
        self.fields, self.size = fields, size
        super().__init__(name)


def _widened(stored: Any) -> Any:
    return types.int64 if isinstance(stored, types.Integer) else stored


def _typed_pointer(context: Any, builder: Any, address: Any, stored: Any) -> Any:
    return builder.bitcast(address, context.get_data_type(stored).as_pointer())


def read_stored(context: Any, builder: Any, address: Any, stored: Any) -> Any:
    value = context.unpack_value(builder, stored, _typed_pointer(context, builder, address, stored))
    widened = _widened(stored)
    return value if widened == stored else context.cast(builder, value, stored, widened)


def read_in_place(context: Any, builder: Any, address: Any, stored: Any) -> Any:
    return address


def _write(context: Any, builder: Any, address: Any, stored: Any, value: Any, given: Any) -> None:
    value = context.cast(builder, value, given, stored)
    context.pack_value(builder, stored, value, _typed_pointer(context, builder, address, stored))


def shifted(builder: Any, address: Any, offset: Any) -> Any:
    offset = ir.IntType(64)(offset) if isinstance(offset, int) else offset
    return builder.gep(address, [offset], inbounds=True)


class _Declaration(NamedTuple):
    dtype: np.dtype[Any]
    type: Any
    read: Callable[[Any, Any, Any, Any], Any]


def _describe(item: Any) -> tuple[np.dtype[Any], Any]:
    if issubclass(item, Struct):
        return item.dtype, item.numba_type
    return np.dtype(item), numba.from_dtype(np.dtype(item))


def array(item: Any, length: int) -> Any:
    """Declare an array held inside the struct. One of length 0 may end it, and run on past it."""
    dtype, item_type = _describe(item)
    return _Declaration(np.dtype((dtype, (length,))), ArrayType(item_type), read_in_place)


def array_elsewhere(item: Any) -> Any:
    """Declare the address of an array. Python stores it as a number."""
    return _Declaration(np.dtype(np.int64), ArrayType(_describe(item)[1]), read_stored)


def elsewhere(struct: type["Struct"]) -> Any:
    """Declare the address of another struct. Python stores it as a number."""
    return _Declaration(np.dtype(np.int64), struct.numba_type, read_stored)


class Struct:
    """Base of the records. A field with no declaration is a number, or a struct held inside.

    A subclass of a struct begins with its parent's fields, at the same offsets.
    """

    dtype: ClassVar[np.dtype[Any]]
    numba_type: ClassVar[StructType]
    _declarations: ClassVar[dict[str, _Declaration]] = {}

    def __init_subclass__(cls) -> None:
        declared = dict(cls._declarations)
        for name, annotation in inspect.get_annotations(cls).items():
            if name in vars(cls):
                declared[name] = vars(cls)[name]
            elif annotation is int:
                declared[name] = _Declaration(np.dtype(np.int64), types.int64, read_stored)
            elif annotation is float:
                declared[name] = _Declaration(np.dtype(np.float64), types.float64, read_stored)
            else:
                declared[name] = _Declaration(*_describe(annotation), read_in_place)
        cls._declarations = declared
        cls.dtype = np.dtype([(name, each.dtype) for name, each in declared.items()], align=True)
        offsets = cast(Any, cls.dtype.fields)
        fields = {
            name: Field(offsets[name][1], each.type, each.read) for name, each in declared.items()
        }
        # Numba takes two types of one name for the same.
        cls.numba_type = StructType(f"{cls.__module__}.{cls.__name__}", fields, cls.dtype.itemsize)


def pointer_to(struct: type[Item]) -> Callable[[Any], Item]:
    """A function for compiled code that takes an address, or any struct, as this struct."""
    return reinterpret_as(cast(Any, struct).numba_type)


def array_at(item: Any) -> Callable[[Any], Array[Any]]:
    """A function for compiled code that takes an address as an array of this item."""
    return reinterpret_as(ArrayType(_describe(item)[1]))


def reinterpret_as(target: Any, only_from: Any = None) -> Callable[[Any], Any]:
    def reinterpret(typing: Any, source: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _as_pointer(builder, arguments[0])

        return target(only_from or source), generate

    return typed_intrinsic(reinterpret)


def _as_pointer(builder: Any, address: Any) -> Any:
    is_number = isinstance(address.type, ir.IntType)
    return builder.inttoptr(address, cgutils.voidptr_t) if is_number else address


@typed_intrinsic
def address_of(typing: Any, struct: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(arguments[0], ir.IntType(64))

    return types.int64(struct), generate


@typed_intrinsic
def copy_bytes(typing: Any, target: Any, source: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, source = (_as_pointer(builder, address) for address in arguments[:2])
        cgutils.raw_memcpy(builder, target, source, arguments[2], 1)

    return types.void(target, source, types.int64), generate


@typed_intrinsic
def fill_bytes(typing: Any, target: Any, byte: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.memset(builder, _as_pointer(builder, arguments[0]), arguments[2], arguments[1])

    return types.void(target, types.uint8, types.int64), generate


@typed_intrinsic
def call(typing: Any, function: Any, first: Any, second: Any) -> Any:
    """Call the compiled function at an address. What it raises reaches our own caller."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convention, argument_types = context.call_conv, signature.args[1:]
        function_type = convention.get_function_type(types.int64, argument_types)
        callee = builder.inttoptr(arguments[0], function_type.as_pointer())
        status, result = convention.call_function(
            builder, callee, types.int64, argument_types, arguments[1:]
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, types.unliteral(first), types.unliteral(second)), generate


@typed_intrinsic
def prefetch(typing: Any, place: Any) -> Any:
    """Start to fetch the cache line at an address. Any address is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [_as_pointer(builder, arguments[0]), flag(0), flag(3), flag(1)])

    return types.void(types.int64), generate


@typed_intrinsic
def never_inline(typing: Any) -> Any:
    """Keep the calling function out of its callers, to spare the hot path and the compiler."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.function.attributes.discard("alwaysinline")
        builder.function.attributes.add("noinline")

    return types.void(), generate


def whole_lines(size: int) -> int:
    return -(-size // CACHE_LINE) * CACHE_LINE


def allocate(dtype: Any, count: int = 1, stride: int | None = None) -> np.ndarray[Any, Any]:
    """Zeroed items, `stride` bytes apart, on cache lines that no other thread writes to."""
    stride = np.dtype(dtype).itemsize if stride is None else stride
    raw = np.zeros(count * stride + 3 * CACHE_LINE, np.uint8)
    start = CACHE_LINE + -raw.ctypes.data % CACHE_LINE
    return np.ndarray((count,), dtype, raw, start, (stride,))


def filled(struct: type[Struct], **fields: Any) -> np.ndarray[Any, Any]:
    """One record. An array stands for its address, and must be kept alive. None is 0."""
    record = allocate(struct.dtype)
    for name, value in fields.items():
        record[name] = address(value) if isinstance(value, np.ndarray) else value or 0
    return record


def address(items: np.ndarray[Any, Any]) -> int:
    return items.ctypes.data


# What follows teaches Numba the attribute and index syntax.


@templates.infer_getattr
class _FieldTyping(templates.AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        return struct.fields[name].type if name in struct.fields else None


@imputils.lower_getattr_generic(StructType)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, struct: StructType, base: Any, name: str) -> Any:
    field = struct.fields[name]
    return field.read(context, builder, shifted(builder, base, field.offset), field.type)


@imputils.lower_setattr_generic(StructType)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    field = signature.args[0].fields[name]
    if field.read is not read_stored:
        raise TypeError(f"'{name}' cannot be replaced; change what it holds instead")
    place = shifted(builder, arguments[0], field.offset)
    _write(context, builder, place, field.type, arguments[1], signature.args[1])


def _item_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    item = signature.args[0].item
    size = item.size if isinstance(item, StructType) else item.bitwidth // 8
    return shifted(builder, arguments[0], builder.mul(arguments[1], arguments[1].type(size)))


def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    item = signature.args[0].item
    read = read_in_place if isinstance(item, StructType) else read_stored
    return read(context, builder, _item_address(context, builder, signature, arguments), item)


def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    place = _item_address(context, builder, signature, arguments)
    _write(context, builder, place, signature.args[0].item, arguments[2], signature.args[2])


def _register_operator(
    operation: Any, signature_for: Callable[[Any], Any], generate: Any, *value: Any
) -> None:
    class Typing(templates.AbstractTemplate):  # type: ignore[misc]
        def generic(self, arguments: Any, keywords: Any) -> Any:
            if isinstance(arguments[0], ArrayType) and isinstance(arguments[1], types.Integer):
                return signature_for(arguments[0])
            return None

    templates.infer_global(operation)(Typing)
    imputils.lower_builtin(operation, ArrayType, types.Integer, *value)(generate)


_register_operator(operator.add, lambda items: items(items, types.int64), _item_address)
_register_operator(
    operator.getitem, lambda items: _widened(items.item)(items, types.int64), _get_item
)
_register_operator(
    operator.setitem,
    lambda items: types.void(items, types.int64, _widened(items.item)),
    _set_item,
    types.Any,
)
