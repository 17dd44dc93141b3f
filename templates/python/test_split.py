import json
import subprocess
import sys
import unittest


def emitted(text):
    """Feeds lines to the bolt. `shamal feed` fails unless each one is acked."""
    command = ["shamal", "feed", "--json", "--", sys.executable, "split.py"]
    events = map(json.loads, subprocess.check_output(command, input=text, text=True).splitlines())
    return [event["values"] for event in events if event["event"] == "emit"]


class SplitTest(unittest.TestCase):
    def test_emits_each_word_in_lower_case(self):
        self.assertEqual(emitted("North wind\n"), [["north"], ["wind"]])
