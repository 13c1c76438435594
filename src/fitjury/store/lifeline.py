"""Ends a process when its parent dies, even by SIGKILL, so that no job is left orphaned."""

import os
import threading
import time

_POLL_SECONDS = 0.1


def exit_with_parent() -> None:
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
