"""The status page in headless Chromium."""

import base64
import os
import shutil

from harness import wait_until
from harness.programs import BUILD
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

SCREENSHOTS = BUILD / "screenshots"
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def _program(name):
    path = shutil.which(name)
    assert path, f"{name} is not on the PATH"
    return path


class Browser:
    """`trusted_key` is the SHA-256 of a certificate's public key, to accept that one over HTTPS."""

    def __init__(self, folder, trusted_key=None):
        options = webdriver.ChromeOptions()
        options.binary_location = _program("chromium")
        flags = [*_FLAGS, f"--user-data-dir={folder}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        if trusted_key:
            flags.append(
                f"--ignore-certificate-errors-spki-list={base64.b64encode(trusted_key).decode()}"
            )
        for flag in flags:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(_program("chromedriver")), options=options)
        self.resize(1280, 900)

    def close(self):
        self.driver.quit()

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def open(self, url):
        self.driver.get(url)
        self.wait_for("#freshness", "Live")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def element(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        """What can be read in the elements that match, with single spaces."""
        script = "return [...document.querySelectorAll(arguments[0])].map(it => it.innerText)"
        return " ".join(" ".join(self.run(script, selector)).split())

    def wait_for(self, selector, words):
        def shown():
            assert words in (text := self.text(selector)), text
            return text

        return wait_until(shown, f"{words!r} in {selector}")

    def complaints(self):
        """Script errors and breaches of the page's policy. A failed request is not one."""
        entries = self.driver.get_log("browser")
        return [each["message"] for each in entries if each["source"] != "network"]

    def screenshot(self, name, whole=False):
        """Of the window, or of the whole page."""
        SCREENSHOTS.mkdir(exist_ok=True)
        if whole:
            width, height = self.run("return [innerWidth, innerHeight]")
            self.resize(width, self.run("return document.documentElement.scrollHeight"))
        self.driver.save_screenshot(str(SCREENSHOTS / f"{name}.png"))
        if whole:
            self.resize(width, height)
