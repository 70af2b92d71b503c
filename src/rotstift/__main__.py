"""`python -m rotstift`, for systems where scripts are not on the path."""

from rotstift.cli import main

if __name__ == "__main__":
    main()
