"""Name the files and folders that stand beside the page in a comparison's report."""

RESULTS = "results.json"
PATCH = "repair.patch"
VARIATIONS = "variations"
FOLDERS = ("differences", "written_by_r", "written_by_python")
