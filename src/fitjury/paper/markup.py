"""Which parts of a label are mathematics."""

import re

_BETWEEN_DOLLARS = re.compile(r"(?<!\\)\$((?:\\.|[^$\\])+)\$")
_ESCAPE_OR_BRACE = re.compile(r"\\.|([{}])")


def split_maths(text: str) -> list[tuple[str, bool]]:
    """The pieces of a label, each with whether it is mathematics.

    `$ per kg, in US$` holds two prices and no formula: mathematics is padded on both sides or on
    neither, and its braces match.
    """
    pieces, done = [], 0
    for match in _BETWEEN_DOLLARS.finditer(text):
        inside = match[1]
        if inside.strip() and inside[0].isspace() == inside[-1].isspace() and _balanced(inside):
            pieces += [(text[done : match.start()], False), (inside.strip(), True)]
            done = match.end()
    pieces.append((text[done:], False))
    return [(part if maths else part.replace(r"\$", "$"), maths) for part, maths in pieces if part]


def _balanced(formula: str) -> bool:
    depth = 0
    for brace in _ESCAPE_OR_BRACE.findall(formula):
        depth += {"{": 1, "}": -1, "": 0}[brace]
        if depth < 0:
            return False
    return depth == 0
