"""Copies one file from the store to its readable path: publish_file.py PUBLICATION NAME."""

import sys
from pathlib import Path

from fitjury.basics.errors import InputError
from fitjury.pipeline.steps.publish import publish
from fitjury.store.entry import Entry
from fitjury.store.job import Job

_, publication, name = sys.argv
try:
    publish(Job(Entry(Path(publication)), threads=1), only=name)
except InputError as error:
    sys.exit(f"fitjury: {error}")
