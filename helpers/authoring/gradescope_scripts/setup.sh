#!/usr/bin/env bash
# Gradescope runs this once, to build the image that grades every submission.
set -euo pipefail
source="${AUTOGRADER_ROOT:-/autograder}/source"

python=python3
if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))'; then
    # Ubuntu 22.04 has Python 3.10, so uv fetches a newer one.
    apt-get update
    apt-get install -y python3-venv
    python3 -m venv "$source/uv"
    "$source/uv/bin/pip" install uv
    export UV_PYTHON_INSTALL_DIR="$source/python"
    "$source/uv/bin/uv" python install 3.12
    python="$("$source/uv/bin/uv" python find --managed-python 3.12)"
fi

# The launcher installs the pinned packages before it runs any command.
"$python" "$source/course/course.py" --help > /dev/null
