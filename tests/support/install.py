"""Installs the build that is under test."""
import subprocess

from support.tool import BUILD

IS_SANITIZED = "KEYON_SANITIZE:BOOL=TRUE" in (BUILD / "CMakeCache.txt").read_text()
# What a program needs to link this build's libkeyon.a.
HOST_FLAGS = ["-fsanitize=address,undefined"] if IS_SANITIZED else []


def install(prefix):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True,
                   capture_output=True)
    return prefix
