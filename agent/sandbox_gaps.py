"""Code that Monty is known to run without complaint, but not as Python would."""

import ast

_READ_AT_ONCE = ("sum", "min", "max", "sorted", "list", "tuple", "set", "dict", "join", "Counter")


def runs_faithfully(tree: ast.Module) -> bool:
    nodes = list(ast.walk(tree))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    # Monty works out a generator expression whole, before anything reads from it.
    harmless = {arg for call in calls if _is_read_whole(call) for arg in call.args}
    lazy = any(isinstance(node, ast.GeneratorExp) and node not in harmless for node in nodes)
    return not (lazy or any(map(_differs, nodes)))


def _is_read_whole(call: ast.Call) -> bool:
    """`any` and `all` stop early, which matters only if going on could raise an error."""
    may_raise = any(isinstance(n, ast.Subscript | ast.Div | ast.FloorDiv) for n in ast.walk(call))
    return _name(call) in _READ_AT_ONCE or (_name(call) in ("any", "all") and not may_raise)


def _differs(node: ast.AST) -> bool:
    match node:
        case ast.FunctionDef(name):
            return name.startswith("__") and name != "__init__"
        case ast.ExceptHandler(caught):  # It would hide an error that comes from a gap in Monty.
            return not (isinstance(caught, ast.Name) and caught.id in ("KeyError", "ValueError"))
        case ast.Call(args=args):
            orders_a_set = _name(node) in ("list", "tuple", "join") and "set" in map(_name, args)
            return orders_a_set or _name(node) == "hasattr"
        case ast.For(iter=ast.Call(args=args) as over) if _name(over) in ("enumerate", "zip"):
            return bool(_changed(node) & {arg.id for arg in args if isinstance(arg, ast.Name)})
    return False


def _changed(loop: ast.For) -> set[str]:
    """The names that it indexes to write, or calls a method of. Monty loops over a copy."""
    changed = set()
    for node in ast.walk(loop):
        match node:
            case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()) | ast.Attribute(
                ast.Name(name)
            ):
                changed.add(name)
    return changed


def _name(node: ast.expr) -> str:
    """Of the function or method that it calls."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return ""
