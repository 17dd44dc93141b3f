// Where install-tools.sh puts things.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const projectDir = fileURLToPath(new URL("..", import.meta.url));
const toolsDir = join(projectDir, ".tools");

/** The built command. */
export const cliPath = join(projectDir, "dist/cli/main.js");

/** A venv with pystorm and msgpack, and so with simplejson. */
export const venvDir = join(toolsDir, "venv");
export const venvPython = join(venvDir, "bin/python3");

/** A venv of the same Python with no packages. */
export const bareVenvDir = join(toolsDir, "bare-venv");
export const bareVenvPython = join(bareVenvDir, "bin/python3");

/** A venv with streamparse, and so with `sparse` and `streamparse_run`. */
export const streamparseVenvDir = join(toolsDir, "streamparse");

export const stormHome = join(toolsDir, "storm");

/** Holds Storm's own storm.py, storm.rb and storm.js. */
export const stockClientsDir = join(stormHome, "clients/resources");

export const denoPath = join(toolsDir, "deno/node_modules/.bin/deno");

/** Holds `node` and `npm`. */
export const nodeBinDir = (major: 20 | 24) => join(toolsDir, `node${major}/env/bin`);

/** Debian's ZooKeeper, with a logger. */
export const zooKeeperClassPath = "/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar";

/** Holds the broker's jars in `lib`, and in `storm` Storm's Kafka connector with its client. */
export const kafkaHome = join(toolsDir, "kafka");

/** Holds the jars of a Flume agent in `lib`. */
export const flumeHome = join(toolsDir, "flume");

/** A venv with Quix Streams. */
export const quixPython = join(toolsDir, "quix/bin/python3");

export const bytewaxVenvDir = join(toolsDir, "bytewax");

export const promtoolPath = join(toolsDir, "promtool/usr/bin/promtool");

/** A venv with OpenTelemetry's protobuf classes. */
export const otlpPython = join(toolsDir, "otlp/bin/python3");

/** Holds `initdb` and `postgres`. */
export const postgresBinDir = join(toolsDir, "postgresql/bin");

export const mongodPath = join(toolsDir, "mongodb/env/bin/mongod");

export const beanstalkdPath = join(toolsDir, "beanstalkd/usr/bin/beanstalkd");

/** Holds `rabbitmq` and `erlang`. */
export const rabbitLibDir = join(toolsDir, "rabbitmq/usr/lib");

export function installTools(...tools: readonly string[]): void {
  execFileSync(join(projectDir, "scripts/install-tools.sh"), tools, { stdio: ["ignore", 2, 2] });
}
