"""Takes the descriptions of parameters out of a docstring, in Google, NumPy or Sphinx style."""

import re

_HEADING = r"(?:Args|Arguments|Parameters|Params|Keyword Args|Keyword Arguments)"
# A line that is indented, after any that are blank.
_INDENTED = r"(?:\n+[ \t]+\S.*)"

# For each style: a section, whose group holds its entries, and one entry with its name and text.
_STYLES = [
    (
        rf"^{_HEADING}:[ \t]*({_INDENTED}+)",
        r"^(?P<indent>[ \t]+)(?P<name>\w+)(?: *\(.*?\))?:(?P<text>.*(?:\n+(?P=indent)[ \t]+\S.*)*)",
    ),
    (
        rf"^{_HEADING}\n-{{3,}}((?:\n+\w+(?: *:.*)?{_INDENTED}+)+)",
        rf"^(?P<name>\w+)(?: *:.*)?(?P<text>{_INDENTED}+)",
    ),
    (
        rf"^(:(?:param|type) .*{_INDENTED}*)",
        rf"^:param (?:[^:]* )?(?P<name>\w+):(?P<text>.*{_INDENTED}*)",
    ),
]


def split(docstring: str) -> tuple[str, dict[str, str]]:
    """The docstring without its parameters, and the description of each."""
    described: dict[str, str] = {}
    # Most docstrings have no such section, and compiling the patterns would slow the start.
    if ":" not in docstring and "---" not in docstring:
        return docstring.strip(), described
    for section, entry in _STYLES:
        for entries in re.findall(section, docstring, re.MULTILINE):
            for match in re.finditer(entry, entries, re.MULTILINE):
                described[match["name"]] = " ".join(match["text"].split())
        docstring = re.sub(section, "", docstring, flags=re.MULTILINE)
    return re.sub(r"\n{3,}", "\n\n", docstring).strip(), described
