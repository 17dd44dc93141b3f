import { type ChildProcess, spawn } from "node:child_process";

// Each line of input lists the live process groups. The end of input means that the host is gone, however it went.
const SCRIPT = `
trap '' INT TERM HUP
groups=
while read -r line; do groups=$line; done
if [ -n "$groups" ]; then
  for group in $groups; do kill -s TERM -- "-$group"; kill -s CONT -- "-$group"; done
  sleep 1
  for group in $groups; do kill -s KILL -- "-$group"; pkill -KILL -s "$group"; done
fi
rm -rf -- "$1"
`;

/** A small shell process that outlives the host, to end its children's groups and remove its scratch folder. */
export class Reaper {
  readonly #scratch: string;
  readonly #groups = new Set<number>();
  #process: ChildProcess | undefined;

  constructor(scratch: string) {
    this.#scratch = scratch;
    this.#start();
  }

  add(group: number): void {
    this.#groups.add(group);
    this.#report();
  }

  /** A finished group must be removed, since its id will be used again. */
  remove(group: number): void {
    this.#groups.delete(group);
    this.#report();
  }

  close(): void {
    this.#process?.stdin?.end();
    this.#process = undefined;
  }

  #start(): void {
    const reaper = spawn("/bin/sh", ["-c", SCRIPT, "shamal-reaper", this.#scratch], {
      cwd: "/",
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    this.#process = reaper;
    reaper.unref();
    // A failure to start shows when the children, which need the same resources, fail to.
    reaper.on("error", () => {});
    reaper.stdin?.on("error", () => {});
    reaper.once("exit", (_code, signal) => {
      if (this.#process !== reaper || signal === null) return;
      this.#start();
      this.#report();
    });
  }

  #report(): void {
    this.#process?.stdin?.write(`${[...this.#groups].join(" ")}\n`);
  }
}
