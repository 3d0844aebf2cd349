# The first cell of the notebook runs this. It unpacks the kit's zip, if that is here, and installs what the
# checks need. It runs among the notebook's own names, so it keeps all of its names inside one function.


def _set_up_the_kit() -> None:
    import hashlib
    import importlib.metadata
    import importlib.util
    import json
    import re
    import site
    import subprocess
    import sys
    import zipfile
    from pathlib import Path

    kit = Path(__file__).resolve().parents[1]
    archive = kit / "@ZIP_NAME@"
    manifest = kit / "tools/files.json"

    def checksum(name: str) -> str | None:
        path = kit / name
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None

    def unpack(packed: zipfile.ZipFile) -> None:
        """Bring the kit up to date. A file that you have changed is never replaced, nor is a notebook."""
        latest = json.loads(packed.read("tools/files.json"))
        earlier = json.loads(manifest.read_bytes()) if manifest.is_file() else latest
        is_taken = earlier is latest and any(
            checksum(name) not in (None, latest["files"][name])
            for name in ("config.yaml", "requirements.txt")
        )
        if is_taken or earlier["zip"] != latest["zip"]:
            raise RuntimeError(
                "This folder holds another assignment or project, whose files the kit would clash with. "
                f"Move this notebook and {archive.name} to a folder of their own."
            )
        for name, released in earlier["files"].items():
            is_outdated = released != latest["files"].get(name) and not name.endswith(".ipynb")
            if is_outdated and checksum(name) == released:
                (kit / name).unlink()
        for name in latest["files"]:
            if not name.startswith(".") and not (kit / name).exists():
                packed.extract(name, kit)
        packed.extract("tools/files.json", kit)

    def is_installed(requirement: str) -> bool:
        wheel = re.fullmatch(r"\./tools/(grader)-(.+)-py3-none-any\.whl", requirement)
        try:
            version = importlib.metadata.version(wheel[1] if wheel else re.split(r"[^\w.-]", requirement)[0])
        except (ImportError, ValueError):
            return False
        # Only pip can say whether a version meets a limit such as `>=2`.
        return version == wheel[2] if wheel else re.search("[<>=]", requirement) is None

    def has_the_full_grader() -> bool:
        """Staff who try the handout must keep theirs."""
        found = importlib.util.find_spec("grader")
        if not (found and found.origin):
            return False
        package = Path(found.origin).parent
        return (package / "_project").is_dir() or (package.parent / "pyproject.toml").is_file()

    def install() -> None:
        command = [sys.executable, "-m", "pip", "install", "--quiet", "-r", "requirements.txt"]
        pip = subprocess.run(command, cwd=kit, capture_output=True, text=True, errors="replace")
        if pip.returncode:
            print(
                f"{pip.stdout}{pip.stderr}\nThe checks could not be installed. Show this to your instructor."
            )
        # On a hub, pip may have only just made your own folder of packages.
        if site.ENABLE_USER_SITE and site.getusersitepackages() not in sys.path:
            site.addsitedir(site.getusersitepackages())
        importlib.invalidate_caches()

    if sys.version_info < (3, 11):  # noqa: UP036
        print("The checks need Python 3.11 or later. Choose a newer kernel.")
        return
    if archive.is_file():
        with zipfile.ZipFile(archive) as packed:
            unpack(packed)
    wheel, *others = (kit / "requirements.txt").read_text("utf-8").splitlines()
    if has_the_full_grader():
        return
    if not is_installed(wheel):  # a copy from another kit may be loaded already
        for name in [name for name in sys.modules if name.partition(".")[0] == "grader"]:
            del sys.modules[name]
    if not all(map(is_installed, [wheel, *others])):
        install()


_set_up_the_kit()
del _set_up_the_kit
