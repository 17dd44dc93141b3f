import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Broker, QUICK_JAVA } from "../../../scripts/kafka/broker.ts";
import { JavaClient } from "../../../scripts/kafka/java-client.ts";
import { COMMAND, start } from "../../cli/shamal.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { kafkaHome, projectDir, stockClientsDir, stormHome } from "../support/tools.ts";
import { numbered, range } from "./kafka/rig.ts";

const FLUX = join(import.meta.dirname, "handover/flux.yaml");
const RESOURCES = join(import.meta.dirname, "handover/resources");
const STORMCTL = ["env", `STORM_HOME=${stormHome}`, join(projectDir, "bench/workloads/storm/stormctl")];

/** Storm's local mode listens on every interface, so everything runs where there is only loopback. Gives the way in. */
async function privateNetwork(): Promise<string[]> {
  const holder = spawn("unshare", ["--map-root-user", "--net", "sh", "-c", "ip link set lo up && echo && exec cat"]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  return ["nsenter", "--target", String(holder.pid), "--user", "--net", "--preserve-credentials"];
}

function packForStorm(folder: string): string {
  const [jar, manifest, connector] = [join(folder, "topology.jar"), join(folder, "manifest"), join(kafkaHome, "storm")];
  execFileSync(STORMCTL[0], [...STORMCTL.slice(1), "pack", jar, RESOURCES, stockClientsDir]);
  const jars = readdirSync(connector).map((name) => encodeURI(join(connector, name)));
  writeFileSync(manifest, `Class-Path: ${jars.join(" \n ")}\n`);
  execFileSync("jar", ["ufm", jar, manifest]);
  return jar;
}

test("one Flux file goes from Storm to Shamal and back, each killed part-way, and no record is skipped", async () => {
  const [inside, folder] = [await privateNetwork(), scratchFolder()];
  const broker = await Broker.start({ java: [...inside, ...QUICK_JAVA] });
  const java = new JavaClient(broker.address, [...inside, ...QUICK_JAVA]);
  onTestFinished(() => java.close());
  onTestFinished(() => broker.remove());
  await java.create("numbers", 2);
  await java.create("described", 3);
  const jvm = ["env", `JAVA_TOOL_OPTIONS=${QUICK_JAVA.slice(1).join(" ")} '-Djava.io.tmpdir=${folder}'`];
  const local = [...STORMCTL, "local", packForStorm(folder), "org.apache.storm.flux.Flux"];
  const hosts = {
    Storm: [...jvm, "STORM_LOCAL_TTL=300", ...local, "--no-splash", "--filter", "run.properties", FLUX],
    Shamal: [...COMMAND, "run", FLUX, "--filter", "run.properties"],
  };

  /** Gives a host a thousand more numbers, and kills it once it has committed these offsets. */
  async function shift(host: keyof typeof hosts, from: number, held: number, [even, odd]: number[]) {
    await java.send("numbers", numbered(from, from + 1000, 2));
    writeFileSync(join(folder, "run.properties"), `brokers=${broker.address}\nheld=${held}\n`);
    const run = start([...inside, ...hosts[host]], folder);
    await vi.waitFor(
      async () => {
        const log = `${host}: ${run.output.stdout.slice(-3000)}${run.output.stderr.slice(-3000)}`;
        expect(await java.offsets("handover"), log).toEqual({ "numbers-0": even, "numbers-1": odd });
        expect(new Set((await java.read("described")).map(({ key }) => key)).size, log).toBe(
          from + (held < 0 ? 1000 : 999),
        );
      },
      { timeout: 150_000, interval: 500 },
    );
    run.signalGroup("SIGKILL");
    await run.ended;
  }
  await shift("Storm", 0, 600, [300, 500]);
  await shift("Shamal", 1000, 1601, [1000, 800]);
  await shift("Storm", 2000, -1, [1500, 1500]);

  const written = await java.read("described");
  const copies = range(0, 3000).map((n) => written.filter(({ key }) => key === String(n)));
  // Each host reads again just what came after the held record in its partition.
  const isRepeated = (n: number) => (n % 2 === 0 ? n > 600 && n < 1000 : n > 1601 && n < 2000);
  expect(copies.map(({ length }) => length)).toEqual(range(0, 3000).map((n) => (isRepeated(n) ? 2 : 1)));
  for (const [n, [first, second = first]] of copies.entries()) {
    expect(JSON.parse(first.value)).toEqual(["numbers", n % 2, n >> 1, null, String(n)]);
    expect([second.partition, second.value]).toEqual([first.partition, first.value]);
  }
}, 600_000);
