// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are YAML's placeholders.
import { describe, expect, test } from "vitest";
import { RECIPES } from "../../src/topology/recipe.ts";
import { loadFiles } from "../support/load-files.ts";

const [SPOUT, BOLT] = ["org.apache.storm.kafka.spout", "org.apache.storm.kafka.bolt"];
const SERIALIZATION = "org.apache.kafka.common.serialization";
const setProps = (props) => ({ name: "setProp", args: [props] });
const make = (id, className, ...constructorArgs) => ({ id, className, constructorArgs });

function loadSpout({ args = ["k:9092", ["a", "b"]], props = {}, set = {}, components = [] } = {}) {
  const builder = {
    ...make("builder", `${SPOUT}.KafkaSpoutConfig$Builder`, ...args),
    configMethods: [setProps({ "group.id": "g", ...props })],
    properties: Object.entries(set).map(([name, value]) => (value.ref ? { name, ...value } : { name, value })),
  };
  return load({
    components: [...components, builder, make("config", `${SPOUT}.KafkaSpoutConfig`, { ref: "builder" })],
    spouts: [make("it", `${SPOUT}.KafkaSpout`, { ref: "config" })],
  });
}

function loadBolt({ props = {}, methods = {}, components = [], config = {} }) {
  const calls = { withProducerProperties: { ref: "props" }, ...methods };
  const configMethods = Object.entries(calls).map(([name, argument]) => ({ name, args: [argument] }));
  return load({
    config,
    components: [...components, make("props", "java.util.Properties", { "bootstrap.servers": "k:9092", ...props })],
    spouts: [{ id: "words", builtin: "test-words" }],
    bolts: [{ id: "it", className: `${BOLT}.KafkaBolt`, configMethods }],
    streams: [{ from: "words", to: "it" }],
  });
}

async function load(flux) {
  const { blueprint, spec, problems, warnings } = await loadFiles(JSON.stringify(flux));
  const options = blueprint && RECIPES.get(blueprint.natives.get("it"))?.options;
  return { spec, options, problems, warnings };
}

describe("KafkaSpout", () => {
  test("by default it has Storm's five fields, and goes on from its group", async () => {
    const { spec, options, warnings } = await loadSpout({ props: { "max.poll.records": 5 } });
    expect([options, warnings]).toEqual([{ brokers: "k:9092", topics: ["a", "b"], group: "g" }, []]);
    expect(spec.components[0].streams[0].fields).toEqual(["topic", "partition", "offset", "key", "value"]);
  });

  test.each([
    [{ firstPollOffsetStrategy: "UNCOMMITTED_LATEST" }, { start: "latest" }],
    [{ firstPollOffsetStrategy: "earliest" }, { resume: false }],
    [{ firstPollOffsetStrategy: "LATEST" }, { start: "latest", resume: false }],
    [{ processingGuarantee: "AT_MOST_ONCE" }, { guarantee: "at-most-once" }],
    [{ processingGuarantee: "NO_GUARANTEE" }, { retry: { limit: 0 } }],
    [
      { offsetCommitPeriodMs: 500, partitionRefreshPeriodMs: 900, maxUncommittedOffsets: 7 },
      { commitEvery: "500ms", discoverEvery: "900ms", maxUncommitted: 7 },
    ],
  ])("the builder's %j", async (set, options) => {
    expect((await loadSpout({ set })).options).toMatchObject(options);
  });

  test("a retry service, and a pattern of topics", async () => {
    const interval = `${SPOUT}.KafkaSpoutRetryExponentialBackoff$TimeInterval`;
    const components = [
      make("short", interval, 40, "MILLISECONDS"),
      { id: "long", className: interval, factory: "seconds", factoryArgs: [3] },
      make("retry", `${SPOUT}.KafkaSpoutRetryExponentialBackoff`, { ref: "short" }, { ref: "short" }, 5, {
        ref: "long",
      }),
      { id: "logs", className: "java.util.regex.Pattern", factory: "compile", factoryArgs: ["logs-.*"] },
    ];
    const { options } = await loadSpout({ components, args: ["k", { ref: "logs" }], set: { retry: { ref: "retry" } } });
    expect(options).toMatchObject({ pattern: "logs-.*", retry: { delay: "40ms", maxDelay: "3s", limit: 5 } });
  });

  test("the client's properties, a login among them", async () => {
    const props = {
      "auto.offset.reset": "none",
      "value.deserializer": `${SERIALIZATION}.ByteArrayDeserializer`,
      "security.protocol": "SASL_SSL",
      "sasl.mechanism": "SCRAM-SHA-512",
      "sasl.jaas.config": 'a.ScramLoginModule required username="ada" password="a \\"b\\";c";',
    };
    expect((await loadSpout({ props })).options).toMatchObject({
      ...{ outOfRange: "fail", format: "bytes", tls: true },
      sasl: { mechanism: "scram-sha-512", username: "ada", password: 'a "b";c' },
    });
  });

  test.each([
    [{ "group.id": undefined }, 'has no consumer group. Add setProp with "group.id"'],
    [{ "value.deserializer": "com.example.Avro" }, '"com.example.Avro", which is Java. Set the option "format"'],
    [{ "security.protocol": "SASL_PLAINTEXT" }, 'is "GSSAPI". It must be one of PLAIN'],
    [{ "security.protocol": "SSL", "ssl.truststore.location": "a.jks" }, "keytool -list -rfc -keystore a.jks"],
    [{ "interceptor.classes": "com.example.Spy" }, "has no equivalent here"],
  ])("it refuses %j, and says what to do", async (props, message) => {
    expect((await loadSpout({ props })).problems).toContainEqual(expect.stringContaining(message));
  });

  test("a class of the user's own is the only problem that is reported", async () => {
    const components = [make("mine", "com.example.Translator")];
    const { problems } = await loadSpout({ components, set: { recordTranslator: { ref: "mine" } } });
    expect(problems).toEqual([expect.stringContaining('"shamal migrate" writes this topology without Java')]);
  });

  test("a property that it does not know is warned of", async () => {
    const { warnings } = await loadSpout({ props: { "grop.id": "h" } });
    expect(warnings).toEqual([expect.stringContaining('"grop.id" of spout "it" has no effect here')]);
  });
});

describe("KafkaBolt", () => {
  test("by default it writes the fields key and message to the config's topic", async () => {
    const { options } = await loadBolt({ config: { topic: "out" } });
    expect(options).toEqual({ brokers: "k:9092", topic: "out", key: "key", value: "message", requireKey: false });
  });

  test.each([
    ["DefaultTopicSelector", ["out"], { topic: "out" }],
    ["FieldNameTopicSelector", ["to", "out"], { topicField: "to", topic: "out" }],
    ["FieldIndexTopicSelector", [0, "out"], { topicField: 0, topic: "out" }],
  ])("%s", async (name, args, expected) => {
    const { options } = await loadBolt({
      components: [
        make("selector", `${BOLT}.selector.${name}`, ...args),
        make("mapper", `${BOLT}.mapper.FieldNameBasedTupleToKafkaMapper`, "k", "word"),
      ],
      methods: { withTopicSelector: { ref: "selector" }, withTupleToKafkaMapper: { ref: "mapper" } },
      props: { "compression.type": "lz4" },
    });
    expect(options).toMatchObject({ ...expected, key: "k", value: "word", compression: "lz4" });
  });

  test("a serializer that it cannot match is refused", async () => {
    const props = { "value.serializer": `${SERIALIZATION}.LongSerializer` };
    const { problems } = await loadBolt({ config: { topic: "out" }, props });
    expect(problems).toEqual([expect.stringContaining('LongSerializer", which is Java')]);
  });
});
