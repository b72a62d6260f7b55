import runpy
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[1] / "scripts" / "update_parameter_docs.py"


def test_the_parameter_reference_matches_the_code():
    script = runpy.run_path(str(SCRIPT))
    page = script["PAGE"].read_text(encoding="utf-8")
    assert page == script["updated_page"](), f"run: scripts/with-ros python3 scripts/{SCRIPT.name}"
