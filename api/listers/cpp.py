"""Lists what the C++ header makes public: its types, and the signatures of their members.

This is no C++ parser. It follows braces and access labels, which is enough for the one header that
it reads, and it needs no compiler's syntax tree.
"""

import re
from collections.abc import Iterator
from pathlib import Path

TOKEN = re.compile(r'//.*|#.*|"(?:\\.|[^"\\])*"|\w+|::|\.\.\.|&&|\S')
# A Server inherits its functions from this class, so that they are public although it is not.
INHERITED = "mcpline::detail::ServerBase"


def skip_block(tokens: Iterator[str]) -> None:
    depth = 1
    while depth:
        depth += {"{": 1, "}": -1}.get(next(tokens), 0)


def without_template(head: list[str]) -> list[str]:
    if head[:1] != ["template"]:
        return head
    depth = 0
    for at, token in enumerate(head):
        depth += {"<": 1, ">": -1}.get(token, 0)
        if token == ">" and not depth:
            return head[at + 1 :]
    raise ValueError(f"a template has no end: {head}")


def spelling(head: list[str]) -> str:
    """A declaration without a constructor's initialisers or the names of its parameters."""
    kept: list[str] = []
    depth = 0
    for before, token, after in zip(["", *head], head, [*head[1:], ""], strict=False):
        if token == ":" and before == ")":
            break
        depth += {"(": 1, ")": -1}.get(token, 0)
        follows_type = before in ("*", "&", "&&", ">", "...") or (
            before.isidentifier() and before != "const"
        )
        if not (depth and token.isidentifier() and follows_type and after in (",", ")", "=")):
            kept.append(token)
    return re.sub(r" (?=[,()<>\[\]]|::)|(?<=[(<\[]) |(?<=::) ", "", " ".join(kept))


def members(tokens: Iterator[str], scope: str, is_public: bool) -> Iterator[tuple[str, str]]:
    """The public declarations up to the end of `scope`, each with the scope that it is in."""
    head: list[str] = []
    for token in tokens:
        if token == "}":
            return
        if token == ":" and head in (["public"], ["protected"], ["private"]):
            is_public, head = head == ["public"], []
        elif token not in ("{", ";"):
            head.append(token)
        else:
            keyword, name, *_ = [*without_template(head), "", ""]
            is_scope = keyword in ("namespace", "struct", "class")
            # A type is listed where it is defined, and not where it is only declared.
            if is_public and head and keyword != "namespace" and (token == "{" or not is_scope):
                yield scope, spelling(head)
            if token == "{" and is_scope:
                inner = list(members(tokens, f"{scope}::{name}".lstrip(":"), keyword != "class"))
                yield from inner if is_public else ()
            elif token == "{":
                skip_block(tokens)
            head = []


def declarations(header: Path) -> list[str]:
    source = header.read_text(encoding="utf-8")
    tokens = (it for it in TOKEN.findall(source) if not it.startswith(("//", "#")))
    lines = []
    for scope, declaration in members(tokens, "", is_public=True):
        scope = "mcpline::Server" if scope == INHERITED else scope
        if scope and "detail" not in scope.split("::"):
            lines.append(f"c++ {scope}: {declaration}")
    return sorted(lines)
