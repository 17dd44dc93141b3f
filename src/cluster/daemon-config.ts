import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import type { StormConf } from "../storm/storm-conf.ts";
import type { Address } from "../thrift/address.ts";
import { MAX_PORT, namesLoopback } from "../thrift/address.ts";
import { type Access, secretInEnvironment } from "../transport/access.ts";
import { ConfigReader } from "./config-reader.ts";

const MIN_SECRET_LENGTH = 16;

export interface ZooKeeperConfig {
  readonly servers: readonly Address[];
  readonly root: string;
  readonly sessionTimeoutMs: number;
  /** `user:password`. With it, only that user may read or write our nodes. */
  readonly digest?: string | undefined;
}

/** What every daemon takes from `storm.yaml`. Each reads the keys that are its alone from `reader`. */
export interface DaemonConfig {
  readonly reader: ConfigReader;
  readonly zookeeper: ZooKeeperConfig;
  /** The address to listen on. */
  readonly bind: string;
  /** The name by which others reach this machine. */
  readonly host: string;
  readonly access: Access;
  readonly localDir: string;
  readonly logDir: string;
}

/** Throws an `InvalidTopologyError`. */
export function daemonConfig(conf: Pick<StormConf, "config" | "locations">): DaemonConfig {
  const reader = new ConfigReader(conf);
  const access = accessOf(reader);
  const bind = reader.text("shamal.bind") ?? "127.0.0.1";
  const isOpen = reader.flag("shamal.open");
  if (!namesLoopback(bind) && access.secret === undefined && !isOpen) {
    reader.refuse(
      "shamal.bind",
      `shamal.bind is ${bind}, so whoever reaches this machine could run code on it. ` +
        'Give the cluster a secret with shamal.secret.file, or accept that with "shamal.open: true".',
    );
  }
  const host = reader.text("storm.local.hostname") ?? (bind === "0.0.0.0" || bind === "::" ? hostname() : bind);
  if (!namesLoopback(host) && reader.text("shamal.bind") === undefined) {
    reader.refuse(
      "storm.local.hostname",
      `others are told to reach this machine at ${host}, and it listens on loopback alone. Set shamal.bind too.`,
    );
  }
  const localDir = resolve(reader.text("storm.local.dir") ?? "storm-local");
  return {
    reader,
    zookeeper: zooKeeperOf(reader),
    bind,
    host,
    access,
    localDir,
    logDir: resolve(reader.text("storm.log.dir") ?? join(localDir, "logs")),
  };
}

/** For clients as for daemons. The secret is in `$SHAMAL_SECRET`, or else in the file that the config names. */
export function accessOf(reader: ConfigReader): Access {
  const secret = secretInEnvironment() ?? contentOf(reader, "shamal.secret.file");
  if (secret !== undefined && secret.length < MIN_SECRET_LENGTH) {
    reader.refuse(
      "shamal.secret.file",
      `the cluster's secret has ${secret.length} characters, and needs ${MIN_SECRET_LENGTH}. Make one with: openssl rand -hex 32`,
    );
  }
  const [cert, key, ca] = ["cert", "key", "ca"].map((part) => readablePath(reader, `shamal.tls.${part}.file`));
  if (cert !== undefined && key !== undefined) return { secret, tls: { cert, key, ca } };
  const lone = cert ? "cert" : key ? "key" : ca && "ca";
  if (lone) reader.refuse(`shamal.tls.${lone}.file`, "TLS needs both shamal.tls.cert.file and shamal.tls.key.file.");
  return { secret };
}

function zooKeeperOf(reader: ConfigReader): ZooKeeperConfig {
  const port = reader.port("storm.zookeeper.port", 2181);
  const servers = reader.texts("storm.zookeeper.servers", ["localhost"]).map((server) => {
    const [, host, digits = port] = /^([\w.-]+)(?::(\d{1,5}))?$/.exec(server) ?? [];
    if (host !== undefined && Number(digits) >= 1 && Number(digits) <= MAX_PORT) return { host, port: Number(digits) };
    return reader.refuse("storm.zookeeper.servers", `"${server}" is not a ZooKeeper server. Write HOST or HOST:PORT.`);
  });
  if (servers.length === 0) reader.refuse("storm.zookeeper.servers", "storm.zookeeper.servers must name a server.");
  const root = reader.text("storm.zookeeper.root") ?? "/shamal";
  if (!/^(\/\w[\w.-]*)+$/.test(root)) {
    reader.refuse("storm.zookeeper.root", `storm.zookeeper.root must be a path such as /shamal, and is "${root}".`);
  }
  const scheme = reader.text("storm.zookeeper.auth.scheme") ?? "digest";
  if (scheme !== "digest") {
    reader.refuse("storm.zookeeper.auth.scheme", `storm.zookeeper.auth.scheme must be digest, and is "${scheme}".`);
  }
  const digest = contentOf(reader, "shamal.zookeeper.auth.file") ?? reader.text("storm.zookeeper.auth.payload");
  if (digest !== undefined && !/^[^:]+:./.test(digest)) {
    reader.refuse("storm.zookeeper.auth.payload", "ZooKeeper's credentials must be written as user:password.");
  }
  return { servers, root, sessionTimeoutMs: reader.whole("storm.zookeeper.session.timeout", 20_000), digest };
}

function readablePath(reader: ConfigReader, key: string): string | undefined {
  return contentOf(reader, key) === undefined ? undefined : resolve(reader.text(key) as string);
}

function contentOf(reader: ConfigReader, key: string): string | undefined {
  const file = reader.text(key);
  try {
    return file === undefined ? undefined : readFileSync(file, "utf8").trim();
  } catch (error) {
    return reader.refuse(key, `${key} names ${file}, which cannot be read (${(error as NodeJS.ErrnoException).code}).`);
  }
}
