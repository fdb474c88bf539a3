"""An installer holds only the versions that requirements.lock names."""

import tomllib
from importlib.metadata import distribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from making.places import PROJECT


def carried_packages():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    found, seen, wanted = {}, set(), [Requirement(line) for line in project["dependencies"]]
    while wanted:
        requirement = wanted.pop()
        package = distribution(requirement.name)
        found[package.name.lower()] = package
        for extra in ("", *requirement.extras):
            if (package.name, extra) not in seen:
                seen.add((package.name, extra))
                needs = map(Requirement, package.requires or ())
                wanted += (
                    need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})
                )
    return [found[name] for name in sorted(found)]


def require_pinned():
    lines = (PROJECT / "requirements.lock").read_text(encoding="utf-8").splitlines()
    pins = (Requirement(line) for line in lines if not line.startswith("#"))
    allowed = {
        canonicalize_name(pin.name): pin.specifier for pin in pins if not pin.marker or pin.marker.evaluate()
    }
    if strays := [
        f"{package.name} {package.version}"
        for package in (*carried_packages(), distribution("pyinstaller"))
        if package.version not in allowed.get(canonicalize_name(package.name), ())
    ]:
        raise SystemExit(f"Not as in requirements.lock: {', '.join(strays)}. Run .ci/install.")
