from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples"
STORED = ROOT / "tests" / "stored"
RECORDS = ROOT / "tests" / "envs" / "records"
