"""Entry points of the command-line tools. They do not import the package."""

import os
import signal
import sys
from functools import partial
from typing import NoReturn


def _run(name: str) -> NoReturn:
    # Python ignores these, and the tool would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    path = os.path.join(os.path.dirname(__file__), "named_mlir", name)
    os.execv(path, [path, *sys.argv[1:]])


named_compile = partial(_run, "named-compile")
named_lsp_server = partial(_run, "named-lsp-server")
named_opt = partial(_run, "named-opt")
named_run = partial(_run, "named-run")
