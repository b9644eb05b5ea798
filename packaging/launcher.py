"""What a bundle's programs run."""

import os

from workbench.__main__ import main

# PyInstaller points this at the bundle's libraries, which would break the browser that we start.
os.environ.pop("LD_LIBRARY_PATH", None)
if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
    os.environ["LD_LIBRARY_PATH"] = original

main()
