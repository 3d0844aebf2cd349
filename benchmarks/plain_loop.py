"""Run notebooks' cells one after another in this process, with no isolation, judging or report.

No grader that runs every student's cells can be faster than this.
"""

import json
import sys
import types
import warnings

warnings.simplefilter("ignore")
for path in sys.argv[1:]:
    names = {"grader": types.SimpleNamespace(check=lambda id: None)}
    with open(path, "rb") as file:
        cells = json.load(file)["cells"]
    for cell in cells:
        exec("".join(cell["source"]), names)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
