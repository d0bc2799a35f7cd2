"""``python -m see_addin``."""

from see_addin.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
