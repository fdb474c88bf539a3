"""The texts that the source marks for translation."""

import ast
from pathlib import Path

PROJECT = Path(__file__).parents[2]


def marked_texts():
    """Each English text, mapped to its plural or to None."""
    texts = {}
    for path in sorted((PROJECT / "desktop").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            name = getattr(getattr(node, "func", None), "id", "")
            if name in ("tr", "trn", "marked") and isinstance(node.args[0], ast.Constant):
                texts[node.args[0].value] = node.args[1].value if name == "trn" else None
    return texts
