"""Printing the report to PDF with a browser that is already on the machine."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from workbench import progress
from workbench.errors import WorkbenchError

SETTING = "WORKBENCH_BROWSER"
NO_BROWSER = (
    "A PDF is made with Chrome, Chromium or Edge, and none was found. Save the report as HTML, "
    f"open it in any browser and choose Print; or set {SETTING} to the browser's path."
)
LONGEST_WAIT = 300

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge", "msedge")
_ON_MACOS = ("Google Chrome", "Chromium", "Microsoft Edge")
_ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_FLAGS = (
    *("--headless", "--disable-gpu", "--no-first-run", "--no-pdf-header-footer"),
    *("--generate-pdf-document-outline", "--font-render-hinting=none"),
    # No network: nothing in the background, and no name resolves.
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"),
)


def find_browser() -> str | None:
    if chosen := os.environ.get(SETTING):
        return shutil.which(chosen)
    homes = map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"))
    places = (
        *_COMMANDS,
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _ON_MACOS),
        *(str(Path(home, name)) for home in homes if home for name in _ON_WINDOWS),
    )
    return next(filter(None, map(shutil.which, places)), None)


def require_browser() -> str:
    if (browser := find_browser()) is None:
        raise WorkbenchError(NO_BROWSER)
    return browser


def printed(page: bytes, beside: Path) -> bytes:
    """Print an HTML page to PDF.

    The work is done in the folder `beside`, since a sandboxed browser has a temporary folder of its
    own and could not see ours.
    """
    browser = require_browser()
    with tempfile.TemporaryDirectory(".partial", ".", beside, ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        html, pdf = folder / "report.html", folder / "report.pdf"
        html.write_bytes(page)
        command = [browser, *_FLAGS, f"--user-data-dir={folder / 'profile'}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            # It will not start as root otherwise.
            command.append("--no-sandbox")
        _run([*command, f"--print-to-pdf={pdf}", html.as_uri()])
        if not pdf.is_file() or not (content := pdf.read_bytes()).rstrip().endswith(b"%%EOF"):
            raise WorkbenchError(
                f"{Path(browser).name} did not make the PDF. Save the report as HTML, open it "
                "in a browser and choose Print."
            )
        return content


def _run(command: list[str]) -> None:
    deadline, nowhere = time.monotonic() + LONGEST_WAIT, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere) as browser:
        try:
            while browser.poll() is None and time.monotonic() < deadline:
                progress.report()
                time.sleep(0.05)
        finally:
            browser.kill()
