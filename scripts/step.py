"""Runs one job of the workflow: step.py OUTPUT_FOLDER THREADS."""

import sys
from pathlib import Path

from fitjury.pipeline.runner import run_job

sys.exit(run_job(Path(sys.argv[1]), int(sys.argv[2])))
