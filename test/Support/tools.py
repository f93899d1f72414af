"""Runs the command-line tools from a Python test."""

import subprocess


def run(*command, status=0, **options):
    """Returns standard output, or standard error if `status` is a failure."""
    result = subprocess.run(
        [str(part) for part in command], capture_output=True, **options
    )
    errors = result.stderr.decode(errors="replace")
    assert result.returncode == status, f"{command} gave {result.returncode}:\n{errors}"
    return errors if status else result.stdout.decode(errors="replace")


def refuse(*command, says, **options):
    """Checks for exit status 1 and a message that holds `says`."""
    errors = run(*command, status=1, **options)
    assert says in errors, f"{command} did not say {says!r}:\n{errors}"


def ir_after(name, program, pipeline="--named-to-cpu"):
    """Returns the text of `program` after the pass `name` of `pipeline`."""
    command = ["named-opt", pipeline, f"--mlir-print-ir-after={name}"]
    result = subprocess.run(command, input=program, capture_output=True, text=True)
    assert result.returncode == 0 and "IR Dump" in result.stderr, result.stderr
    return result.stderr
