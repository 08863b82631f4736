"""`python -m tests.benchmarks [NAME ...]` runs every `bench_NAME.py` here, or those named.

Each has a generator, `rows()`, and runs in a process of its own.
"""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

if len(sys.argv) == 2:
    print(f"\n### {sys.argv[1]}\n\n| Work | Measured | Target |\n|---|---|---|")
    for row in import_module(f"tests.benchmarks.bench_{sys.argv[1]}").rows():
        missed = "" if row.met else " (**missed**)"
        print(f"| {row.work} | {row.measured} | {row.target}{missed} |", flush=True)
else:
    found = sorted(path.stem[len("bench_") :] for path in Path(__file__).parent.glob("bench_*.py"))
    runs = [subprocess.run([sys.executable, "-m", __package__, n]) for n in sys.argv[1:] or found]
    sys.exit(max(run.returncode for run in runs))
