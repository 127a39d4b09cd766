"""Check repo2docker's Dockerfile, and copy the files that it would put in Binder's image.

Usage, from the repository's root: python .ci/prepare_binder.py DOCKERFILE IMAGE_DIRECTORY
Prints the server's packages as pip requirements, at the versions that repo2docker installs.
"""

import re
import shutil
import sys
from importlib.resources import files
from pathlib import Path

from docker.utils.build import exclude_paths  # repo2docker selects files with this function

SERVER_PACKAGE = re.compile(r"/(jupyterlab|ipykernel|ipywidgets)-([\d.]+)-")


def check_dockerfile(dockerfile: str, python_version: str) -> None:
    lock_file_name = f"py-2d{python_version.replace('.', '-2e')}"  # escaped dash and dot
    for expected in (lock_file_name, "fonts-noto-cjk", "binder/postBuild"):
        assert expected in dockerfile, f"The Dockerfile does not mention {expected}."
    for variable in ("CONDA_DIR", "MAMBA_EXE", "NB_PYTHON_PREFIX"):
        assert f"ENV {variable}=" in dockerfile, f"postBuild needs {variable}, which is not set."


def copy_build_context(image_directory: Path) -> None:
    lines = Path("binder/.dockerignore").read_text().splitlines()
    for name in exclude_paths(".", [line for line in lines if line and not line.startswith("#")]):
        if Path(name).is_file():
            (image_directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(name, image_directory / name)


def check_image(image_directory: Path) -> None:
    assert list(image_directory.glob("notebooks/*.ipynb")), "The image has no lessons."
    assert not (image_directory / ".git").exists(), "The image has .git, which holds solutions."
    for notebook in image_directory.rglob("*.ipynb"):
        assert not re.search("BEGIN (SOLUTION|HIDDEN TESTS)", notebook.read_text()), notebook


def read_server_requirements(python_version: str) -> list[str]:
    lock_file = files("repo2docker.buildpacks.conda").joinpath(
        f"environment.py-{python_version}-linux-64.lock"
    )
    return [f"{name}=={version}" for name, version in SERVER_PACKAGE.findall(lock_file.read_text())]


def main() -> None:
    dockerfile, image_directory = map(Path, sys.argv[1:])
    python_version = Path("binder/runtime.txt").read_text().strip().removeprefix("python-")
    check_dockerfile(dockerfile.read_text(), python_version)
    copy_build_context(image_directory)
    check_image(image_directory)
    print(*read_server_requirements(python_version), sep="\n")


if __name__ == "__main__":
    main()
