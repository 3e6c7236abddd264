"""Where every kind of installation starts."""

from workbench.startup.process import set_up


def start() -> int:
    set_up()
    from workbench.cli import main

    return main()


if __name__ == "__main__":
    raise SystemExit(start())
