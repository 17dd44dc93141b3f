"""Takes the client, the path and the status out of a line in the common log format."""

import re

import storm

LINE = re.compile(r'(\S+) \S+ \S+ \[.*?\] "\S+ ([^\s?]+)[^"]*" (\d{3}) ')


class Extract(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        found = LINE.match(tup.values[0] or "")
        if found:
            client, path, status = found.groups()
            storm.emit([client, path, int(status)])
        else:
            storm.logWarn(f"this is no log line: {tup.values[0]!r}")


Extract().run()
