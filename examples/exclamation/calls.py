"""Any iterable is a reliable spout: it replays what fails, and finishes when every item is acked."""

import storm

calls = storm.spout(["ahoy", "land ho", "all hands", "cast off"])

if __name__ == "__main__":
    calls.run()
