"""Takes the time and the status from each line of an access log, and reports the lines that have another format."""

import re
from collections.abc import Iterator
from typing import Any

import storm

QUOTED = r'"[^"\\]*(?:\\.[^"\\]*)*"'
# address - user [time] "request" status bytes "referer" "agent", and whatever a site adds after those.
COMBINED = re.compile(rf"\s*\S+ \S+ [^\[]+ \[([^\]]+)\] {QUOTED} ([0-9]{{3}}) (?:[0-9]+|-) {QUOTED} {QUOTED}")


@storm.bolt
def parse(line: str, **position: Any) -> Iterator[tuple[str, int, str]]:
    where = f"{position['file']}:{position['lineNumber']}"
    if found := COMBINED.match(line):
        yield found[1], int(found[2]), where
    else:
        storm.logWarn(f"cannot parse {where}, which is not in the combined format: {line[:200]}")


if __name__ == "__main__":
    parse.run()
