"""Redraw the images of docs/pictures.md. Each is the last expression of the example above it."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = re.compile(r"```python\n(.*?)([^\n]*)\n```\n\n(?:!\[.*?\]\((.*?)\))?", re.DOTALL)

if __name__ == "__main__":
    namespace = {}
    for statements, expression, image_path in EXAMPLE.findall((DOCS / "pictures.md").read_text()):
        if image_path:
            exec(statements, namespace)
            eval(expression, namespace).save(DOCS / image_path)
