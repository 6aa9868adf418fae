import os
import shutil
import subprocess
import sys

import pytest
from helpers import CLI_COMMAND, HAS_SANDBOX, IS_WINDOWS, NEEDS_ROOT_REASON

OPENSPIEL_SKIP_REASON = "OpenSpiel has no RoShamBo bots for this Python"
WINDOWS_SKIP_REASON = "it needs Windows"
ALLOWED_SKIP_REASONS = OPENSPIEL_SKIP_REASON, NEEDS_ROOT_REASON, WINDOWS_SKIP_REASON


def pytest_runtest_setup(item):
    if item.get_closest_marker("openspiel") and (IS_WINDOWS or sys.version_info >= (3, 15)):
        pytest.importorskip("pyspiel", reason=OPENSPIEL_SKIP_REASON)
    if item.get_closest_marker("posix") and IS_WINDOWS:
        pytest.skip("it needs a POSIX tool")
    if item.get_closest_marker("windows") and not IS_WINDOWS:
        pytest.skip(WINDOWS_SKIP_REASON)
    if item.get_closest_marker("sandbox") and not HAS_SANDBOX:
        pytest.skip("this machine has no sandbox")
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("it needs Linux")


def fail_skip_in_ci(report):
    """CI on Linux has the sandbox and every program, so a skip there means lost coverage."""
    is_linux_ci = os.environ.get("CI") and sys.platform == "linux"
    if report.skipped and is_linux_ci and not report.longrepr[2].endswith(ALLOWED_SKIP_REASONS):
        report.outcome = "failed"
        report.longrepr = f"not allowed in CI: {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_skip_in_ci((yield))


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=not HAS_SANDBOX)
def allow_directories_without_sandbox(monkeypatch):
    monkeypatch.setattr("rpsarena.loading.specs.list_unenforced_restrictions", tuple)


@pytest.fixture
def run_cli():
    """Return a function that runs the CLI in a subprocess and checks its exit `status`."""

    def run_command(*arguments, status=0, stdin=None, env=None):
        result = subprocess.run(
            [*CLI_COMMAND, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"COLUMNS": "80"} | (env or {}),
            timeout=600,
        )
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run_command


@pytest.fixture(scope="session")
def browser():
    driver_path = shutil.which("chromedriver")
    if not driver_path:
        pytest.skip("chromedriver is not installed")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("google-chrome")
    for flag in "--headless", "--disable-dev-shm-usage", "--disable-background-networking":
        options.add_argument(flag)
    options.add_argument("--window-size=1280,900")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as root, Chromium starts only without it
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver_path)) as chrome:
        yield chrome


@pytest.fixture
def start_server():
    """Return a function that takes a study's YAML, and starts its server."""
    from servers import Server

    servers = []
    yield lambda config: servers.append(Server(config)) or servers[-1]
    for server in servers:
        server.kill()


@pytest.fixture(params=[360, 1280], ids=["phone", "desktop"])
def viewport_width(request, browser):
    metrics = {"width": request.param, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    yield request.param
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
