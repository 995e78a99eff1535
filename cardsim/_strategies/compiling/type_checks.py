"""Refusing what Numba would round without a word, and explaining what it cannot compile."""

import re
from typing import Any

from numba import types
from numba.core import compiler, compiler_machinery, errors, ir, typed_passes
from numba.extending import overload

from cardsim._common.errors import WordedError
from cardsim._common.messages import Message
from cardsim._engine.compiling.jit import ENGINE_OPTIONS
from cardsim._engine.compiling.structs import StructType
from cardsim._strategies.api.base import BaseStrategy, attributes_of
from cardsim._strategies.compiling.tracing import TracingLowering, is_tracing

# A value fits an attribute whose type is at least as wide.
_WIDTHS = {types.Boolean: 1, types.Integer: 2, types.Float: 3}


class CannotCompileError(WordedError):
    pass


def as_move(answer: Any) -> int:
    raise NotImplementedError("only compiled code calls this")


@overload(as_move, jit_options=ENGINE_OPTIONS, strict=False)  # type: ignore[untyped-decorator]
def _as_move_by_type(answer: Any) -> Any:
    """Left to itself, Numba would round a float or a bool to some move without a word."""

    def whole(answer: Any) -> Any:
        return answer

    def perhaps_whole(answer: Any) -> Any:
        if answer is None:
            raise TypeError("choose returned None, not a move number")
        return answer + 0

    def not_whole(answer: Any) -> Any:
        if len(()) == 0:
            raise TypeError("choose must return a move number, which is a whole number")
        return 0

    if isinstance(answer, types.Optional) and isinstance(answer.type, types.Integer):
        return perhaps_whole
    return whole if isinstance(answer, types.Integer) else not_whole


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=True)
class _KeepAttributeTypes(compiler_machinery.AnalysisPass):  # type: ignore[misc]
    """Numba passes on only an error's text, which `_in_plain_words` makes a message of."""

    _name = "cardsim_keep_attribute_types"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for store in block.find_insts(ir.SetAttr):
                owner, given = state.typemap[store.target.name], state.typemap[store.value.name]
                if isinstance(owner, types.Record):
                    continue
                if not isinstance(owner, StructType):
                    raise errors.TypingError(f"read-only {store.attr}", loc=store.loc)
                held = owner.fields[store.attr].type
                if _WIDTHS.get(type(types.unliteral(given)), 0) > _WIDTHS.get(type(held), 3):
                    raise errors.TypingError(f"rounds {store.attr}: {given} to {held}", store.loc)
        return False


class GuardedCompiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_KeepAttributeTypes, typed_passes.NopythonTypeInference)
        if is_tracing.get():
            lowerings = {typed_passes.NativeLowering: TracingLowering}
            pipeline.passes = [(lowerings.get(each, each), text) for each, text in pipeline.passes]
        pipeline.finalize()
        return [pipeline]


def explain(problem: Exception, strategy: BaseStrategy) -> Message:
    """The cause and the user's own line, out of Numba's many screens."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(problem))
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    causes = [line for line in lines if not line.startswith("Failed in")][:3] or [repr(problem)]
    cause = _in_plain_words(" ".join(causes) if causes[0].endswith(":") else causes[0], strategy)
    for path, line in re.findall(r'File "(.+?)", line (\d+)', text):
        if "cardsim/_" not in path.replace("\\", "/") and "site-packages" not in path:
            return Message(
                "common.at_line",
                "{problem} ({file}, line {line})",
                problem=cause,
                file=path,
                line=int(line),
            )
    return cause


def _in_plain_words(cause: str, strategy: BaseStrategy) -> Message:
    own, attributes = re.escape(type(strategy).__name__), attributes_of(strategy)
    pattern = rf"Unknown attribute '(\w+)' of type {own}\(|setattr: \({own}\(.*\)\.(\w+) ="
    if match := re.search(pattern, cause):
        name = match[1] or match[2]
        if isinstance(attributes.get(name), BaseStrategy):
            return Message(
                "strategy.inner_not_compiled",
                "self.{name} is a {kind} strategy, not a compiled one",
                name=name,
                kind=attributes[name]._kind,
            )
        if name in attributes:
            kind = type(attributes[name]).__name__
            return Message(
                "strategy.attribute_type",
                "self.{name} is a {kind}. Make it a number or a NumPy array",
                name=name,
                kind=kind,
            )
        wording = (
            Message(
                "strategy.method_called",
                "self.{name} is a method. Make it a function outside the class",
            )
            if hasattr(strategy, name)
            else Message(
                "strategy.no_attribute",
                "self.{name} does not exist. Give it a first value in prepare",
            )
        )
        return wording.with_values(name=name)
    if match := re.search(r"read-only (\w+)$", cause):
        return Message("strategy.read_only", "'{name}' cannot be changed", name=match[1])
    if match := re.search(r"rounds (\w+): (.+) to (\w+)$", cause):
        return Message(
            "strategy.would_round",
            "self.{name} starts as {held}, so it would round this {given}. Start it with a value "
            "of the right type, such as 0.0",
            name=match[1],
            given=match[2],
            held=match[3],
        )
    if "'World' of type Module" in cause or "global name 'World'" in cause:
        return Message(
            "strategy.world_in_choose",
            "a world cannot be made here. Make it in prepare: self.world = cardsim.World()",
        )
    if re.match(r"Invalid use of (int64|bool) with parameters", cause):
        return Message(
            "strategy.number_called", "a number is called like a function. Leave out the brackets"
        )
    return Message("common.text", "{text}", text=cause)
