"""Reading Python's syntax. Each call of a function has a `Call`, which writes out its body."""

import ast
import builtins
import functools
import inspect
import operator
import sys
from collections import ChainMap
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any, cast

from cardsim._common import AnyFunction, Data, Line, Message
from cardsim._engine import compiled

from ..api.base import CompiledStrategy, attributes_of
from ..api.compiled_view import CompiledView
from ..api.plain_view import View
from ..users_code import refusal
from .library import functions, methods
from .library.view import TranslatedView
from .meanings import (
    ITEMS,
    NONE,
    NOTHING,
    Bound,
    Function,
    Generator,
    InAnyOrder,
    Known,
    Meaning,
    Pack,
    Slot,
    Super,
    as_generator_function,
    assigned_names,
    gets_used_up,
    own_nodes,
)
from .runtime import containers, heap
from .runtime.arithmetic import MATH, OPERATORS
from .sources import Definition
from .writer import Translation, Writer, is_data, number_in

Visit = Callable[[Meaning], object]
_DEEPEST = 30
_COMPREHENSIONS = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}
_LIBRARY = ("cardsim._strategies.translating.library", "cardsim._engine.scalar.events")
_RUNTIME = "cardsim._strategies.translating.runtime"
_IN_LIBRARY = ("builtins", "collections", "itertools", "math", "statistics")
_FOREIGN = {*sys.stdlib_module_names, "cardsim", "numpy"} - {"__main__"}
# These are methods even where they are not called, as in `key=counts.get`.
_KEY_METHODS = ("get", "count", "index")
# Unlike `enumerate` or `zip`, these make the same of an item wherever it stands.
_ITEM_BY_ITEM = functions.map, functions.filter, functions.iter, functions._only_once, methods.items
_as_action = functools.cache(compiled)


def translate(translation: Translation, view: TranslatedView) -> None:
    """Fill in its program."""
    start = Call(translation, None, _function_of(translation, TranslatedView._decide), {})
    start.copy(start.call(start.attribute(Known(view), "_decide"), [Known(translation.strategy)]))


def _function_of(translation: Translation, function: Any) -> Function:
    if not (node := translation.sources.definition(function)):
        problem = Message(
            "strategy.no_source",
            "the source of {name} cannot be found, or has been edited since it was run. Put it in "
            "a file or a notebook, and run that again",
            name=function.__name__,
        )
        raise refusal(problem)
    return Function(node, inspect.signature(function, follow_wrapped=False), function, {})


def _known(value: Any) -> Known:
    """One of Python's own functions becomes the library's."""
    is_pythons = callable(value) and str(getattr(value, "__module__", "")) in _IN_LIBRARY
    return Known(
        vars(functions).get(getattr(value, "__name__", ""), value) if is_pythons else value
    )


def _is_users(function: Function) -> bool:
    return not function.home.__module__.startswith(_LIBRARY)


def _reads_variables(maker: Meaning) -> bool:
    """Whether a function may give something else when it is called again."""
    if isinstance(maker, Function):
        names = [node for node in ast.walk(maker.node) if isinstance(node, ast.Name)]
        return any(name.id in maker.outer and isinstance(name.ctx, ast.Load) for name in names)
    return isinstance(maker, Bound)


class Call(Writer):
    def __init__(
        self,
        translation: Translation,
        caller: "Call | None",
        function: Function,
        arguments: dict[str, Meaning],
    ) -> None:
        self.node = function.node
        self.function = function
        file = translation.sources.file_of(function.home)[0] if _is_users(function) else None
        super().__init__(translation, caller, file)
        self.depth: int = caller.depth + 1 if caller else 0
        if self.depth > _DEEPEST:
            problem = Message("strategy.recursion", "a function cannot call itself. Use a loop")
            raise refusal(problem, self.place)
        self.end, self.result = self.program.new_number(), self.new_slot()
        self.loops: list[tuple[int, int]] = []  # Where `continue` and `break` go.
        self.on_yield: Visit | None = None
        self.needs_order = True

        nodes = own_nodes(function.node)
        outer = [name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names]
        self.assignments = [*arguments, *assigned_names(ast.walk(function.node))]
        self.variables = ChainMap(dict(arguments), function.outer)
        for name in dict.fromkeys([*assigned_names(nodes), *arguments]):
            is_reassigned = name not in arguments or self.assignments.count(name) > 1
            if is_reassigned and name not in outer:
                self.variables[name] = self.copy(arguments.get(name, NOTHING))

    # Calls.

    def call(
        self, callee: Meaning, given: Sequence[Meaning], keywords: dict[str, Meaning] | None = None
    ) -> Meaning:
        match callee, given:
            case Bound(function, owner), _:
                return self.call(function, [owner, *given], keywords)
            case Function(), _:
                return self._enter(callee, self._bound(callee.signature, given, keywords))
            case Known(builtins.super), []:
                owner = self.variables[next(iter(self.function.signature.parameters))]
                return Super(owner, self.look_up("__class__").value)  # type: ignore[arg-type, union-attr]
            case Known(builtins.getattr), [Known(owner), Known(name), default]:
                if owner is self.translation.strategy:
                    return self._recall(name, lambda: default)
            case Known(functions.float), [Known(str() as text)]:
                return Known(float(text))
            case Known(functions.list), [Slot() as container]:
                return self.run(containers.as_list, container)
            case Known(functions.defaultdict), [maker] if _reads_variables(maker):
                problem = Message(
                    "strategy.changing_default",
                    "a defaultdict's default cannot use a variable. Use a dict's setdefault",
                )
                raise refusal(problem, self.place)
            case Known(functions._in_any_order), [items]:
                return InAnyOrder(items)
            case Known(CompiledStrategy() as inner), [Known(TranslatedView()) as view]:
                memory = Known(self.translation.memory_of(inner))
                return self.call(self._member(view, "_choice_of"), [memory])
            case Known(type() as kind), _ if hasattr(kind, "_fields"):  # A named tuple.
                parts = self._bound(inspect.signature(kind), given, keywords).values()
                example = Known(kind(*[0] * len(parts)))
                return self.run(containers.shaped_like, Pack(tuple(parts)), example)
            case Known(function), _ if callable(function):
                return self._call_python(function, given, keywords)
        raise self.unsupported()

    def _call_python(self, function: Any, given: Sequence[Meaning], keywords: Any) -> Meaning:
        home = str(getattr(function, "__module__", ""))
        if home == CompiledView.__module__:
            return self.run(_as_action(function), *given[1:])
        if (function in MATH or home.startswith(_RUNTIME)) and not keywords:
            return self.run(MATH.get(function, function), *given)
        is_foreign = home.partition(".")[0] in _FOREIGN and not home.startswith(_LIBRARY)
        if is_foreign or not isinstance(function, FunctionType):
            raise self.unsupported()
        return self.call(_function_of(self.translation, function), given, keywords)

    def _bound(
        self, signature: inspect.Signature, given: Sequence[Meaning], keywords: Any
    ) -> dict[str, Meaning]:
        try:
            bound = signature.bind(*given, **keywords or {})
        except TypeError:
            raise self.unsupported() from None
        bound.apply_defaults()
        for name, parameter in signature.parameters.items():
            if parameter.kind is parameter.VAR_POSITIONAL:
                bound.arguments[name] = Pack(bound.arguments[name])
            elif not isinstance(bound.arguments[name], Meaning):
                bound.arguments[name] = _known(bound.arguments[name])
        return bound.arguments

    def _enter(self, function: Function, arguments: dict[str, Meaning]) -> Meaning:
        is_comprehension = ITEMS in arguments
        if _is_users(function) and not is_comprehension:
            arguments = {name: self._guarded(given) for name, given in arguments.items()}
        if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(function.node)):
            return Generator(function, arguments, function.home in (functions.range, methods.items))
        return Call(self.translation, self, function, arguments).write_body()

    def _guarded(self, argument: Meaning) -> Meaning:
        """A generator is made to fail if the function goes through it twice."""
        if not gets_used_up(argument):
            return argument
        return self.call(Known(functions._only_once), [argument, self._list([])])

    def write_body(self) -> Meaning:
        match self.function.node.body:
            case (
                (ast.expr() as only)
                | [ast.Return(ast.expr() as only)]
                | [ast.Expr(ast.Constant()), ast.Return(ast.expr() as only)]
            ):
                return self.evaluate(only)
            case statements:
                self.execute(statements)
                self.copy(NONE, self.result)
        self.program.label(self.end)
        return self.result

    def _inner_function(self, node: Definition) -> Function:
        if node.args.vararg or node.args.kwonlyargs or getattr(node, "decorator_list", None):
            raise self.unsupported()
        names = [argument.arg for argument in node.args.args]
        empty = inspect.Parameter.empty
        defaults = [empty] * len(names) + list(map(self.evaluate, node.args.defaults))
        parameters = [
            inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default)
            for name, default in zip(names, defaults[len(node.args.defaults) :], strict=True)
        ]
        return Function(node, inspect.Signature(parameters), self.function.home, self.variables)

    def loop(self, items: Meaning, visit: Visit, needs_order: bool = True) -> None:
        match items:
            case InAnyOrder():
                self.loop(items.items, visit, False)
            case Pack():
                for item in items.items:
                    visit(item)
            case Generator(function, arguments):
                generator = Call(self.translation, self, function, arguments)
                generator.on_yield = visit
                takes_items_singly = ITEMS in arguments or function.home in _ITEM_BY_ITEM
                generator.needs_order = needs_order or not takes_items_singly
                generator.write_body()
            case _:
                container = self.slot_of(items)
                index = self.copy(Known(0))

                def visit_next() -> None:
                    pair = self.run(containers.next_item, container, index)
                    item, onward = cast(Pack, pair).items
                    self.copy(onward, index)
                    visit(item)

                self.run(containers.begin_loop, container, Known(needs_order))
                has_item = functools.partial(self.run, containers.has_item, container, index)
                self.repeat_while(has_item, visit_next)

    def slot_of(self, meaning: Meaning) -> Slot:
        if isinstance(meaning, Generator):
            meaning = self.call(Known(functions.list), [meaning])
        return super().slot_of(meaning)

    # Names and attributes.

    def look_up(self, name: str) -> Meaning:
        if meaning := self.variables.get(name):
            # A variable may change while the rest of the expression is worked out.
            return self.copy(meaning) if isinstance(meaning, Slot) else meaning
        home = self.function.home
        if name in home.__code__.co_freevars and home.__closure__:
            return _known(home.__closure__[home.__code__.co_freevars.index(name)].cell_contents)
        for namespace in home.__globals__, vars(builtins):
            if name in namespace:
                return _known(namespace[name])
        raise no_such_name(name, self.place)

    def attribute(self, owner: Meaning, name: str, is_called: bool = False) -> Meaning:
        match owner:
            case Super(instance, after):
                return self._member(instance, name, after)
            case Known(TranslatedView()) if self.file and not hasattr(View, name):
                raise no_such_name(name, self.place)
            case Known(value) if self._is_strategy(owner) or isinstance(value, TranslatedView):
                return self._member(owner, name)
            case Known(CompiledStrategy()) if name == "choose":
                return owner
            case Known(value) if not is_data(value):
                if name == "choose" or not hasattr(value, name):
                    raise self.unsupported()
                return _known(getattr(value, name))
        if is_called or name in _KEY_METHODS:
            if name.startswith("_") or not hasattr(methods, name):
                raise self.unsupported()
            return Bound(Known(getattr(methods, name)), self.slot_of(owner))
        self.translation.first_reads.setdefault(name, self.place)
        return self.run(containers.attribute, owner, number_in(self.translation.attributes, name))

    def _member(self, owner: Known, name: str, after: type = object) -> Meaning:
        """Of the strategy or the view. With `after`, of one of the classes that follow that."""
        classes = type(owner.value).__mro__
        classes = classes if after is object else classes[classes.index(after) + 1 :]
        match member := next((vars(kind)[name] for kind in classes if name in vars(kind)), None):
            case FunctionType():
                return Bound(Known(member), owner)
            case property():
                return self.call(Known(member.fget), [owner])
            case staticmethod():
                return Known(member.__func__)
        value = getattr(owner.value, name, None)
        if not self._is_strategy(owner) or not is_data(value):
            return _known(value)
        missing = f"self.{name} has not been set"
        return self._recall(name, lambda: self.fail(AttributeError, missing))

    def _recall(self, name: str, if_unset: Callable[[], Meaning]) -> Meaning:
        value = self.run(containers.recall, number_in(self.translation.on_self, name))
        if name in attributes_of(self.translation.strategy):
            return value
        is_unset = self.run(containers.is_same, value, Known(functions.UNSET))
        return self.choice(is_unset, if_unset, lambda: value)

    # Expressions.

    def evaluate(self, node: ast.expr | None) -> Meaning:
        if node is None:
            return NONE
        outer = self.node
        self.node = node
        meaning = self._meaning_of(node)
        self.node = outer
        return meaning

    def _meaning_of(self, node: ast.expr) -> Meaning:
        match node:
            case ast.Constant(value):
                return Known(value)
            case ast.Name(name):
                return self.look_up(name)
            case ast.Attribute(owner, name):
                return self.attribute(self.evaluate(owner), name)
            case ast.Subscript(owner, ast.Slice(start, stop, step)):
                parts = list(map(self.evaluate, (owner, start, stop, step)))
                return self.call(Known(functions._sliced), parts)
            case ast.Subscript(owner, key):
                return self.run(containers.get, self.evaluate(owner), self.evaluate(key))
            case ast.Call(function, arguments, keywords):
                if isinstance(function, ast.Attribute):
                    callee = self.attribute(self.evaluate(function.value), function.attr, True)
                else:
                    callee = self.evaluate(function)
                given = self._pack(arguments).items
                named = {str(keyword.arg): self.evaluate(keyword.value) for keyword in keywords}
                return self.call(callee, given, named)
            case ast.BinOp(left, kind, right) if type(kind) in OPERATORS:
                return self.run(OPERATORS[type(kind)], self.evaluate(left), self.evaluate(right))
            case ast.UnaryOp(ast.Not(), operand):
                return self._negated(self.evaluate(operand))
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                signed = MATH[operator.neg if isinstance(sign, ast.USub) else operator.pos]
                return self.run(signed, self.evaluate(operand))
            case ast.BoolOp(kind, [first, *rest]):
                meaning = self.evaluate(first)
                later = ast.copy_location(ast.BoolOp(kind, rest), node) if rest[1:] else rest[0]
                ways = lambda: self.evaluate(later), lambda: meaning
                return self.choice(meaning, *(ways if isinstance(kind, ast.And) else ways[::-1]))
            case ast.Compare(left, kinds, others):
                return self._chain(self.evaluate(left), kinds, others)
            case ast.IfExp(test, if_true, if_false):
                ways = lambda: self.evaluate(if_true), lambda: self.evaluate(if_false)
                return self.choice(self.evaluate(test), *ways)
            case ast.NamedExpr(target, value):
                self.assign(target, meaning := self.evaluate(value))
                return meaning
            case ast.Lambda():
                return self._inner_function(node)
            case ast.Tuple(items):
                return self._pack(items)
            case ast.List(items):
                return self._list(items)
            case ast.Set(items):
                return self.call(Known(functions.set), [self._list(items)])
            case ast.Dict(keys, values) if all(keys):
                made = self.run(containers.new_dict, Known(heap.DICT), NONE)
                for pair in zip(keys, values, strict=True):
                    self.run(containers.put, made, *map(self.evaluate, pair))
                return made
            case ast.GeneratorExp() | ast.ListComp() | ast.SetComp() | ast.DictComp():
                source = self.evaluate(node.generators[0].iter)
                made = self.call(self._inner_function(as_generator_function(node)), [source])
                gather = _COMPREHENSIONS.get(type(node))
                return self.call(_known(gather), [made]) if gather else made
        raise self.unsupported()

    def _pack(self, nodes: Sequence[ast.expr]) -> Pack:
        items = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                items.append(self.evaluate(node))
            elif isinstance(pack := self.evaluate(node.value), Pack):
                items += pack.items
            else:
                raise self.unsupported()
        return Pack(tuple(items))

    def _list(self, nodes: Sequence[ast.expr]) -> Meaning:
        made = self.run(heap.new, Known(heap.LIST), Known(len(nodes) or 8))
        add = functools.partial(self.run, heap.push, made)
        for node in nodes:
            if isinstance(node, ast.Starred):
                self.loop(self.evaluate(node.value), add)
            else:
                add(self.evaluate(node))
        return made

    def _negated(self, meaning: Meaning) -> Meaning:
        if isinstance(meaning, Slot):
            return self.run(containers.is_false, meaning)
        return self.choice(meaning, lambda: Known(False), lambda: Known(True))

    def _chain(self, left: Meaning, kinds: list[ast.cmpop], others: list[ast.expr]) -> Meaning:
        right = self.evaluate(others[0])
        holds = self._compared(left, kinds[0], right)
        if len(kinds) == 1:
            return holds
        return self.choice(holds, lambda: self._chain(right, kinds[1:], others[1:]), lambda: holds)

    def _compared(self, left: Meaning, kind: ast.cmpop, right: Meaning) -> Meaning:
        match kind:
            case ast.Lt() | ast.GtE():
                holds = self.run(containers.is_less, left, right)
            case ast.Gt() | ast.LtE():
                holds = self.run(containers.is_less, right, left)
            case ast.Eq() | ast.NotEq():
                holds = self.run(containers.is_equal, left, right)
            case ast.In() | ast.NotIn():
                holds = self.run(containers.contains, right, left)
            case _:
                holds = self._is_same(left, right)
        is_opposite = isinstance(kind, ast.GtE | ast.LtE | ast.NotEq | ast.NotIn | ast.IsNot)
        return self._negated(holds) if is_opposite else holds

    def _is_same(self, left: Meaning, right: Meaning) -> Meaning:
        match left, right:
            case Known(one), Known(other):
                return Known(one is other)
            case Known(), _:
                return self._is_same(right, left)
            case _, Known(int() | float()):  # Compiled code cannot tell True from 1.
                problem = Message(
                    "strategy.is_number", "`is` cannot test for True, False or a number. Use =="
                )
                raise refusal(problem, self.place)
            case Slot(), _ if right != Known(...):
                return self.run(containers.is_same, left, right)
        return Known(False)

    # Statements.

    def execute(self, statements: Sequence[ast.stmt]) -> Meaning:
        outer = self.node
        for statement in statements:
            self.node = statement
            self._execute(statement)
        self.node = outer
        return NOTHING

    def _execute(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Pass() | ast.Nonlocal() | ast.AnnAssign(value=None):
                pass
            case ast.Expr(ast.Yield(value)) if self.on_yield:
                self.on_yield(self.evaluate(value))
            case ast.Expr(ast.YieldFrom(items)) if self.on_yield:
                self.loop(self.evaluate(items), self.on_yield, self.needs_order)
            case ast.Expr(value):
                self.evaluate(value)
            case ast.Assign(targets, value):
                meaning = self.evaluate(value)
                for target in targets:
                    self.assign(target, meaning)
            case ast.AnnAssign(target, _, value):
                self.assign(target, self.evaluate(value))
            case ast.AugAssign(target, kind, value) if type(kind) in OPERATORS:
                self._update(target, OPERATORS[type(kind)], value)
            case ast.Delete([ast.Subscript(owner, key)]):
                self.call(Known(methods.pop), [self.evaluate(owner), self.evaluate(key)])
            case ast.FunctionDef(name):
                self._assign_name(name, self._inner_function(statement))
            case ast.Import() | ast.ImportFrom():
                imported: Data = {}
                exec(ast.unparse(statement), self.function.home.__globals__, imported)
                self.variables |= {name: _known(value) for name, value in imported.items()}
            case ast.Return(value):
                self.copy(self.evaluate(value), self.result)
                self.program.jump(self.end)
            case ast.If(test, body, otherwise):
                ways = lambda: self.execute(body), lambda: self.execute(otherwise)
                self.choice(self.evaluate(test), *ways)
            case ast.For() | ast.While():
                self._repeat(statement)
            case ast.Continue() | ast.Break():
                self.program.jump(self.loops[-1][isinstance(statement, ast.Break)])
            case ast.Assert(test):
                ways = lambda: NOTHING, lambda: self.fail(AssertionError, ast.unparse(test))
                self.choice(self.evaluate(test), *ways)
            case ast.Raise(ast.Call(ast.Name(name), [ast.Constant(text)])) if name in vars(
                builtins
            ):
                self.fail(vars(builtins)[name], str(text))
            case ast.Raise():
                self.fail(RuntimeError, ast.unparse(statement))
            case _:
                raise self.unsupported()

    def _repeat(self, statement: ast.For | ast.While) -> None:
        end = self.program.new_number()

        def write_body() -> None:
            self.loops.append((self.program.new_number(), end))
            self.execute(statement.body)
            self.program.label(self.loops.pop()[0])

        if isinstance(statement, ast.While):
            self.repeat_while(lambda: self.evaluate(statement.test), write_body)
        else:

            def visit(item: Meaning) -> None:
                self.assign(statement.target, item)
                write_body()

            self.loop(self.evaluate(statement.iter), visit, self.needs_order)
        self.execute(statement.orelse)
        self.program.label(end)

    def _update(self, target: ast.expr, operate: AnyFunction, value: ast.expr) -> None:
        def updated(old: Meaning) -> Meaning:
            return self.run(containers.in_place, old, self.run(operate, old, self.evaluate(value)))

        if isinstance(target, ast.Subscript):
            owner = self.evaluate(target.value)
            key = self.evaluate(target.slice)
            self.run(containers.put, owner, key, updated(self.run(containers.get, owner, key)))
        else:
            self.assign(target, updated(self.evaluate(target)))

    def assign(self, target: ast.expr, meaning: Meaning) -> None:
        match target, meaning:
            case ast.Name(name), _:
                self._assign_name(name, meaning)
            case ast.Tuple(targets) | ast.List(targets), Pack(items) if len(items) == len(targets):
                for inner, item in zip(targets, items, strict=True):
                    self.assign(inner, item)
            case ast.Tuple(targets) | ast.List(targets), _:
                whole = self.run(containers.to_unpack, meaning, Known(len(targets)))
                for index, inner in enumerate(targets):
                    self.assign(inner, self.run(containers.item, whole, Known(index)))
            case ast.Subscript(owner, key), _:
                self.run(containers.put, self.evaluate(owner), self.evaluate(key), meaning)
            case ast.Attribute(owner, name), _ if self._is_strategy(self.evaluate(owner)):
                self.run(containers.remember, number_in(self.translation.on_self, name), meaning)
            case _:
                raise self.unsupported()

    def _is_strategy(self, meaning: Meaning) -> bool:
        return isinstance(meaning, Known) and meaning.value is self.translation.strategy

    def _assign_name(self, name: str, meaning: Meaning) -> None:
        is_code = isinstance(meaning, Function | Bound) or (
            isinstance(meaning, Known) and not is_data(meaning.value)
        )
        if is_code and self.assignments.count(name) == 1:
            self.variables[name] = meaning
        elif self.file and gets_used_up(meaning):
            problem = Message(
                "strategy.generator_stored",
                "a generator cannot be given a name, since it is used up. Put list() round it",
            )
            raise refusal(problem, self.place)
        elif isinstance(slot := self.variables.get(name), Slot):
            self.copy(meaning, slot)
        else:
            raise self.unsupported()


def no_such_name(name: str, place: Line | None) -> Exception:
    problem = Message("strategy.no_such_name", "there is nothing called {name}", name=name)
    return refusal(problem, place)
