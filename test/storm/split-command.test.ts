import { expect, test } from "vitest";
import { splitCommand } from "../../src/storm/split-command.ts";

test.each([
  ["  python3\tsplit.py  ", ["python3", "split.py"]],
  [`sh -c 'a | b "c"' ""`, ["sh", "-c", 'a | b "c"', ""]],
  [String.raw`my\ tool --name="a \"b\" \d"x`, ["my tool", String.raw`--name=a "b" \dx`]],
  ["echo $HOME *.txt", ["echo", "$HOME", "*.txt"]],
])("splits %s", (line, words) => {
  expect(splitCommand(line)).toEqual({ words });
});

test.each([
  ["echo 'a", "unclosed quote"],
  ["a | b", 'holds "|"'],
  ["a 2>log", 'holds ">"'],
  ["DEBUG=1 a", 'Use "env"'],
])("refuses %s", (line, fault) => {
  expect(splitCommand(line)).toEqual({ fault: expect.stringContaining(fault) });
});
