"""A class with a shared opening, in which some students differ from the rest or try to reach them."""

from helpers import ROOT, write

SAMPLES = {file.stem: file.read_text() for file in (ROOT / "tests/samples/sharing").glob("*.py")}
OPENING, ANSWERS = SAMPLES.pop("opening"), SAMPLES.pop("answers")
IDS = ("cost", "first_line", "draw", "strays")
# No real answer would depend on a process id. This one shows whose opening ran in another process.
PROBE = "was_shared = opened_in != os.getpid()\n"
STUDENTS = {
    **{f"a{number}_right": (OPENING, "", "2") for number in range(4)},
    "b_spoils": (OPENING, SAMPLES["right_then_spoils_everything"], "2"),
    "c_writes": (OPENING, SAMPLES["right_and_writes_a_file"], "2"),
    "d_looks": (OPENING, SAMPLES["right_and_finds_no_classmate"], "2"),
    "e_edits_the_opening": (OPENING.replace('.csv")\nrate', '.csv").head(1)\nrate'), "", "2"),
    "f_brings_other_data": (OPENING, "", "3"),
    "g_right": (OPENING, "", "2"),
}


def sharing_course(folder):
    solution = OPENING.replace('float(open("rate.txt").read())', "2") + ANSWERS + "was_shared = True"
    files = {"config.yaml": "title: T", "problems/solution.py": solution, "parcels.csv": "kg\n1\n2\n"}
    for id in (*IDS, "was_shared"):
        files[f"problems/{id}/problem.yaml"] = f"kind: code\ncall: {id}\ndata: ../../parcels.csv"
    for student, (opening, more, rate) in STUDENTS.items():
        code = f"{opening}name = {student!r}\n{ANSWERS}{PROBE}{more}"
        files |= {f"submissions/{student}/hw.py": code, f"submissions/{student}/rate.txt": rate}
    return write(folder, files)
