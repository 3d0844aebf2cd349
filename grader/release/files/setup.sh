#!/usr/bin/env bash
# Gradescope runs this once, as it builds the image. Its own Python is too old, so uv supplies one.
set -euo pipefail
cd "$(dirname "$0")"
root="${AUTOGRADER:-/autograder}"
umask 022 # students' code may run as another user, who must be able to read Python

apt-get update
apt-get install -y --no-install-recommends libseccomp2 python3-pip # students' code is confined through libseccomp
python3 -m pip install --quiet --target "$root/uv" uv
export UV_PYTHON_INSTALL_DIR="$root/python"
"$root/uv/bin/uv" venv --python "@PYTHON@" "$root/venv"
"$root/uv/bin/uv" pip install --python "$root/venv" --compile-bytecode --link-mode copy -r requirements.txt
"$root/venv/bin/grader" gradescope prepare "$root"
