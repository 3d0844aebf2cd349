"""The files of a student kit. All that it says of a problem comes from `Key.for_students`."""

import json
import keyword

import msgspec
import yaml

from grader.assignment.loading import KIT_KEY, Assignment
from grader.grading.kit_layout import KIT_FORMAT, DataFile, KitKey, fingerprint
from grader.kinds import code, quiz
from grader.kinds.base import Key
from grader.release import requirements, starters
from grader.release.handout import check_handout
from grader.release.packing import PYTHON, template
from grader.release.wheel import build_wheel
from grader.sandbox.host import Sandbox
from grader.submissions.sources import is_code
from grader.text import decode

_PUBLIC_SETTINGS = ("title", "before_each_cell", "not_allowed")


def kit_files(
    assignment: Assignment, secret_keys: list[Key], sandbox: Sandbox, zip_name: str, git_url: str | None
) -> dict[str, bytes]:
    """By their paths in the kit. `zip_name` is what the set-up cell looks for."""
    check_handout(assignment, secret_keys, sandbox)
    keys = [key.for_students() for key in secret_keys]
    in_folders = [key for key in keys if not assignment.in_notebook(key.id)]
    needs = requirements.for_students(requirements.libraries(assignment, secret_keys, sandbox))

    handout = _work_files(assignment, keys) | assignment.starter_files(keys)
    for name in filter(_is_notebook, handout):
        handout[name] = starters.with_set_up(name, handout[name], zip_name)
    files = {
        "README.md": _readme(assignment.config.title, in_folders, list(handout), zip_name),
        "test_checks.py": template("test_checks.py.txt"),
        ".github/workflows/check.yml": template("github.yml", python=PYTHON),
        ".gitlab-ci.yml": template("gitlab.yml", python=PYTHON),
        ".gitignore": b".venv/\n__pycache__/\n.ipynb_checkpoints/\n",
        ".gitattributes": b"*.msgpack binary\n*.whl binary\n",
        starters.SET_UP: template("set_up.py", zip_name=json.dumps(zip_name)[1:-1]),
        **handout,
    }
    files |= _installer(needs, git_url, staff_list=files.get("requirements.txt", b""))
    files["config.yaml"] = _config(assignment)
    return files | _checks_and_data(keys, assignment.data, taken=files)


def _is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def _work_files(assignment: Assignment, keys: list[Key]) -> dict[str, bytes]:
    """Somewhere to answer each problem that the notebook's handout has no cell for."""
    title, files = assignment.config.title, {}
    keys = [key for key in keys if not assignment.in_notebook(key.id) or _needs_answers_file(key)]
    if functions := [key for key in keys if isinstance(key, code.Key)]:
        files["homework.py"] = starters.script(title, functions).encode()
        files["homework.ipynb"] = starters.notebook(title, functions).encode()
    if blanks := [question.blank for key in keys if (question := key.question(None))]:
        files["answers.yaml"] = "\n".join(blanks).encode()
    return files


def _needs_answers_file(key: Key) -> bool:
    """A printed sheet sends students to that file, and so does a question whose id cannot name a variable."""
    return isinstance(key, quiz.Key) and (key.varies or key.id[0].isdigit() or keyword.iskeyword(key.id))


def _readme(title: str, keys: list[Key], handout: list[str], zip_name: str) -> bytes:
    places = [name for name in handout if name == "homework.py" or _is_notebook(name)]
    where = []
    if places:
        where.append(f"Write your work in {' or in '.join(f'`{name}`' for name in places)}.")
    if "answers.yaml" in handout:
        where.append("Answers that are not code go in `answers.yaml`.")
    problems = "\n\n".join(["\n## Problems", *map(starters.section, keys)]) + "\n" if keys else ""
    return template("kit-README.md", title=title, where=" ".join(where), zip=zip_name) + problems.encode()


def _installer(needs: list[str], git_url: str | None, staff_list: bytes) -> dict[str, bytes]:
    """requirements.txt and the wheel that it names. A list that staff put in starter/ is added to it."""
    files = {}
    if git_url:
        grader = f"grader @ git+{git_url.removeprefix('git+')}"
    else:
        name, wheel = build_wheel()
        files[f"tools/{name}"], grader = wheel, f"./tools/{name}"
    more = [line for line in decode(staff_list).splitlines() if not line.startswith("./tools/grader-")]
    lines = dict.fromkeys([grader, "pytest", *needs, *more])
    return files | {"requirements.txt": "".join(f"{line}\n" for line in lines).encode()}


def _config(assignment: Assignment) -> bytes:
    settings = {name: value for name in _PUBLIC_SETTINGS if (value := getattr(assignment.config, name))}
    return yaml.safe_dump({"title": ""} | settings, allow_unicode=True, sort_keys=False).encode()


def _checks_and_data(keys: list[Key], data: dict[str, bytes], taken: dict[str, bytes]) -> dict[str, bytes]:
    files, listed = {}, {}
    for name, content in data.items():
        # Students may edit a starter file, and a check must still run on what the official run will use.
        is_shadowed = name in taken and (taken[name] != content or is_code(name))
        path = f"problems/{keys[0].id}/data/{name}" if is_shadowed else name
        files[path], listed[name] = content, DataFile(path, fingerprint(content))
    for position, key in enumerate(keys):
        files[f"problems/{key.id}/{KIT_KEY}"] = msgspec.msgpack.encode(
            KitKey(KIT_FORMAT, position, key, listed)
        )
    return files
