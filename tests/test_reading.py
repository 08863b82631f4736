"""The guided reading of the core runs, and is as short as it says."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "reading.md").read_text("utf-8")


def lines_of(path, names):
    source = (ROOT / "playground" / path).read_text("utf-8")
    if not names:
        return len(source.splitlines())
    lengths = {}
    for node in ast.parse(source).body:
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        defined = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else None
        lengths[getattr(node, "name", defined)] = node.end_lineno - first + 1
    return sum(lengths[name] for name in names)


def test_the_path_is_under_400_lines():
    stops = [re.findall("`(.+?)`", row) for row in re.findall(r"^\| \d \|(.+?)\|", PAGE, re.M)]
    assert len(stops) == 8
    assert sum(lines_of(path, names) for path, *names in stops) < 400


def test_its_code_runs(homework):  # which forgets the page's layer afterwards
    found = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.S)), found)
    assert found["network"].weights["gate1.openness"].any()
