#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. Put a wheel of rpsarena beside it.
set -euo pipefail
apt-get update
apt-get install -y python3-pip libseccomp2
python3 -m pip install --target /opt/uv uv

# Bots run as the user `nobody`, who must be able to read the interpreter.
export UV_PYTHON_INSTALL_DIR=/opt/python
/opt/uv/bin/uv venv --python 3.14 /opt/rpsarena
/opt/uv/bin/uv pip install --python /opt/rpsarena --link-mode copy /autograder/source/rpsarena-*.whl

# This compiles the rubric's bots now, and not for each submission.
/opt/rpsarena/bin/rpsarena new /tmp/starter.py
/opt/rpsarena/bin/rpsarena check /tmp/starter.py --grading /autograder/source/grading.yaml
