"""Structs and tables, as code that is written with `vectors` reads and writes them."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from cardsim._engine.compiling.vectors import (
    Operand,
    Trace,
    Value,
    lane_type,
    number,
    spread,
)


class Items:
    """An unchecked array. An index gives one number; `row` gives one for each lane."""

    def __init__(self, start: Any, bits: int) -> None:
        """`start` is a pointer, or a `Value` that holds an address."""
        builder, kind = Trace.builder, ir.IntType(bits).as_pointer()
        is_address = isinstance(start, Value)
        self._start = (
            builder.inttoptr(start.code, kind) if is_address else builder.bitcast(start, kind)
        )
        self._bits = bits

    def _place(self, index: Operand) -> Any:
        return Trace.builder.gep(self._start, [(number(0) + index).code], inbounds=True)

    def __add__(self, skipped: Operand) -> "Items":
        return Items(self._place(skipped), self._bits)

    def __getitem__(self, index: Operand) -> Value:
        return Value(Trace.builder.load(self._place(index))).to(64)

    def __setitem__(self, index: Operand, value: Operand) -> None:
        # To the processor this is a plain store. It stops LLVM from "vectorising" a loop of them.
        item = (number(0) + value).to(self._bits).code
        Trace.builder.store_atomic(item, self._place(index), "unordered", self._bits // 8)

    def _row(self, row: Operand) -> Any:
        place = self._place(row * Trace.vector.width)
        return Trace.builder.bitcast(place, lane_type(self._bits).as_pointer())

    def row(self, row: Operand = 0) -> Value:
        return Value(Trace.builder.load(self._row(row), align=self._bits // 8))

    def set_row(self, row: Operand, value: Operand) -> None:
        Trace.builder.store(spread(value, self._bits).code, self._row(row), align=self._bits // 8)


def room_for(rows: int, bits: int) -> Items:
    return Items(cgutils.alloca_once(Trace.builder, ir.ArrayType(lane_type(bits), rows)), bits)


def spilled(*rows: Value) -> Items:
    """Vectors put in memory, where single lanes can be read."""
    items = room_for(len(rows), rows[0].bits)
    for index, row in enumerate(rows):
        items.set_row(index, row)
    return items


class Fields:
    """A struct. A field reads as a number, a vector, or, with several rows, a list of them."""

    def __init__(self, dtype: np.dtype[Any], start: Any) -> None:
        vars(self).update(_dtype=dtype, _start=Items(start, 8))

    def _at(self, name: str, skipped: Operand = 0) -> Any:
        return self._start._place(skipped + self._dtype.fields[name][1])

    def items(self, name: str) -> Items:
        return Items(self._at(name), 8 * self._dtype[name].base.itemsize)

    def inner(self, name: str, index: Operand = 0) -> Any:
        """A struct inside this one, or one of an array of them."""
        dtype = self._dtype[name].base
        return Fields(dtype, self._at(name, index * dtype.itemsize))

    def __getattr__(self, name: str) -> Any:
        items, shape = self.items(name), self._dtype[name].shape
        if not shape:
            return items[0]
        rows = [items.row(row) for row in range(shape[0] // Trace.vector.width)]
        return rows if len(rows) > 1 else rows[0]

    def __setattr__(self, name: str, value: Any) -> None:
        if not self._dtype[name].shape:
            self.items(name)[0] = value
            return
        for row, each in enumerate(value if isinstance(value, list) else [value]):
            self.items(name).set_row(row, each)


def halves(pairs: Value) -> tuple[Value, Value]:
    bits = pairs.bits // 2
    return pairs.to(bits), (pairs >> bits).to(bits)
