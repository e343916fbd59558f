"""Headless Chromium, on local files. Run as a module, it takes the manual's screenshot."""

import os
import shutil
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from selenium import webdriver

from tests.report.samples import CHILD, EXAMPLES, policy

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --hide-scrollbars"
)


class Browser(webdriver.Chrome):
    def __init__(self, folder):
        options = webdriver.ChromeOptions()
        options.binary_location = CHROMIUM
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in _FLAGS.split() + ["--no-sandbox"] * is_root:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        super().__init__(options, webdriver.ChromeService(DRIVER))
        self.file = Path(folder, "page.html")

    def show(self, html, width=1280, height=800, scheme="light"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.file.write_bytes(html.encode())
        self.get("about:blank")
        for kind in ("browser", "performance"):
            self.get_log(kind)  # Reading a log empties it.
        self.get(self.file.as_uri())


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, Browser(scratch) as browser:
        browser.show(policy("dosing", CHILD, "dose").to_html(), 1180, 1010)
        picture = Image.open(BytesIO(browser.get_screenshot_as_png())).convert("RGB")
        picture.quantize(method=Image.Quantize.FASTOCTREE).save(EXAMPLES.parent / "docs/report.png", optimize=True)
