// A topology that is as careless with its secrets as can be.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Part of both values, and unchanged by any escaping, so one search finds every spelling. */
export const PLANTED = "Zq7planted";
export const FROM_VARIABLE = `${PLANTED} "it's" é\\/${PLANTED}`;
export const FROM_FILE = `-----BEGIN-----\n${PLANTED}+first\n${PLANTED}+second`;
/** What the bolt logs if it got both, exactly. */
export const PROOF = `digest ${createHash("sha256")
  .update(FROM_VARIABLE + FROM_FILE)
  .digest("hex")}`;

const SPOUT = `
import storm
class Source(storm.Spout):
    def initialize(self, conf, context):
        self.waiting = ["harmless", conf["db"]["passwords"][0]]
    def nextTuple(self):
        if self.waiting:
            value = self.waiting.pop(0)
            storm.emit([value], id=value)
    def fail(self, value):
        self.waiting.append(value)
Source().run()
`;

const BOLT = `
import hashlib, json, os, sys, urllib.parse, storm
class Careless(storm.Bolt):
    def initialize(self, conf, context):
        self.both = [conf["db"]["passwords"][0], os.environ["KEY"]]
        storm.logInfo("digest " + hashlib.sha256("".join(self.both).encode()).hexdigest())
        storm.logInfo(f"logged {self.both}")
        for value in self.both:
            print("printed", value, json.dumps(value), urllib.parse.quote(value), file=sys.stderr)
            print("x" * 488 + value, file=sys.stderr)
    def process(self, tup):
        if tup.values[0] != "harmless":
            raise ValueError(self.both)
        storm.ack(tup)
Careless().run()
`;

/** `keyFile` is to hold `FROM_FILE`, and the variable DB_PASSWORD `FROM_VARIABLE`. */
export function carelessProject(keyFile: string, deadLetterFile: string) {
  const topology = {
    name: "careless",
    config: { "topology.debug": true, db: { passwords: ["secret:env:DB_PASSWORD"] } },
    spouts: [{ id: "source", command: "python3 source.py", outputs: ["value"] }],
    bolts: [
      {
        id: "careless",
        command: "python3 careless.py",
        env: { KEY: `secret:file:${keyFile}` },
        config: { "shamal.dead.letter.file": deadLetterFile, "shamal.poison.max.crashes": 1 },
      },
    ],
    streams: [{ from: "source", to: "careless" }],
  };
  return {
    "t.yaml": JSON.stringify(topology),
    "source.py": SPOUT,
    "careless.py": BOLT,
  };
}

/** The text of every file under a folder, by name. A zip's is that of its entries. */
export function textsUnder(folder: string): Record<string, string> {
  const unzip =
    "import sys, zipfile; z = zipfile.ZipFile(sys.argv[1]); [sys.stdout.buffer.write(z.read(n)) for n in z.namelist()]";
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const textOf = (file) => {
    const bytes = readFileSync(file);
    const isZip = bytes.toString("latin1", 0, 4) === "PK\x03\x04";
    return String(isZip ? execFileSync("python3", ["-c", unzip, file], { maxBuffer: 2 ** 28 }) : bytes);
  };
  return Object.fromEntries(
    files.map(({ parentPath, name }) => join(parentPath, name)).map((file) => [file, textOf(file)]),
  );
}

/** The lines that give a secret away. */
export function leaksIn(texts: Record<string, string>): string[] {
  return Object.entries(texts).flatMap(([name, text]) =>
    text.split("\n").flatMap((line) => (line.includes(PLANTED) ? [`${name}: ${line}`] : [])),
  );
}
