"""Where every kind of installation starts."""

import sys


def start() -> int:
    # No bytecode is written until `set_up` has chosen where it goes.
    declined, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    from workbench.startup.process import set_up

    set_up(bytecode_declined=declined)
    from workbench.cli import main

    return main()


if __name__ == "__main__":
    raise SystemExit(start())
