"""A small course that many tests grade."""

from helpers import write

DOUBLE = "def double(x):\n    return x * 2\n"
TOTAL = "def total(x):\n    return x.sum()\n"
RIGHT = DOUBLE + TOTAL
HIDDEN_INPUT = "86753"

FILES = {
    "config.yaml": "title: Small\nseed: s3cret-seed\nlimits: {cpu_seconds: 1.2, memory_mb: 100}\n",
    "problems/double/solution.py": DOUBLE,
    "problems/double/problem.yaml": f"""
        kind: code
        points: 2
        call: double(x)
        cases:
          - name: one to three
            given: x = np.array([1, 2, 3])
            expect: [2, 4, 6]
          - name: floats
            given: x = rng.normal(size=4)
            repeat: 3
          - name: secret
            given: x = np.array([{HIDDEN_INPUT}, 5])
            hidden: true
          - name: negative
            given: x = np.array([-1, -2])
        mistakes:
          - hint: Multiply; do not square.
            code: |
              def double(x):
                  return x ** 2
    """,
    "problems/summed/solution.py": TOTAL,
    "problems/summed/problem.yaml": """
        kind: code
        points: 3
        call: total(x)
        data: table.csv
        cases:
          - name: small
            given: x = np.array([1, 2, 3])
    """,
    "problems/summed/table.csv": "a,b\n1,2\n3,4\n",
}


def small_course(folder, submissions=()):
    return write(folder, FILES | {f"submissions/{name}": text for name, text in dict(submissions).items()})


def doubling(body, top=""):
    """A submission whose `double` has this body, and whose `total` is right."""
    indented = "\n".join("    " + line for line in body.strip("\n").split("\n"))
    return f"import numpy as np\n{top}\ndef double(x):\n{indented}\n{TOTAL}"
