"""Characters and the LaTeX commands that stand for them in mathematics."""

import unicodedata

_LOWER = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_OTHERS = {
    "varepsilon": "GREEK SMALL LETTER EPSILON",
    "epsilon": "GREEK LUNATE EPSILON SYMBOL",
    "varphi": "GREEK SMALL LETTER PHI",
    "phi": "GREEK PHI SYMBOL",
    "vartheta": "GREEK THETA SYMBOL",
    "varsigma": "GREEK SMALL LETTER FINAL SIGMA",
    "pm": "PLUS-MINUS SIGN",
    "times": "MULTIPLICATION SIGN",
    "cdot": "MIDDLE DOT",
    "leq": "LESS-THAN OR EQUAL TO",
    "geq": "GREATER-THAN OR EQUAL TO",
    "neq": "NOT EQUAL TO",
    "approx": "ALMOST EQUAL TO",
    "sim": "TILDE OPERATOR",
    "propto": "PROPORTIONAL TO",
    "infty": "INFINITY",
    "odot": "CIRCLED DOT OPERATOR",
    "oplus": "CIRCLED PLUS",
    "star": "STAR OPERATOR",
    "circ": "RING OPERATOR",
    "prime": "PRIME",
    "partial": "PARTIAL DIFFERENTIAL",
    "surd": "SQUARE ROOT",
    "ell": "SCRIPT SMALL L",
    "hbar": "PLANCK CONSTANT OVER TWO PI",
    "langle": "MATHEMATICAL LEFT ANGLE BRACKET",
    "rangle": "MATHEMATICAL RIGHT ANGLE BRACKET",
    "rightarrow": "RIGHTWARDS ARROW",
    "perp": "UP TACK",
    "parallel": "PARALLEL TO",
    "ldots": "HORIZONTAL ELLIPSIS",
}


def _greek(command: str) -> str:
    case = "SMALL" if command.islower() else "CAPITAL"
    return unicodedata.lookup(f"GREEK {case} LETTER {command.upper().replace('LAMBDA', 'LAMDA')}")


CHARACTERS = {command: _greek(command) for command in f"{_LOWER} {_UPPER}".split()}
CHARACTERS |= {command: unicodedata.lookup(name) for command, name in _OTHERS.items()}
COMMANDS = {character: command for command, character in CHARACTERS.items()}
