"""Start Rigwatch. Spawned processes import this file again, so it imports nothing slow itself."""

import os
import sys

# Started by a Windows shortcut, no process has a console, and libraries write to one unasked.
for _name, _mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
    if getattr(sys, _name) is None:
        setattr(sys, _name, open(os.devnull, _mode, encoding="utf-8"))  # noqa: PTH123, SIM115


def main() -> None:
    from cli.app import run

    run()


if __name__ == "__main__":
    main()
