"""Holds a run of the conformance suite against the scenarios that a revision requires.

The suite's own exit status counts those under `auth/`, which mcpline does not offer, and lets a
scenario pass with warnings or without having checked anything.

usage: verdict.py REQUIREMENTS.yaml server|client RESULTS COUNT
"""

import json
import re
import sys
from pathlib import Path

requirements, role, results, count = sys.argv[1:]
section = Path(requirements).read_text().split(f"\n{role}:\n")[1].split("\n\n")[0]
scenarios = [name for name in re.findall(r"- (\S+)", section) if not name.startswith("auth/")]


def problems(scenario: str) -> list[str]:
    prefix = "server-" if role == "server" else ""
    files = Path(results).glob(f"{prefix}{scenario}-[0-9][0-9][0-9][0-9]-*/checks.json")
    checks = [check for file in files for check in json.loads(file.read_text())]
    if not any(check["status"] == "SUCCESS" for check in checks):
        return ["no check passed"]
    bad = [check for check in checks if check["status"] in ("FAILURE", "WARNING")]
    return [f"{check['name']}: {check.get('errorMessage')}" for check in bad]


failed = {scenario: found for scenario in scenarios if (found := problems(scenario))}
for scenario, found in failed.items():
    print(f"FAILED {scenario}", *found, sep="\n  ")
print(f"{len(scenarios) - len(failed)} of {count} required {role} scenarios pass")
sys.exit(bool(failed) or len(scenarios) != int(count))
