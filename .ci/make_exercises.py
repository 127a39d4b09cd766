"""Generate the students' notebooks in exercises/ from the sources in exercises/source/."""

import argparse
import sys
from pathlib import Path

import nbformat

from dtviz.grading.sources import read_source

EXERCISE_DIRECTORY = Path(__file__).resolve().parent.parent / "exercises"


def generate_handouts(directory: Path) -> dict[Path, str]:
    """Return the expected text of each student notebook, by its path."""
    return {
        directory / source.name: nbformat.writes(read_source(source).handout) + "\n"
        for source in sorted(directory.glob("source/*.ipynb"))
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "directory", nargs="?", type=Path, default=EXERCISE_DIRECTORY, help="contains source/"
    )
    parser.add_argument("--check", action="store_true", help="write nothing; fail on a difference")
    options = parser.parse_args()

    handouts = generate_handouts(options.directory)
    if not handouts:
        parser.error(f"{options.directory / 'source'} contains no notebooks.")
    # A notebook with no source may be a user's work, so it is reported and never deleted.
    errors = [
        f"{path.name} has no source. Move or delete it."
        for path in sorted(options.directory.glob("*.ipynb"))
        if path not in handouts
    ]
    for path, text in handouts.items():
        if path.exists() and path.read_text() == text:
            continue
        if options.check:
            errors.append(f"{path.name} differs from its source. Run .ci/make_exercises.py.")
        else:
            path.write_text(text, newline="\n")
            print(f"Wrote {path.name}")
    print("\n".join(errors) or f"All {len(handouts)} exercises match their sources.")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
