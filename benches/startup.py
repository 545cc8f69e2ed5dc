"""Time `import shapekin` and `shapekin match`, start to finish, beside `import numpy`.

python benches/startup.py DB QUERY [further options of match]
"""

import subprocess
import sys
import time

RUNS = 9


def seconds(*arguments: str) -> float:
    """The least of several runs, so that files are in the system's cache."""
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    numpy = seconds("-c", "import numpy")
    print(f"import numpy: {numpy:.3f} s")
    for name, arguments in [
        ("import shapekin", ["-c", "import shapekin"]),
        ("shapekin match", ["-m", "shapekin", "match", *sys.argv[1:]]),
    ]:
        taken = seconds(*arguments)
        print(f"{name}: {taken:.3f} s, {taken / numpy:.1f} times as long")
