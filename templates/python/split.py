from collections.abc import Iterator

import storm


@storm.bolt
def split(line: str) -> Iterator[str]:
    yield from line.lower().split()


if __name__ == "__main__":
    split.run()
