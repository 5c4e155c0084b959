#!/usr/bin/env bash
# Gives each outside peer an environment of its own in the folder $1. spaCy's Chinese model needs micromamba.
set -euo pipefail

python3.11 -m venv "$1/lac"  # The last PaddlePaddle that runs LAC has no build for a current Python.
"$1/lac/bin/pip" install --quiet paddlepaddle==2.6.2 "numpy<2" setuptools wheel
"$1/lac/bin/pip" install --quiet --no-build-isolation --no-deps lac==2.1.2

python3 -m venv "$1/crfsuite"
"$1/crfsuite/bin/pip" install --quiet python-crfsuite

micromamba create --yes --quiet --prefix "$1/spacy" --channel conda-forge python=3.11 spacy-model-zh_core_web_sm click
