"""`python -m fitjury`."""

import sys

from fitjury.cli.main import main

sys.exit(main())
