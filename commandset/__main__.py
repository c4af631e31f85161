"""Starts the command line."""

import sys


def run_cli() -> None:
    """A command handles Ctrl-C itself once it runs. This covers the time that it takes to load."""
    try:
        from commandset.cli.app import main

        main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    run_cli()
