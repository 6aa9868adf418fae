"""A static check that several matches of a bot can share a process without affecting each other.

Each match gets its own modules, `random`, `numpy.random`, `Bot`, `create_bot` and Python 2 runtime
functions. All other state in the process is shared, so the bot must be unable to mutate it:

- It uses only the members that `rules` allows, and never a module object as a value.
- It may call a library's Python functions and classes, but not use them as values, since it could
  then set attributes on them.
- It uses no reflection, which could access those objects dynamically.
"""

import ast
import builtins
import warnings
from collections import defaultdict
from collections.abc import Iterator

from rpsarena.core.limits import UNSHARED_BUILTINS
from rpsarena.loading.python2.ast_utils import HELPER_PREFIX, get_bound_name
from rpsarena.loading.python2.runtime.modules import CHANGED_MODULES
from rpsarena.loading.sharing import rules
from rpsarena.loading.sharing.rules import RUNTIME_MODULE, get_allowed_members

RESTRICTED_FUNCTIONS = {*rules.INTROSPECTION_FUNCTIONS, *rules.GETATTR_FUNCTIONS, "load_module"}
KEY_FUNCTIONS = {"max", "min", "sorted"}
TYPE_ALIAS_ORIGIN = "typing", "Any"
MAX_CODE_LENGTH = 60

type QualifiedName = tuple[str, str]  # (module, member), where member is "" for the module itself


def find_violation(sources: dict[str, str], has_own_builtins: bool) -> tuple[str, int, str] | None:
    """Return the module, line number and code of the first unsafe node."""
    trees: dict[str, ast.Module] = {}
    try:
        for name, source in sources.items():
            with warnings.catch_warnings(action="ignore"):
                trees[name] = ast.parse(source)
        checker = SharingChecker(trees, has_own_builtins)
        for name, tree in trees.items():
            if nodes := [node for node in ast.walk(tree) if not checker.is_safe_node(node)]:
                node = min(nodes, key=lambda node: getattr(node, "lineno", 0))
                return name, getattr(node, "lineno", 1), checker.describe_node(node)
    except (SyntaxError, RecursionError, ValueError) as error:
        return name, getattr(error, "lineno", None) or 1, "code that cannot be analysed"
    return None


class SharingChecker:
    """Scopes and modules are ignored: an import of a name applies to all of its uses."""

    def __init__(self, trees: dict[str, ast.Module], has_own_builtins: bool) -> None:
        self._helper_modules = trees.keys()
        self._has_own_builtins = has_own_builtins
        nodes = [node for tree in trees.values() for node in ast.walk(tree)]
        self._parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        self._origins: dict[str, set[QualifiedName]] = defaultdict(set)
        self._bindings: set[ast.AST] = set()
        for node in nodes:
            for binding, name, origin in self._iter_imports(node):
                self._origins[name].add(origin)
                self._bindings.add(binding)
        for node in nodes:
            match node:
                case ast.Assign([ast.Name(name) as target], ast.Subscript(generic)):
                    if any(module == "typing" for module, _ in self._resolve_origins(generic)):
                        self._origins[name].add(TYPE_ALIAS_ORIGIN)
                        self._bindings.add(target)
        self._assigned_names = {
            get_bound_name(node) for node in nodes if node not in self._bindings
        }
        self._is_python2 = any(getattr(node, "module", "") == RUNTIME_MODULE for node in nodes)
        # Inheritance would expose shared objects by these names, so they may only be called.
        self._call_only_attributes: set[str] = set()
        for node in nodes:
            for module, member in self._resolve_origins(node):
                if (module, member) == ("dataclasses", "field"):
                    self._call_only_attributes |= rules.FIELD_ATTRIBUTES
                elif self._is_base(node, member) and member in get_allowed_members(module):
                    self._call_only_attributes |= rules.list_mutable_attributes(module, member)

    def describe_node(self, node: ast.AST) -> str:
        while isinstance(self._parents.get(node), ast.Attribute | ast.Import | ast.ImportFrom):
            node = self._parents[node]
        code = ast.unparse(node).partition("\n")[0]
        return code[:MAX_CODE_LENGTH]

    def _iter_imports(self, node: ast.AST) -> Iterator[tuple[ast.AST, str, QualifiedName]]:
        """Yield (binding node, name, origin) for each name that the statement `node` imports."""
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    module = alias.name if alias.asname else alias.name.partition(".")[0]
                    yield alias, alias.asname or module, (module, "")
            case ast.ImportFrom(str(module), [ast.alias("*") as star], 0):
                if module in self._helper_modules:
                    yield star, "", (module, "")
                elif module in rules.EXCLUDED_MEMBERS:
                    names = {*get_allowed_members(module), *rules.EXCLUDED_MEMBERS[module].split()}
                    yield from ((star, name, (module, name)) for name in names)
            case ast.ImportFrom(str(module), aliases, 0):
                yield from (
                    (alias, alias.asname or alias.name, (module, alias.name)) for alias in aliases
                )
            case ast.Assign([ast.Name(name) as target], value):
                is_member = isinstance(value, ast.Attribute)
                match getattr(value, "value", None) if is_member else value:
                    case ast.Call(ast.Name(function_name), [ast.Constant(str(module))], []):
                        if (
                            function_name == f"{HELPER_PREFIX}load_module"
                            and module in CHANGED_MODULES
                        ):
                            yield target, name, (module, getattr(value, "attr", ""))

    def _resolve_origins(self, node: ast.AST) -> set[QualifiedName]:
        match node:
            case ast.Name(name, ast.Load()):
                return self._origins.get(name, set())
            case ast.Attribute(value, name):
                origins = self._resolve_origins(value)
                return {(".".join(filter(None, origin)), name) for origin in origins}
        return set()

    def is_safe_node(self, node: ast.AST) -> bool:
        if node in self._bindings:
            return self._is_safe_binding(node)
        match node:
            case ast.Name(name, ast.Load()):
                origins = {*self._origins.get(name, ()), ("builtins", name)}
                return _is_safe_name(name) and all(
                    self._is_safe_use(node, *item) for item in origins
                )
            case ast.Name(name):
                return _is_safe_name(name)
            case ast.Attribute(attr=name, ctx=context):
                is_stored = not isinstance(context, ast.Load)
                return self._is_safe_attribute(name, is_stored or self._is_called(node))
            case ast.FunctionDef(name):
                return name not in rules.UNSAFE_METHODS
            case ast.alias() | ast.MatchClass() | ast.AsyncFunctionDef():
                return False
        return True

    def _is_safe_binding(self, binding: ast.AST) -> bool:
        """Reject an import that hides its origin: one in a class body, or an alias of an alias."""
        statement = scope = self._parents[binding]
        while not isinstance(scope, ast.Module | ast.FunctionDef | ast.ClassDef):
            scope = self._parents[scope]
        module = getattr(statement, "module", "")
        match binding:
            case ast.alias(name, alias) if module in self._helper_modules:
                if not _is_safe_name(name) or (alias and name in self._origins):
                    return False
        return not isinstance(scope, ast.ClassDef)

    def _is_safe_attribute(self, name: str, is_called: bool = False) -> bool:
        if name in rules.UNSAFE_ATTRIBUTES or name.startswith(rules.FRAME_ATTRIBUTE_PREFIXES):
            return False
        return _is_safe_name(name) and (is_called or name not in self._call_only_attributes)

    def _is_safe_use(self, node: ast.AST, module: str, member: str) -> bool:
        parent = self._parents[node]
        path = ".".join(filter(None, (module, member)))
        is_allowed = member in get_allowed_members(module)
        is_submodule = path in self._helper_modules or (
            is_allowed and rules.is_library_module(path)
        )
        if not member or is_submodule:
            if not isinstance(parent, ast.Attribute):
                return False
            can_access = path in self._helper_modules or isinstance(parent.ctx, ast.Load)
            return can_access and self._is_safe_use(parent, path, parent.attr)
        if module in self._helper_modules:  # the member may be one of that module's imports
            origins = self._origins.get(member, set())
            return isinstance(node, ast.Name) or all(
                self._is_safe_use(node, *origin)
                for origin in origins
                if origin[0] not in self._helper_modules
                or origin[1] != member
                or ".".join(origin) in self._helper_modules
            )
        if module == "builtins":
            if member in UNSHARED_BUILTINS:
                # An assigned name is most likely a variable that shadows the built-in.
                return self._has_own_builtins and member in self._assigned_names
            is_restricted = member in RESTRICTED_FUNCTIONS and hasattr(builtins, member)
            return not is_restricted or self._is_safe_call(node, member)
        if member in RESTRICTED_FUNCTIONS and module == RUNTIME_MODULE:
            return self._is_safe_call(node, member)
        if member in rules.SILENCING_FUNCTIONS and rules.is_library_module(module):
            is_discarded = isinstance(self._parents.get(parent), ast.Expr | ast.withitem)
            return (
                self._is_called(node)
                and is_discarded
                and all(
                    getattr(value, "value", None) == "ignore" for value in _list_arguments(parent)
                )
            )
        return is_allowed and self._is_safe_member_use(node, module, member)

    def _is_safe_member_use(self, node: ast.AST, module: str, member: str) -> bool:
        parent = self._parents[node]
        is_called = self._is_called(node)
        match module, member:
            case "operator", "attrgetter":
                names = [getattr(value, "value", None) for value in _list_arguments(parent)]
                return is_called and all(
                    isinstance(name, str) and all(map(self._is_safe_attribute, name.split(".")))
                    for name in names
                )
            case "numpy", "finfo":  # its result is cached
                lookup = self._parents[parent]
                return (
                    is_called
                    and isinstance(getattr(lookup, "ctx", None), ast.Load)
                    and hasattr(lookup, "attr")
                )
            case "enum", "auto":  # outside an enumeration, its `value` is a shared sentinel
                scope = self._parents.get(self._parents[parent])
                bases = scope.bases if isinstance(scope, ast.ClassDef) else []
                return is_called and any(
                    module == "enum" for base in bases for module, _ in self._resolve_origins(base)
                )
            case "random", "Random" if self._is_python2:  # it would use the process's `random`
                return False
        if rules.is_safe_value(module, member):
            return True
        if is_called:
            return member not in rules.UNCALLABLE_MEMBERS
        if isinstance(parent, ast.Attribute):
            return parent.attr in rules.STATELESS_METHODS and self._is_called(parent)
        return self._is_base(node, member) or self._is_read_only_use(node, member)

    def _is_called(self, node: ast.AST) -> bool:
        return getattr(self._parents[node], "func", None) is node

    def _is_base(self, node: ast.AST, member: str) -> bool:
        parent = self._parents[node]
        if isinstance(parent, ast.keyword | ast.Subscript) and parent.value is node:
            node = parent
            parent = self._parents[node]
        if not (isinstance(parent, ast.ClassDef) and member in rules.BASES):
            return False
        # The bot's own metaclass would receive the bases.
        return all(
            keyword.arg == "metaclass"
            and self._is_library_name(keyword.value)
            and self._resolve_origins(keyword.value) == {("abc", "ABCMeta")}
            for keyword in parent.keywords
        ) and node in (*parent.bases, *parent.keywords)

    def _is_safe_call(self, node: ast.AST, function_name: str) -> bool:
        call = self._parents[node]
        if not (isinstance(call, ast.Call) and call.func is node):
            return False
        parent = self._parents[call]
        if function_name == "load_module":  # safe only as a translated import statement
            statement = self._parents[parent] if isinstance(parent, ast.Attribute) else parent
            return any(self._iter_imports(statement))
        if function_name in rules.INTROSPECTION_FUNCTIONS:
            is_compared = isinstance(parent, ast.Compare) and all(
                isinstance(operator, ast.Is | ast.IsNot | ast.Eq | ast.NotEq | ast.In | ast.NotIn)
                for operator in parent.ops
            )
            return is_compared and len(call.args) < 2 and not _has_starred(call)
        match call.args:
            case [
                ast.Name() | ast.Attribute() | ast.Subscript() | ast.Call(),
                ast.Constant(str(name)),
                *_,
            ]:
                return self._is_safe_attribute(name)
        return False

    def _is_read_only_use(self, node: ast.AST, member: str) -> bool:
        """Accept a use in which no code of the bot can receive the value."""
        parent = self._parents[node]
        if node in getattr(parent, "decorator_list", ()):
            return True
        while isinstance(parent, ast.Subscript | ast.Tuple | ast.List) or _is_union(parent):
            if isinstance(parent, ast.Subscript) and not self._is_library_name(parent.value):
                return False
            node = parent
            parent = self._parents[node]
        match parent:
            case ast.keyword() | ast.Call() if member in rules.UNCALLABLE_MEMBERS - {"ndarray"}:
                return False  # `isinstance(x, ABC)` would consult other matches' subclasses
            case ast.keyword(keyword) if member != "ndarray":
                callee = self._get_callee_name(self._parents[parent])
                return (callee, keyword) in (("print", "file"), ("field", "default_factory")) or (
                    callee in KEY_FUNCTIONS and keyword == "key"
                )
            case ast.Call(args=[first, *_] as arguments):
                callee = self._get_callee_name(parent)
                if callee == "isinstance":
                    return node is arguments[-1]
                takes_callback = callee in ("defaultdict", "DefaultDict", "map", "cast")
                return takes_callback and node is first and member != "ndarray"
            case ast.Assign([target]):
                return target in self._bindings  # a type alias
            case ast.ExceptHandler():
                return True
        return node in (getattr(parent, "annotation", None), getattr(parent, "returns", None))

    def _get_callee_name(self, call: ast.AST) -> str:
        """Return the name of the built-in or library function that `call` calls, or ""."""
        if not (isinstance(call, ast.Call) and self._is_library_name(call.func)):
            return ""
        names = {member for _, member in self._resolve_origins(call.func)}
        return ", ".join(names) or ast.unparse(call.func)

    def _is_library_name(self, node: ast.AST) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        return (
            isinstance(node, ast.Name)
            and node.id not in self._assigned_names
            and not any(module in self._helper_modules for module, _ in self._resolve_origins(node))
        )


def _list_arguments(call: ast.AST) -> list[ast.expr]:
    return [*getattr(call, "args", ()), *(item.value for item in getattr(call, "keywords", ()))]


def _has_starred(call: ast.Call) -> bool:
    return any(isinstance(argument, ast.Starred) for argument in call.args)


def _is_union(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr)


def _is_safe_name(name: str) -> bool:
    return not (name.startswith("__") and name.endswith("__")) or name in rules.SAFE_DUNDER_NAMES
