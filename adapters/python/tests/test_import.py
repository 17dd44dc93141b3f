"""What `import storm` does where there is no host, as in a user's unit test."""

import subprocess
import sys
import unittest

from host import ENVIRONMENT


def python(source, **options):
    command = [sys.executable, "-S", "-c", source]
    return subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=20, **options)


class Import(unittest.TestCase):
    def test_it_loads_nothing_heavy(self):
        loaded = python("import sys, storm; print(*sys.modules)", input="").stdout.split()
        self.assertIn("storm", loaded)
        self.assertEqual({"typing", "inspect", "traceback", "threading", "storm._results"}.intersection(loaded), set())

    def test_it_leaves_piped_input_and_output_alone(self):
        result = python("import sys, storm; print(sys.stdin.read())", input='{"context": "not a handshake"}')
        self.assertEqual((result.stdout, result.stderr), ('{"context": "not a handshake"}\n', ""))

    def test_it_does_not_hang_on_a_silent_pipe(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as silent:
            self.assertEqual(python("import storm; print('done')", stdin=silent.stdout).stdout, "done\n")

    def test_a_handshake_that_it_did_not_recognize_is_still_read(self):
        result = python("import sys, storm; sys.exit(storm.readMsg()['status'])", input='{"status": 7}\nend\n')
        self.assertEqual(result.returncode, 7)

    def test_decorated_functions_stay_plain(self):
        source = """if True:
            import inspect, storm
            @storm.bolt
            def split(line):
                "Splits."
                yield from line.split()
                yield storm.Emit(line, "whole")
            assert list(split("a b")) == ["a", "b", storm.Emit("a b", stream="whole")]
            assert storm.batch_bolt(sorted)([2, 1]) == [1, 2] and storm.spout("ab".upper)() == "AB"
            print(split.__name__, split.__doc__, inspect.signature(split))"""
        result = python(source, input="")
        self.assertEqual((result.stdout, result.stderr), ("split Splits. (line)\n", ""))
