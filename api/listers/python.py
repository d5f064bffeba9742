"""Lists the Python package's public names and their types, from its source and its stubs."""

import sys
from collections.abc import Iterator

import griffe

PROTOCOLS = {"__init__", "__new__", "__enter__", "__exit__", "__aenter__", "__aexit__"}
# Constructors that only the package can call.
PRIVATE = {f"{it}.__init__" for it in ("AsyncChanges", "Call", "Changes", "Completion", "Question")}


def spelling(expression: str | griffe.Expr | None, package: griffe.Module) -> str:
    """An expression, with what the package's own aliases and constants stand for."""
    if not isinstance(expression, griffe.Expr):
        return str(expression)
    parts = []
    for part in expression.iterate(flat=True):
        path = part.canonical_path if isinstance(part, griffe.ExprName) else ""
        target = package[path.removeprefix("mcpline.")] if path.startswith("mcpline.") else None
        value = target.value if target is not None and target.is_attribute else None
        if value is not None and not isinstance(value, griffe.ExprCall):
            parts.append(spelling(value, package))
        else:
            parts.append(part.name if isinstance(part, griffe.ExprName) else str(part))
    return "".join(parts)


def function(path: str, member: griffe.Function, package: griffe.Module) -> Iterator[str]:
    """A keyword has a line of its own, so that adding one changes no other."""
    positional: list[str] = []
    keywords: list[str] = []
    for parameter in member.parameters:
        name = "_" if parameter.kind is griffe.ParameterKind.positional_only else parameter.name
        if parameter.kind is griffe.ParameterKind.var_positional:
            positional.append("*_")
        elif parameter.name not in ("self", "cls"):
            text = f"{name}: {spelling(parameter.annotation, package)}"
            if parameter.default is not None:
                text += f" = {spelling(parameter.default, package)}"
            is_keyword = parameter.kind is griffe.ParameterKind.keyword_only
            (keywords if is_keyword else positional).append(text)
    kind = " ".join([*sorted(member.labels & {"async", "staticmethod", "classmethod"}), "def"])
    yield f"{kind} {path}({', '.join(positional)}) -> {spelling(member.returns, package)}"
    yield from (f"keyword {path}({keyword})" for keyword in sorted(keywords))


def lines(path: str, member: griffe.Object | griffe.Alias, package: griffe.Module) -> Iterator[str]:
    target = member.final_target if isinstance(member, griffe.Alias) else member
    if isinstance(target, griffe.Function):
        yield from function(path, target, package)
    elif isinstance(target, griffe.Attribute):
        hint = f": {spelling(target.annotation, package)}" if target.annotation else ""
        yield f"attribute {path}{hint}"
    elif isinstance(target, griffe.Class):
        # A base that is private shows in the members that it gives.
        private = {base.name for base in target.resolved_bases} - set(package.exports or ())
        bases = [spelling(base, package) for base in target.bases if str(base) not in private]
        yield f"class {path}({', '.join(bases)})"
        for name, child in sorted(target.all_members.items()):
            if (name in PROTOCOLS or not name.startswith("_")) and f"{path}.{name}" not in PRIVATE:
                yield from lines(f"{path}.{name}", child, package)


def main(folder: str) -> None:
    package = griffe.load("mcpline", search_paths=[folder], allow_inspection=False)
    assert isinstance(package, griffe.Module) and package.exports
    for name in ["__version__", *sorted(map(str, package.exports))]:
        print(*lines(name, package[name], package), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
