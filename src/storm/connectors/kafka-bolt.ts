// Storm's KafkaBolt, as the built-in bolt `kafka`.
import { describe } from "../../topology/describe.ts";
import type { Draft } from "../draft.ts";
import { isBean, mapAt, partsOf, scalarAt } from "../java-bean.ts";
import type { JavaClass } from "../java-object.ts";
import type { YamlNode } from "../yaml/node.ts";
import { shield } from "../yaml/placeholders.ts";
import type { Reader } from "../yaml/reader.ts";
import { adding } from "./adding.ts";
import { constructionOf, expectBean } from "./expect-bean.ts";
import { accessOptions } from "./kafka-access.ts";
import { KAFKA } from "./kafka-beans.ts";
import { Properties } from "./properties.ts";

type Options = Record<string, YamlNode | undefined>;

const COMPRESSIONS = { none: undefined, gzip: "gzip", snappy: "snappy", lz4: "lz4", zstd: "zstd" };
const BUILT_IN_SERIALIZER =
  /^org\.apache\.kafka\.common\.serialization\.(String|ByteArray|ByteBuffer|Bytes)Serializer$/;

export const kafkaBolt: JavaClass<Draft> = {
  construct: {
    forms: [[]],
    apply(draft, { location }) {
      const at = (value: string | boolean) => scalarAt(location, value);
      // Without a selector, Storm takes the topic from that key of the config.
      const topic = at(shield(`\${topic}`));
      const options = mapAt(location, { topic, value: at("message"), key: at("key"), requireKey: at(false) });
      draft.builtin = { name: "kafka", options };
    },
  },
  methods: {
    withProducerProperties: adding("{ref: properties}", producerOptions),
    withTopicSelector: adding("topic or {ref: selector}", (node, owner, reader) => {
      if (!isBean(node)) return { topic: node };
      const about = {
        what: `the topic selector of ${owner}`,
        instead: 'Set "topic", or "topicField" to a field that holds it.',
      };
      return partsOf(expectBean(node, [KAFKA.fixedTopic, KAFKA.topicByName, KAFKA.topicByIndex], about, reader));
    }),
    withTupleToKafkaMapper: adding("{ref: mapper}", (node, owner, reader) => {
      const about = { what: `the mapper of ${owner}`, instead: 'Set "key" and "value" to the fields that it took.' };
      const { boltKeyField, boltMessageField } = partsOf(expectBean(node, [KAFKA.mapper], about, reader));
      return { key: boltKeyField, value: boltMessageField };
    }),
    withProducerCallback: adding("{ref: callback}", (node, owner, reader) => {
      const callback = isBean(node) ? `${constructionOf(node)}, which is Java` : "Java";
      reader.report(
        node,
        `the callback of ${owner} is ${callback}. For records that Kafka refuses, set shamal.dead.letter.file.`,
      );
      return {};
    }),
    // A tuple is always acked after the brokers have it, and that costs no waiting.
    setFireAndForget: adding("true or false", () => ({})),
    setAsync: adding("true or false", () => ({})),
  },
};

function producerOptions(node: YamlNode, owner: string, reader: Reader): Options {
  const props = new Properties(node, owner, reader);
  for (const key of ["key.serializer", "value.serializer"]) {
    const written = props.takeText(key);
    if (!written || BUILT_IN_SERIALIZER.test(written.text.trim())) continue;
    const fix = "Text and bytes are written as they are, and the rest as JSON: have a script emit what it wrote.";
    reader.report(written, `${props.nameOf(key)} is ${describe(written.text)}, which is Java. ${fix}`);
  }
  const options = {
    brokers: props.take("bootstrap.servers"),
    compression: props.takeChoice("compression.type", COMPRESSIONS),
    ...accessOptions(props),
  };
  props.reportRest();
  return options;
}
