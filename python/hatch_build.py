"""Builds the engine and puts it in the wheel with its packages, so that nothing is fetched when it runs."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

SHIPPED = ("package.json", "LICENSE", "bin", "data", "prompts")
NEVER_RUN = re.compile(r"\.([cm]?ts|map|tsbuildinfo)$")


def _inputs(source: Path) -> list[str]:
    """A checkout has the engine's source. A copy that npm installed has it built."""
    if not (source / "tsconfig.json").exists():
        return [*SHIPPED, "dist"]
    folders = json.loads((source / "tsconfig.json").read_text())["include"]
    return [*SHIPPED, "package-lock.json", "tsconfig.json", "bundle.js", *folders]


def _build_engine(source: Path, folder: Path) -> None:
    npm = shutil.which("npm")
    if npm is None:
        raise RuntimeError("Building omni-eval needs Node.js 20.19 or later, with npm. Install it from nodejs.org.")
    for name in _inputs(source):
        (shutil.copytree if (source / name).is_dir() else shutil.copy)(source / name, folder / name)
    steps = [["install", "--omit=dev"]]
    if not (folder / "dist").exists():
        steps = [["ci", "--include=dev"], ["run", "build"], ["prune", "--omit=dev"]]
    for step in steps:
        flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
        subprocess.run([npm, *step, *flags], cwd=folder, check=True)


class EngineHook(BuildHookInterface):  # type: ignore[type-arg]
    _staging: tempfile.TemporaryDirectory[str] | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install uses the checkout's own build.
        if version == "editable":
            return
        root = Path(self.root)
        source = root / "engine" if (root / "engine").exists() else root.parent
        if self.target_name == "sdist":
            build_data["force_include"].update({str(source / name): f"engine/{name}" for name in _inputs(source)})
            return
        self._staging = tempfile.TemporaryDirectory(prefix="omni-wheel-")
        folder = Path(self._staging.name)
        _build_engine(source, folder)
        for name in (*SHIPPED, "dist", "node_modules"):
            for file in (folder / name, *(folder / name).rglob("*")):
                if file.is_file() and ".bin" not in file.parts and not NEVER_RUN.search(file.name):
                    build_data["force_include"][str(file)] = f"omni_eval/engine/{file.relative_to(folder).as_posix()}"
        # DuckDB is native, and npm took its build for this platform. Any Python can use the wheel.
        platform = next(tag for tag in platform_tags() if not re.match("(many|musl)linux", tag))
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._staging:
            self._staging.cleanup()
