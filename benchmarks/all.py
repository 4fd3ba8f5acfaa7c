"""Run the benchmarks in turn, each in a process of its own. Exits with 1 if any of them fails.

All of them take about an hour and a half on two cores, and want an otherwise idle machine.

Usage: python benchmarks/all.py [--pycaret-python PATH] [NAME ...]
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

NAMES = sorted({script.stem for script in Path(__file__).parent.glob("*.py")} - {"all"})


def passes(name: str, *arguments: str) -> bool:
    print(f"\n## {name}\n", flush=True)
    started = time.monotonic()
    script = Path(__file__).with_name(f"{name}.py")
    code = subprocess.run([sys.executable, script, *arguments], check=False).returncode
    ending = f"failed with exit code {code}" if code else "finished"
    print(f"\n{name} {ending} after {time.monotonic() - started:.0f} s.", file=sys.stderr)
    return code == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument(
        "--pycaret-python", help="An interpreter that has PyCaret. Without it, one is set up."
    )
    asked = parser.parse_args()
    if unknown := [name for name in asked.names if name not in NAMES]:
        parser.error(f"there is no benchmark {unknown[0]}. Choose from {', '.join(NAMES)}.")
    options = {
        "comparing": ["--pycaret-python", asked.pycaret_python] if asked.pycaret_python else []
    }
    failed = [name for name in asked.names or NAMES if not passes(name, *options.get(name, []))]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
