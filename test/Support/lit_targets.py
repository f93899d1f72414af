"""A lit format that makes a test for each target that a file names.

A line `TARGETS: cpu cuda-emulated cuda` gives the tests `FILE@cpu` and so on, each with
its target in NAMED_TARGET. The one for `cuda` is unsupported without the feature `gpu`.
"""

import copy
import re
from pathlib import Path

import lit.formats
import lit.Test


class TargetTest(lit.Test.Test):
    def __init__(self, test, target):
        config = copy.copy(test.config)
        config.environment = config.environment | {"NAMED_TARGET": target}
        *folders, name = test.path_in_suite
        super().__init__(test.suite, (*folders, f"{name}@{target}"), config)
        self.source = test.getSourcePath()
        if target == "cuda":
            self.requires.append("gpu")

    def getSourcePath(self):
        return self.source


class TargetFormat(lit.formats.ShTest):
    def getTestsForPath(self, *arguments):
        for test in super().getTestsForPath(*arguments):
            text = Path(test.getSourcePath()).read_text(errors="replace")
            if line := re.search(r"^(?:# |// )?TARGETS:(.+)", text, re.MULTILINE):
                yield from (TargetTest(test, target) for target in line[1].split())
            else:
                yield test
