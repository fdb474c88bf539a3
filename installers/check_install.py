"""Installs Ustav outside the checkout, from a wheel and from the git repository, and runs each copy.

    uv run python installers/check_install.py

The git copy is of the last commit.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).parents[1].resolve()
sys.path.insert(0, str(PROJECT / "tests"))

from support.computer import Computer  # noqa: E402
from support.tiny_model import builtin, write_tiny_model  # noqa: E402

# Runs inside the installed copy: shows the window, and reports what it found there.
OPEN_THE_WINDOW = """
import asyncio, json, pathlib, qasync, ustav_resources
from PySide6.QtWidgets import QApplication, QPushButton
from ustav.ui.app import Shell, prepare_application

async def look():
    shell = Shell(app)
    await shell.start([pathlib.Path()])
    shell.window.grab()
    buttons = {button.text().strip(): button for button in shell.window.findChildren(QPushButton)}
    icons = [app.windowIcon(), buttons["Настройки"].icon()]
    root = pathlib.Path(ustav_resources.__file__).parent
    print(json.dumps({
        "drawn": [any(icon.pixmap(32).toImage().constBits()) for icon in icons],
        "cancel": app.translate("QPlatformTheme", "Cancel"),
        "root": str(root),
    }))
    await shell.close()

prepare_application(app := QApplication([]))
with asyncio.Runner(loop_factory=qasync.QEventLoop) as runner:
    runner.run(look())
"""


def output(*command: object, **options: object) -> str:
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, check=True, **options)
    return done.stdout.decode()


def files_under(root: Path) -> set[Path]:
    return {p.relative_to(root) for p in root.rglob("*") if p.is_file() and "__pycache__" not in p.parts}


def check(requirement: object, base: Path) -> None:
    output("uv", "venv", "--quiet", "--python", sys.executable, base / "venv")
    programs = base / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    output(
        "uv",
        "pip",
        "install",
        "--quiet",
        "--python",
        base / "venv",
        "--constraints",
        PROJECT / "requirements.lock",
        requirement,
    )

    computer = Computer(base)
    computer.configure(language="ru", models=builtin(write_tiny_model(base / "tiny.gguf")))
    computer.save({".kodarules": "text"})
    environment = os.environ | computer.environment | {"QT_QPA_PLATFORM": "offscreen"}
    there = {"cwd": computer.folder, "env": environment}
    assert "Правила проекта" in output(programs / "ustav", "rules", **there)
    assert output(programs / "ustav", "ask", "--mode", "chat", "hello", **there).strip() == "OK"
    seen = json.loads(output(programs / "python", "-X", "utf8", "-c", OPEN_THE_WINDOW, **there))
    assert (seen["drawn"], seen["cancel"]) == ([True, True], "Отмена"), seen
    assert Path(seen["root"]).is_relative_to(computer.base), seen
    assert files_under(Path(seen["root"])) == files_under(PROJECT / "resources")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch)
        output("uv", "build", "--quiet", "--out-dir", base, PROJECT)
        (wheel,) = base.glob("*.whl")
        for name, requirement in {"wheel": wheel, "git": f"git+{PROJECT.as_uri()}"}.items():
            check(requirement, base / name)
            print(f"Installed from {name}: runs")


if __name__ == "__main__":
    main()
