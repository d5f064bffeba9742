"""Lists what the C headers declare: constants, macros, types, layouts and functions.

Sizes and offsets are those of a 64-bit target. On any other they follow from the types and the
constants, which are listed too. The C++ header's declarations follow, from cpp.py.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cpp
from pycparser import c_ast, c_generator, c_parser  # type: ignore[import-untyped]

# The parser needs to know only that these are types.
STANDARD_TYPES = re.compile(r"\b(?:u?int(?:\d+|ptr)_t|size_t|ptrdiff_t)\b")


def run(*command: str | Path, input: str = "") -> str:
    return subprocess.run(
        command, input=input, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def macros(header: Path) -> Iterator[str]:
    for line in sorted(run("cc", "-E", "-dM", header).splitlines()):
        match = re.fullmatch(r"#define (MCPLINE_\w*[^\W_])(\(.*?\))? (.+)", line)
        if match and match[2]:
            # What a macro expands to may change, and so may the names of its parameters.
            yield f"macro {match[1]}{re.sub(r'[a-z_]+', '_', match[2])}"
        elif match:
            yield f"constant {match[1]} = {match[3]}"


def spelling(declared: c_ast.Node) -> str:
    """A type, without the names of its parameters."""

    def forget_names(node: c_ast.Node) -> None:
        if isinstance(node, c_ast.TypeDecl):
            node.declname = None
        for child in node:
            forget_names(child)

    forget_names(declared)
    text: str = c_generator.CGenerator().visit(c_ast.Typename(None, [], None, declared))
    return text.replace("struct ", "")


def declarations(header: Path) -> Iterator[tuple[str, list[str]]]:
    """Each declaration as a format for printf, with the expressions that fill it in."""
    source = re.sub(r"#include <.*>", "", header.read_text(encoding="utf-8"))
    source = run("cc", "-E", "-P", "-I", header.parent, "-", input=source)
    types = "".join(f"typedef int {name};" for name in set(STANDARD_TYPES.findall(source)))
    for node in c_parser.CParser().parse(types + source).ext:
        name = node.name
        if STANDARD_TYPES.fullmatch(name):
            continue
        if not isinstance(node, c_ast.Typedef):
            yield f"function {name}: {spelling(node.type)}", []
        elif fields := getattr(node.type.type, "decls", None):
            yield (
                f"struct {name}: %zu bytes, aligned to %zu",
                [f"sizeof({name})", f"_Alignof({name})"],
            )
            for field in fields:
                offset = f"offsetof({name}, {field.name})"
                yield f"struct {name}.{field.name}: {spelling(field.type)}, at %zu", [offset]
        else:
            yield f"type {name}: {spelling(node.type)}", []


def main(include: Path) -> None:
    print(*macros(include / "mcpline_macros.h"), sep="\n")
    calls = "".join(
        f'printf("{line}\\n"{"".join(f", {value}" for value in values)});\n'
        for line, values in sorted(declarations(include / "mcpline.h"))
    )
    source = f"#include <stdio.h>\n#include <mcpline.h>\nint main(void) {{\n{calls}}}"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "layouts")
        run("cc", "-I", include, "-o", program, "-x", "c", "-", input=source)
        print(run(program), end="")
    print(*cpp.declarations(include / "mcpline.hpp"), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
