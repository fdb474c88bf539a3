"""Risks tell someone who cannot read a command line what it visibly does.

They are a hint, never a guarantee.
"""

from enum import StrEnum

from ustav.core.shell.command_lists import runs
from ustav.core.shell.parser import Dialect, parse
from ustav.core.shell.programs import programs


class Risk(StrEnum):
    DELETES = "deletes"
    WRITES = "writes"
    NETWORK = "network"
    INSTALLS = "installs"
    ADMINISTRATOR = "administrator"
    ENDS_PROGRAMS = "ends_programs"
    CHANGES_GIT = "changes_git"
    RUNS_CODE = "runs_code"


_SIGNS = {
    Risk.DELETES: "rm, rmdir, unlink, shred, find -delete, git clean, git rm, git reset --hard, remove-item",
    Risk.WRITES: "mv, cp, tee, dd, touch, mkdir, truncate, chmod, ln, unzip, sed -i, git restore, "
    "git checkout, set-content, add-content, out-file, new-item, rename-item, expand-archive",
    Risk.NETWORK: "curl, wget, ssh, scp, rsync, ftp, nc, git push, git pull, git fetch, git clone, "
    "invoke-restmethod",
    Risk.INSTALLS: "pip install, pip3 install, npm install, npm i, npm ci, pnpm add, pnpm install, yarn add, "
    "uv add, uv sync, npx, uvx, apt install, apt-get install, brew install, winget install, choco install, "
    "cargo install, install-module",
    Risk.ADMINISTRATOR: "sudo, doas, su, pkexec, runas",
    Risk.ENDS_PROGRAMS: "kill, pkill, killall, taskkill, shutdown, reboot, stop-computer",
    Risk.CHANGES_GIT: "git commit, git reset, git rebase, git merge, git stash, git push, git pull",
    Risk.RUNS_CODE: "python, python3, py, node, perl, ruby, php, sh, bash, pwsh, powershell, eval, make, "
    "npm run, npm test, uv run, invoke-expression",
}


def risks_of(line: str, dialect: Dialect) -> tuple[Risk, ...]:
    found = programs(line, dialect)
    risks = {
        risk
        for risk, signs in _SIGNS.items()
        for sign in signs.split(", ")
        if any(runs(words, sign, dialect) for words in found if len(words[0]) < 20)
    }
    if parse(line, dialect).writes_file:
        risks.add(Risk.WRITES)
    return tuple(risk for risk in Risk if risk in risks)
