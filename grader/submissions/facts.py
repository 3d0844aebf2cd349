"""What one top-level statement binds, mentions and changes, read from its syntax."""

import ast
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_NO_CODE_IN = {"ctx", "op", "ops", "type_comment", "type_params"}
_NAMED_IN_QUERY = re.compile(r"@(\w+)")  # df.query("x > @limit")
_EDITS_ITS_OBJECT = re.compile(
    r"(append|appendleft|extend|insert|update|add|pop|popleft|remove|discard|clear|sort|reverse|fill|resize"
    r"|setdefault|push|(partial_)?fit(_\w+)?|set_(?!index|axis)\w+|add_(?!prefix|suffix)\w+|relabel)$"
)
_EDITS_ITS_ARGUMENT = {
    "shuffle",
    "fill_diagonal",
    "put",
    "putmask",
    "copyto",
    "setattr",
    "heappush",
    "heapify",
}


@dataclass(slots=True)
class Facts:
    """The bodies of functions count as part of the statement that defines them."""

    inert: bool = False  # running it does nothing but bind a function, a module or an immutable constant
    binds: set[str] = field(default_factory=set)
    rebinds: set[str] = field(default_factory=set)  # through `global`
    mentions: set[str] = field(default_factory=set)  # global names
    handed_on: set[str] = field(default_factory=set)  # used other than as `name(...)` or `name.attribute`
    attributes: set[str] = field(default_factory=set)
    called: set[tuple[str, ...]] = field(default_factory=set)  # such as ("np", "random", "seed")
    stored_into: set[str] = field(default_factory=set)  # the `a` of `a.b = ...` and `a[b] = ...`
    edits: set[str] = field(default_factory=set)  # those, and globals that a call plainly changes in place
    edits_own_names: bool = False  # such as a function's parameters
    defines: bool = False  # it is a function or a class, whose body runs later
    replaces: bool = False  # what it binds owes nothing to the old value, unless it mentions that
    alias_of: str = ""  # the `b` of `a = b`
    sets_attributes: bool = False  # of something other than `self`
    constants: set[Any] = field(default_factory=set)
    imports: dict[str, str] = field(default_factory=dict)  # dotted name to the name bound, or "*"


@lru_cache(maxsize=2048)
def study(node: ast.stmt) -> Facts:
    facts = Facts()
    scope = _Scope(facts)
    try:
        scope.walk(node)
        facts.inert = _is_inert(node)
    except RecursionError:
        scope.loads.add("exec")  # it could do anything
    facts.binds, facts.mentions = scope.stores, scope.loads
    edits = (facts.edits | facts.stored_into) - {""}
    facts.edits, facts.edits_own_names = edits & scope.loads, bool(edits - scope.loads - {"self"})
    facts.stored_into &= scope.loads
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Assign(value=ast.Lambda()):
            facts.defines = True
        case ast.Assign([ast.Name()], ast.Name(other)):
            facts.alias_of = other
    facts.replaces = isinstance(node, (ast.Assign, ast.AnnAssign, ast.ImportFrom))
    return facts


class _Scope:
    __slots__ = ("facts", "loads", "stores", "shared", "leaked")

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.loads: set[str] = set()
        self.stores: set[str] = set()
        self.shared: set[str] = set()  # declared global
        self.leaked: set[str] = set()  # by := out of a comprehension

    def walk(self, node: Any) -> None:
        kind = type(node)
        if kind is ast.Name:
            self.facts.handed_on.add(node.id)
            (self.loads if type(node.ctx) is ast.Load else self.stores).add(node.id)
        elif kind is ast.Constant:
            if type(node.value) is not bool:
                self.facts.constants.add(node.value)
            if type(node.value) is str and "@" in node.value:
                self.loads.update(_NAMED_IN_QUERY.findall(node.value))
        elif kind is list:
            for item in node:
                self.walk(item)
        elif kind is ast.Call:
            self.facts.called.add(chain := self._chain(node.func))
            self._note_edits(node, chain)
            self.walk(node.args)
            self.walk(node.keywords)
        elif kind is ast.Attribute or kind is ast.Subscript:
            root = self._chain(node)[0]
            if type(node.ctx) is not ast.Load:
                self.facts.stored_into.add(root)
                self.facts.sets_attributes |= kind is ast.Attribute and root != "self"
        elif kind in _SCOPES or kind in _COMPREHENSIONS or kind is ast.ClassDef:
            self._enter(node)
        elif isinstance(node, ast.AST):
            self._bind(node)
            for name in node._fields:
                if name not in _NO_CODE_IN:
                    self.walk(getattr(node, name, None))

    def _note_edits(self, call: ast.Call, chain: tuple[str, ...]) -> None:
        if chain[1:] and _EDITS_ITS_OBJECT.match(chain[-1]):
            self.facts.edits.add(chain[0])
        if chain[-1] in _EDITS_ITS_ARGUMENT and call.args:
            self.facts.edits.add(self._chain(call.args[0])[0])
        for keyword in call.keywords:
            if keyword.arg == "inplace" and getattr(keyword.value, "value", True):
                self.facts.edits.add(chain[0])
            elif keyword.arg == "out":
                self.facts.edits.add(self._chain(keyword.value)[0])

    def _chain(self, node: Any) -> tuple[str, ...]:
        """Walk `a.b[i].c`, and give ("a", "b", "c"). A root that is no name is ""."""
        kind = type(node)
        if kind is ast.Name:
            self.loads.add(node.id)
            return (node.id,)
        if kind is ast.Attribute:
            self.facts.attributes.add(node.attr)
            return (*self._chain(node.value), node.attr)
        if kind is ast.Subscript:
            self.walk(node.slice)
            return self._chain(node.value)
        self.walk(node)
        return ("",)

    def _bind(self, node: ast.AST) -> None:
        if not isinstance(node, _BINDERS):
            return
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    self._import(alias.name, alias.asname or alias.name.partition(".")[0])
            case ast.ImportFrom(module, aliases):
                for alias in aliases:
                    self._import(f"{module or ''}.{alias.name}".lstrip("."), alias.asname or alias.name)
            case ast.Global(names):
                self.shared.update(names)
            case ast.AugAssign(ast.Name(name)):
                self.loads.add(name)
            case ast.NamedExpr(ast.Name(name)):
                self.leaked.add(name)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                self.stores.add(name)
            case ast.MatchStar(str(name)) | ast.MatchMapping(rest=str(name)):
                self.stores.add(name)

    def _import(self, dotted: str, name: str) -> None:
        self.facts.imports[dotted] = name
        self.stores.add(name)

    def _enter(self, node: Any) -> None:
        inner = _Scope(self.facts)
        if isinstance(node, _COMPREHENSIONS):
            self.walk(node.generators[0].iter)
            inner.walk([getattr(node, name) for name in node._fields])
            self.stores |= inner.leaked
            self.leaked |= inner.leaked
            inner.stores -= inner.leaked
        elif isinstance(node, ast.ClassDef):
            self.walk([node.bases, node.keywords, node.decorator_list])
            inner.walk(node.body)
            self.loads |= inner.loads  # a class body reads through to the globals
        else:
            given = node.args
            self.walk([given.defaults, given.kw_defaults, getattr(node, "decorator_list", None)])
            every = [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
            inner.stores.update(argument.arg for argument in every if argument)
            self.walk([argument.annotation for argument in every if argument])
            inner.walk(node.body)
        if hasattr(node, "name"):
            self.stores.add(node.name)
        self.facts.rebinds |= inner.shared
        self.loads |= (inner.loads - inner.stores) | inner.shared


_BINDERS = (
    *(ast.Import, ast.ImportFrom, ast.Global, ast.AugAssign, ast.NamedExpr),
    *(ast.ExceptHandler, ast.MatchAs, ast.MatchStar, ast.MatchMapping),
)


def _is_inert(node: ast.AST | None) -> bool:
    match node:
        case ast.FunctionDef(decorator_list=[]) | ast.Lambda():
            return all(map(_is_inert, [*node.args.defaults, *node.args.kw_defaults]))
        case ast.Import() | ast.ImportFrom() | ast.Constant() | ast.Pass() | None:
            return True
        case ast.ClassDef(bases=[] | [ast.Name("object")], keywords=[], decorator_list=[], body=parts):
            return all(map(_is_inert, parts))
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, value) | ast.Expr(value):
            return _is_inert(value)
        case ast.UnaryOp(_, value) | ast.Call(ast.Name("float" | "int"), [value], []):
            return _is_inert(value)
        case ast.BinOp(left, _, right):
            return _is_inert(left) and _is_inert(right)
        case ast.Tuple(items):
            return all(map(_is_inert, items))
        case ast.Attribute(ast.Name("np" | "numpy" | "math"), "inf" | "nan" | "pi" | "e"):
            return True
        case ast.If(ast.Compare(ast.Name("__name__")), body, []):
            return all(map(_is_inert, body))
        case ast.Try(body, handlers, [], []):  # the usual optional import
            return all(map(_is_inert, [*body, *(part for handler in handlers for part in handler.body)]))
    return False


def is_placeholder(node: ast.AST) -> bool:
    """Whether it is what a starter file holds in place of an answer."""
    match node:
        case ast.FunctionDef(body=body):
            return all(map(is_placeholder, body))
        case ast.ClassDef(bases=[], body=[ast.Expr(ast.Constant(value))]):
            return value is ...
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Assign(value=ast.Constant(value)) | ast.Return(ast.Constant(value)):
            return value is ...
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
