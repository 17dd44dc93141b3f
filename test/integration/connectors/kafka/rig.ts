import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bolt, iterableSpout, run, topology } from "shamal";
import { kafkaSink, kafkaSpout } from "shamal/connectors";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { Broker } from "../../../../scripts/kafka/broker.ts";
import { JavaClient } from "../../../../scripts/kafka/java-client.ts";

export const PASSWORD = "north-wind-7";

/** The broker that the suites share, Kafka's own client on it, and the certificate of both ends of its TLS ports. */
export const kafka = {} as { broker: Broker; java: JavaClient; cert: string; key: string };

export function useKafka(): void {
  const folder = mkdtempSync(join(tmpdir(), "shamal-kafka-tls-"));
  beforeAll(async () => {
    const [cert, key, both] = ["cert.pem", "key.pem", "both.pem"].map((name) => join(folder, name));
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=kafka -addext subjectAltName=IP:127.0.0.1";
    execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
    writeFileSync(both, readFileSync(key, "utf8") + readFileSync(cert, "utf8"));
    const login = (module: string, settings = "") => `org.apache.kafka.common.security.${module} required ${settings};`;
    const broker = await Broker.start({
      listeners: ["SSL", "SASL_SSL"],
      formatArguments: ["256", "512"].flatMap((bits) => ["-S", `SCRAM-SHA-${bits}=[name=ada,password=${PASSWORD}]`]),
      properties: {
        ...{ "ssl.keystore.type": "PEM", "ssl.keystore.location": both },
        ...{ "ssl.truststore.type": "PEM", "ssl.truststore.location": cert },
        "listener.name.ssl.ssl.client.auth": "required",
        "listener.name.sasl_ssl.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": login("plain.PlainLoginModule", `user_ada="${PASSWORD}"`),
        "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config": login("scram.ScramLoginModule"),
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": login("scram.ScramLoginModule"),
        "listener.name.sasl_ssl.oauthbearer.sasl.jaas.config": login("oauthbearer.OAuthBearerLoginModule"),
      },
    });
    Object.assign(kafka, { broker, java: new JavaClient(broker.address), cert, key });
  });
  afterAll(async () => {
    kafka.java?.close();
    await kafka.broker?.remove();
    rmSync(folder, { recursive: true, force: true });
  });
}

let [topics, runs] = [0, 0];

export async function newTopic(partitions = 1, config = {}): Promise<string> {
  const topic = `topic${++topics}`;
  await kafka.java.create(topic, partitions, config);
  return topic;
}

export const range = (from: number, to: number) => Array.from({ length: to - from }, (_, index) => from + index);

/** Records whose values are these numbers, dealt round the partitions. */
export const numbered = (from: number, to: number, partitions = 1) =>
  range(from, to).map((n) => ({ value: String(n), partition: n % partitions }));

export const sorted = (values) => values.map(Number).sort((a, b) => a - b);

/** Runs a topology in this process until it ends, or `stop`. */
export function launch(built, options = {}) {
  const [controller, logs] = [new AbortController(), [] as string[]];
  const log = ({ level, message }) => void (level !== "debug" && logs.push(message));
  const ended = run(built, { ...options, signal: controller.signal, log });
  const stop = () => {
    controller.abort();
    return ended;
  };
  ended.catch(() => {});
  onTestFinished(() => stop().then(undefined, () => {}));
  return { logs, ended, stop };
}

/** Runs a spout, whose group is named after its topic, into a bolt that lets `judge` settle each tuple. */
export function read(options, { parallelism = 1, judge = (_row, tuple, out) => out.ack(tuple) } = {}) {
  const [rows, errors] = [[], []];
  const collector = bolt({
    create: () => ({
      execute(tuple, out) {
        const row = Object.fromEntries(tuple.fields.map((field, index) => [field, tuple.values[index]]));
        if (tuple.stream === "errors") return errors.push(row) && out.ack(tuple);
        rows.push(Object.defineProperty(row, "task", { value: tuple.task }));
        judge(row, tuple, out);
      },
    }),
  });
  const spout = kafkaSpout({ brokers: kafka.broker.address, group: String(options.topics), ...options });
  const built = topology(`reader${++runs}`, { config: { "topology.message.timeout.secs": 60 } })
    .spout("source", spout, { parallelism })
    .bolt("collector", [{ from: "source" }, { from: "source", stream: "errors" }], collector);
  return { rows, errors, values: () => rows.map(({ value }) => value), ...launch(built) };
}

/** All that the topics hold now. */
export async function readAll(options, how?) {
  const reading = read({ follow: false, ...options }, how);
  await reading.ended;
  return reading;
}

/** Runs a sink on these rows, which have the same fields. `rows` may be any iterable if `outputs` is given. */
export function write(rows, options, config = {}, outputs = Object.keys(rows[0])) {
  return launch(
    topology("writer", { config })
      .spout("rows", iterableSpout({ outputs, source: () => rows }))
      .bolt("sink", { from: "rows" }, kafkaSink({ brokers: kafka.broker.address, ...options })),
  );
}
