"""The `mercer` command."""

import signal
import sys

from mercer import _mercer


def main() -> int:
    """Run the command on this process's arguments, and return its exit status."""
    # Python's handler only sets a flag, which nothing reads while the command runs.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The program's own name matters: a link called svm-train runs that command.
    return _mercer.command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
