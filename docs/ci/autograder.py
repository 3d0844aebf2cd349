"""Classroom 50 runs this in the student's checkout. The kit is beside it, in kit/."""

import subprocess
import sys
from pathlib import Path

kit = Path(__file__).resolve().with_name("kit")
subprocess.run([sys.executable, "-m", "pip", "install", "-r", "requirements.txt"], cwd=kit, check=True)
subprocess.run(
    [sys.executable, "-P", "-m", "grader", "classroom50", "--config", kit / "config.yaml"], check=True
)
