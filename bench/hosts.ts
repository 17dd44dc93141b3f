// Starts one topology on any host, under the same conditions.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { StormCluster } from "../scripts/storm-cluster/storm-cluster.ts";
import { cliPath, denoPath, projectDir, stormHome } from "../scripts/tools.ts";
import { HostProcess } from "./host-process.ts";

export const workloadsDir = join(projectDir, "bench/workloads");
const stormctl = join(workloadsDir, "storm/stormctl");

export interface Launch {
  /** A topology file; for Storm, a Flux file or a class that stormctl packs; for Python, a script among the resources. */
  readonly topology: string;
  readonly resources: string;
  readonly config: Readonly<Record<string, string | number>>;
  /** The venv whose `python3` the children get. */
  readonly venv: string;
  /** A folder for the host's own files. */
  readonly scratch: string;
  /** For Shamal: serves the UI, and has its metrics scraped. */
  readonly isWatched?: boolean;
  /** For Shamal: keeps it and its children on the first core. */
  readonly isPinned?: boolean;
  /** For Shamal. */
  readonly isOnDeno?: boolean;
}

export type Host = Pick<HostProcess, "startedEpochSecs" | "until" | "peakMegabytes" | "ownMegabytes" | "kill">;

export const HOSTS = {
  Shamal: startShamal,
  Storm: startStorm,
  "Storm cluster": startStormCluster,
  Python: startPython,
};
export type HostName = keyof typeof HOSTS;

const UI_START_SECS = 30;
/** Prometheus would by default come once a minute. */
const SCRAPE_MS = 5000;

async function startShamal(launch: Launch): Promise<HostProcess> {
  const options = settings(launch).flatMap((setting) => ["-c", setting]);
  const state = ["--state-dir", join(launch.scratch, "state")];
  const args = [cliPath, "run", launch.topology, "--resources", launch.resources, ...state, ...options];
  const logFile = join(launch.scratch, "host.log");
  if (launch.isWatched) args.push("--ui", "-c", "ui.port=0");
  const runtime = launch.isOnDeno ? [denoPath, "run", "-A"] : [process.execPath];
  const [program, ...rest] = [...(launch.isPinned ? ["taskset", "-c", "0"] : []), ...runtime, ...args];
  const host = new HostProcess("Shamal", program as string, rest, environment(launch), logFile);
  if (launch.isWatched) await scrapeWhileUp(host, logFile);
  return host;
}

async function scrapeWhileUp(host: HostProcess, logFile: string): Promise<void> {
  const urlOf = () => /the UI is at (\S+)/.exec(readFileSync(logFile, "utf8"))?.[1];
  await host.until("its UI", () => urlOf() !== undefined, UI_START_SECS);
  const url = `${urlOf()}/metrics`;
  const scrape = async () => (await fetch(url)).text();
  await scrape();
  const timer = setInterval(() => scrape().catch(() => clearInterval(timer)), SCRAPE_MS).unref();
}

function startPython(launch: Launch): HostProcess {
  const args = [join(launch.resources, launch.topology), JSON.stringify(launch.config)];
  return new HostProcess("Python", "python3", args, environment(launch), join(launch.scratch, "host.log"));
}

/** Storm's local mode listens on every interface, so it gets a network namespace that has only loopback. */
const LOOPBACK_ONLY = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"];

/** Local mode ends by itself after this long, should nobody be left to kill it. */
const STORM_LIFETIME_SECS = 3600;

function startStorm(launch: Launch): HostProcess {
  const tuning = readFileSync(join(workloadsDir, "storm/tuned.options"), "utf8").trim().split("\n");
  const env = {
    ...environment(launch),
    STORM_HOME: stormHome,
    STORM_OPTIONS: [...tuning, ...settings(launch)].join(","),
    STORM_LOCAL_TTL: String(STORM_LIFETIME_SECS),
    JAVA_TOOL_OPTIONS: `-Djava.io.tmpdir=${launch.scratch}`,
  };
  const args = [...LOOPBACK_ONLY, stormctl, "local", ...jarAndMain(launch)];
  return new HostProcess("Storm", "unshare", args, env, join(launch.scratch, "host.log"));
}

/** Storm's daemons with their own heaps and intervals, and a JVM for each worker. */
export async function startStormCluster(launch: Launch): Promise<Host & { readonly cluster: StormCluster }> {
  const startedEpochSecs = Date.now() / 1000;
  const cluster = new StormCluster();
  try {
    await cluster.start({ env: environment(launch) });
    const submitted = await cluster.stormctl(["jar", ...jarAndMain(launch)], {
      STORM_OPTIONS: settings(launch).join(","),
    });
    if (submitted.status !== 0) throw new Error(`Storm refused the topology:\n${submitted.stdout}${submitted.stderr}`);
  } catch (error) {
    await cluster.stop();
    throw error;
  }
  return {
    cluster,
    startedEpochSecs,
    until: async (...awaited) => void (await cluster.until(...awaited)),
    peakMegabytes: () => NaN,
    ownMegabytes: () => NaN,
    kill: () => cluster.stop(),
  };
}

/** Packs a jar, and returns the arguments that run the topology from it. */
function jarAndMain({ topology, resources, scratch }: Launch): string[] {
  const jar = join(scratch, "topology.jar");
  execFileSync(stormctl, ["pack", jar, resources], { env: { ...process.env, STORM_HOME: stormHome }, stdio: "pipe" });
  return [jar, ...(topology.endsWith(".yaml") ? ["org.apache.storm.flux.Flux"] : []), topology];
}

function settings({ config }: Launch): string[] {
  return Object.entries(config).map(([key, value]) => `${key}=${value}`);
}

/** Drops Python's own variables: PYTHONUNBUFFERED, for one, doubles the stock clients' writes. */
export function environment({ venv }: Pick<Launch, "venv">): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("PYTHON"));
  return {
    ...Object.fromEntries(inherited),
    VIRTUAL_ENV: venv,
    PATH: join(venv, "bin") + delimiter + process.env.PATH,
  };
}
