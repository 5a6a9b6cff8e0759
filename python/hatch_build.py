"""Builds the C library and the command with make, and puts them in the wheel."""

import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilderConfig


class Make(BuildHookInterface[WheelBuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build = os.environ.get("LIGHTMILL_BUILD", "build")
        make = ["make", f"-j{len(os.sched_getaffinity(0))}", f"BUILD={build}", "all"]
        if subprocess.run(make, cwd=self.root).returncode:
            raise RuntimeError(
                "lightmill's C code did not build. It needs the packages under 'To build' in "
                "scripts/packages.txt; install them, or install a wheel from `make wheel`"
            )
        self._stripped = tempfile.TemporaryDirectory()

        def stripped(name: str) -> str:
            copy = os.path.join(self._stripped.name, name)
            subprocess.run(["strip", "-o", copy, Path(self.root, build, name)], check=True)
            return copy

        # ctypes ties the wheel to no version of Python.
        platform = sysconfig.get_platform().replace("-", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        build_data["shared_scripts"][stripped("lightmill")] = "lightmill"
        if licences := os.environ.get("LIGHTMILL_LICENCES"):
            build_data["extra_metadata"][os.path.join(self.root, licences)] = "licences"
        if version != "editable":
            build_data["force_include"][stripped("liblightmill.so")] = "lightmill/liblightmill.so"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._stripped.cleanup()
