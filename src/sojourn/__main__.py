"""Lets `python -m sojourn` stand for the `sojourn` command."""

from sojourn.cli.main import main

if __name__ == "__main__":
    main()
