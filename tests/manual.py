"""Following a page of the manual, as its reader would."""

import re
import shlex
import subprocess
import sys

from helpers import ROOT, environment, grader, write


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)


def follow(page, folder):
    """Write each block that starts with its path, and run each `sh` and other `python` block.

    Gives what the commands printed.
    """
    printed = ""
    for language, text in blocks(page):
        if path := re.match(r"# (\S+/\S+)\n", text):
            write(folder, {path[1]: text})
        elif language == "python":
            subprocess.run([sys.executable, "-c", text], cwd=folder, env=environment(), check=True)
        for line in text.splitlines() if language == "sh" else []:
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                folder = folder / arguments[0]
            else:
                printed += grader(*arguments, cwd=folder).stdout
    return printed
