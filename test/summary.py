"""Add up JUnit result files, and say why each skipped test was skipped."""

import sys
import textwrap
from collections import Counter
from xml.etree import ElementTree

MESSAGE_LENGTH = 600

cases = [case for path in sys.argv[1:] for case in ElementTree.parse(path).iter("testcase")]
failed = [case for case in cases if case.find("failure") is not None or case.find("error") is not None]
skipped = Counter(reason.get("message") for case in cases for reason in case.findall("skipped"))
for reason, count in skipped.items():
    print(f"{count} skipped: {reason}")
for case in failed:
    print(f"FAILED {case.get('classname')}.{case.get('name')}")
    for problem in case.findall("failure") + case.findall("error"):
        print(textwrap.indent(problem.get("message", "")[:MESSAGE_LENGTH], "    "))
print(
    f"{len(cases) - len(failed) - sum(skipped.values())} passed, {len(failed)} failed, {sum(skipped.values())} skipped"
)
sys.exit(bool(failed))
