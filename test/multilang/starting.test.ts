import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isAlive, numbers, python, Rig, statsOf } from "../support/child-rig.ts";

const ECHO = "handshake()\nfor each in tuples(): echo(each)";

describe("a child that cannot start stops the run at once, with one error:", () => {
  test.each([
    [
      "not found",
      () => ({ command: ["no-such-program", "a b"] }),
      /"no-such-program" was not found on PATH[\s\S]*command: no-such-program 'a b'[\s\S]*fix: install it/,
    ],
    ["in the cwd", (rig) => ({ command: [rig.file("run.sh", "", 0o755)] }), /fix: write \.\/run\.sh/],
    ["one string", () => ({ command: ["python3 bolt.py"] }), /separate items/],
    [
      "no execute bit",
      (rig) => ({ command: [`./${rig.file("run.sh", "#!/bin/sh\n")}`] }),
      /is not executable[\s\S]*chmod \+x/,
    ],
    [
      "a CRLF shebang",
      (rig) => ({ command: [`./${rig.file("run.sh", "#!/usr/bin/env sh\r\n", 0o755)}`] }),
      /ends in CRLF[\s\S]*LF line endings/,
    ],
    ["a BOM", (rig) => ({ command: [`./${rig.file("run.sh", "\uFEFF#!/bin/sh\n", 0o755)}`] }), /byte-order mark/],
    [
      "no interpreter",
      (rig) => ({ command: [`./${rig.file("run", "#!/no/python\n", 0o755)}`] }),
      /names \/no\/python, which was not found/,
    ],
    [
      "CRLF under bash",
      (rig) => ({ command: ["bash", rig.file("run.sh", "\r\nfalse\r\n")] }),
      /fix: save the script with LF/,
    ],
    ["no cwd", () => ({ command: [python], cwd: "gone" }), /working directory does not exist[\s\S]*cwd: .*gone/],
    [
      "no script",
      () => ({ command: [python, "gone.py"] }),
      /exited with code 2 before the handshake[\s\S]*can't open file[\s\S]*--resources/,
    ],
    [
      "no library",
      (rig) => rig.plain("import no_such_library"),
      /code 1 before the handshake[\s\S]*No module named[\s\S]*fix: .*venv/,
    ],
    ["no run()", (rig) => rig.storm("pass"), /code 0 before the handshake[\s\S]*\.run\(\)/],
    [
      "a failed initialize",
      (rig) => rig.storm("class B(storm.Bolt):\n  def initialize(self, *_): 1 / 0\nB().run()"),
      /while it was starting[\s\S]*line 4, in initialize[\s\S]*ZeroDivisionError/,
    ],
  ])("%s", async (_name, childIn, expected) => {
    const rig = new Rig();
    const summary = await rig.bolt(childIn(rig), numbers(1));
    expect(summary.error.message).toMatch(
      /^child \(task 2\) could not start: the child .*\n {2}command: .*\n {2}cwd: /,
    );
    expect(summary.error.message).toMatch(expected);
    expect([statsOf(summary, "child").restarts, statsOf(summary, "source").emitted]).toEqual([0, 0]);
  });

  test.each([
    ["its pid", "time.sleep(600)", "answer the handshake"],
    ["its first heartbeat", "handshake(); time.sleep(600)", "answer a heartbeat"],
  ])("silence before %s, past the allowance", async (_name, source, owed) => {
    const rig = new Rig();
    const { error } = await rig.bolt(rig.plain(source), numbers(1), {
      config: { "shamal.subprocess.start.timeout.secs": 2 },
    });
    expect(error.message).toContain(`did not ${owed} within 2 s`);
    expect(error.message).toContain("shamal.subprocess.start.timeout.secs");
  });
});

describe("a child that loads for longer than every other timeout lives, and no tuple times out:", () => {
  const config = { "topology.subprocess.timeout.secs": 0.75, "topology.message.timeout.secs": 1 };

  test("before and after its pid", async () => {
    const rig = new Rig();
    const child = rig.plain("time.sleep(1.3); handshake(); time.sleep(1.3)\nfor each in tuples(): echo(each)");
    await rig.bolt(child, numbers(3), { config });
    expect([rig.received, rig.complaints]).toEqual([numbers(3), []]);
  });

  test("after a restart", async () => {
    const rig = new Rig();
    const child = rig.plain(`
      handshake()
      if first_life():
          next(tuples()); sys.exit(1)
      time.sleep(2)
      for each in tuples(): echo(each)`);
    expect((await rig.bolt(child, numbers(20), { config, replay: true })).clean).toBe(true);
    expect(rig.log).not.toContain("timed out");
  });

  test("as a spout", async () => {
    const rig = new Rig();
    const child = rig.storm(`
      class Slow(storm.Spout):
          def initialize(self, *_): time.sleep(2)
          def nextTuple(self): storm.emit([1], id=1); storm.finish()
      Slow().run()`);
    await rig.spout(child, { config, exitWhenIdleSecs: 0.5 });
    expect([rig.received, rig.complaints]).toEqual([[[1]], []]);
  });
});

test("a child that is killed from outside during its first start gets another try", async () => {
  const rig = new Rig();
  const child = rig.plain(`if first_life(): os.kill(os.getpid(), 9)\n${ECHO}`);
  expect((await rig.bolt(child, numbers(3))).clean).toBe(true);
  expect([rig.received, rig.log]).toEqual([numbers(3), expect.stringContaining("SIGKILL before the handshake")]);
});

test("a stop during start-up ends the child", async () => {
  const rig = new Rig();
  void rig.bolt(rig.plain("handshake(); time.sleep(600)"), numbers(1));
  await expect.poll(() => rig.pids()).toHaveLength(1);
  expect((await rig.stop()).clean).toBe(true);
  expect(isAlive(rig.pids()[0])).toBe(false);
});

test.each(["VIRTUAL_ENV", "CONDA_PREFIX"])("the environment that %s names is used", async (variable) => {
  const rig = new Rig();
  mkdirSync(join(rig.folder, "env", "bin"), { recursive: true });
  rig.file("env/bin/python3", `#!/bin/sh\necho "from the environment" >&2\nexec "${python}" "$@"\n`, 0o755);
  const { command, env } = rig.plain(ECHO);
  const active = { VIRTUAL_ENV: "", [variable]: join(rig.folder, "env") };
  await rig.bolt({ command: ["python3", command[1]], env: { ...env, ...active } }, numbers(1));
  expect(rig.at("info")).toEqual(["from the environment"]);
});

test("a child gets its environment, its PATH appended, its cwd, its config and a pidDir", async () => {
  const rig = new Rig();
  mkdirSync(join(rig.folder, "sub"));
  const { command, env } = rig.plain(`
    setup = handshake()
    conf, path = setup["conf"], os.environ["PATH"].split(":")
    facts = [os.environ["A"], os.environ["B"], path.index("/own") > 0, os.path.basename(os.getcwd()), os.path.isdir(setup["pidDir"])]
    for each in tuples():
        emit([facts + [conf["own"], conf["topology.name"], conf["topology.message.timeout.secs"]]]); ack(each)`);
  const child = {
    command: [python, `../${command[1]}`],
    cwd: "sub",
    env: { ...env, B: "own", PATH: "/own" },
    config: { own: 2 },
  };
  await rig.bolt(child, numbers(1), { config: { "topology.environment": { A: "shared", B: "shared" }, own: 1 } });
  expect(rig.received).toEqual([[["shared", "own", true, "sub", true, 2, "rig", 30]]]);
});

test("a child may open /dev/stdin, /dev/stdout and /dev/stderr", async () => {
  const rig = new Rig();
  const child = rig.plain(`
    sys.stdin, sys.stdout = open("/dev/stdin"), open("/dev/stdout", "w")
    print("by name", file=open("/dev/stderr", "w"), flush=True)
    handshake()
    for each in tuples(): echo(each)`);
  await rig.bolt(child, numbers(3));
  expect(rig.received).toEqual(numbers(3));
  expect(rig.logs).toContainEqual({ level: "info", message: "by name", source: "stderr", component: "child", task: 2 });
});

test("a child that reports why it cannot start is not told to find out by hand", async () => {
  const rig = new Rig();
  const child = rig.storm("class B(storm.Bolt):\n  def initialize(self, conf, context): 1 / 0\nB().run()");
  const { error } = await rig.bolt(child, []);
  expect(error.message).toMatch(/ZeroDivisionError: division by zero$/);
});
