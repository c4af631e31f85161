"""Headless Chromium, driven through ChromeDriver's HTTP interface.

`python tests/reporting/browser.py out/default/report.html docs/report.png` regenerates the screenshot in the docs.
"""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

CHROMIUM_PATH, DRIVER_PATH = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


class Browser:
    def __init__(self, url):
        self.url = url

    def send_request(self, path, body=None, method="POST"):
        request = Request(self.url + path, json.dumps(body or {}).encode(), method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
            return json.load(response)["value"]

    def run_devtools_command(self, command, **params):
        return self.send_request("/goog/cdp/execute", {"cmd": command, "params": params})

    def open_page(self, page, width=1200, scheme="light"):
        self.run_devtools_command(
            "Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False
        )
        self.run_devtools_command(
            "Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}]
        )
        self.send_request("/url", {"url": Path(page).resolve().as_uri()})

    def evaluate_script(self, expression):
        return self.send_request("/execute/sync", {"script": f"return {expression}", "args": []})

    def save_screenshot(self, path, last_selector="footer"):
        bottom = f"document.querySelector({last_selector!r}).getBoundingClientRect().bottom + 14"
        width, height = self.evaluate_script(f"[innerWidth, Math.round({bottom})]")
        clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
        response = self.run_devtools_command("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        Path(path).write_bytes(base64.b64decode(response["data"]))


@contextmanager
def launch_browser():
    with subprocess.Popen([DRIVER_PATH, "--port=0"], stdout=subprocess.PIPE, encoding="utf-8") as driver:
        try:
            port = next(match[1] for line in driver.stdout if (match := re.search(r"successfully on port (\d+)", line)))
            browser = Browser(f"http://127.0.0.1:{port}/session")
            options = {"goog:chromeOptions": {"binary": CHROMIUM_PATH, "args": CHROMIUM_FLAGS}}
            browser.url += "/" + browser.send_request("", {"capabilities": {"alwaysMatch": options}})["sessionId"]
            try:
                yield browser
            finally:
                browser.send_request("", method="DELETE")
        finally:
            driver.terminate()


if __name__ == "__main__":
    with launch_browser() as browser:
        browser.open_page(sys.argv[1])
        browser.save_screenshot(sys.argv[2], last_selector="#samples")
