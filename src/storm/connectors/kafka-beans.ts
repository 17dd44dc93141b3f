// The classes of storm-kafka-client that go in `components`.
import { beanOf, isBean, mapAt, partsOf, type Slot, scalarAt, settersOf, withParts } from "../java-bean.ts";
import type { JavaClass, Member } from "../java-object.ts";

const [SPOUT, BOLT] = ["org.apache.storm.kafka.spout", "org.apache.storm.kafka.bolt"];

export const KAFKA = {
  config: `${SPOUT}.KafkaSpoutConfig`,
  builder: `${SPOUT}.KafkaSpoutConfig$Builder`,
  retry: `${SPOUT}.KafkaSpoutRetryExponentialBackoff`,
  interval: `${SPOUT}.KafkaSpoutRetryExponentialBackoff$TimeInterval`,
  translator: `${SPOUT}.DefaultRecordTranslator`,
  listener: `${SPOUT}.EmptyKafkaTupleListener`,
  namedFilter: `${SPOUT}.subscription.NamedTopicFilter`,
  patternFilter: `${SPOUT}.subscription.PatternTopicFilter`,
  partitioner: `${SPOUT}.subscription.RoundRobinManualPartitioner`,
  mapper: `${BOLT}.mapper.FieldNameBasedTupleToKafkaMapper`,
  fixedTopic: `${BOLT}.selector.DefaultTopicSelector`,
  topicByName: `${BOLT}.selector.FieldNameTopicSelector`,
  topicByIndex: `${BOLT}.selector.FieldIndexTopicSelector`,
  pattern: "java.util.regex.Pattern",
} as const;

const setProp: Member<Slot> = {
  forms: [["{key: value}"], ["key", "value"]],
  apply(slot, { args: [first, value], what, location }, reader) {
    if (!isBean(slot.node)) return;
    const key = value && reader.text(first, `the key given to ${what}`);
    const given = value
      ? []
      : [...reader.map(first, `the argument of ${what}`)].map(([name, each]) => [name, each.value]);
    const added = key ? { [key.value]: value } : Object.fromEntries(given);
    slot.node = withParts(slot.node, { props: mapAt(location, { ...partsOf(partsOf(slot.node).props), ...added }) });
  },
};

const setRecordTranslator: Member<Slot> = {
  forms: [["translator"], ["function", "fields"], ["function", "fields", "stream"]],
  apply(slot, { args: [recordTranslator, translatorFields] }) {
    if (isBean(slot.node)) slot.node = withParts(slot.node, { recordTranslator, translatorFields });
  },
};

const builderMethods = {
  ...settersOf("groupId", "firstPollOffsetStrategy", "startTimeStamp", "processingGuarantee", "retry"),
  ...settersOf("offsetCommitPeriodMs", "partitionRefreshPeriodMs", "maxUncommittedOffsets", "tupleListener"),
  // These have no effect here.
  ...settersOf("pollTimeoutMs", "emitNullTuples", "tupleTrackingEnforced", "metricsTimeBucketSizeInSecs"),
  setProp,
  setRecordTranslator,
};

const builder = beanOf(KAFKA.builder, [
  ["servers", "topics"],
  ["servers", "filter", "partitioner"],
]);

const intervalIn = (unit: string) =>
  beanOf(KAFKA.interval, [["length"]], ({ location }) => ({ unit: scalarAt(location, unit) }));

const plain = (className: string, ...forms: string[][]): [string, JavaClass<Slot>] => [
  className,
  { construct: beanOf(className, forms) },
];

export const KAFKA_BEANS = new Map<string, JavaClass<Slot>>([
  [KAFKA.builder, { construct: builder, methods: builderMethods }],
  [KAFKA.config, { construct: beanOf(KAFKA.config, [["builder"]]), factories: { builder }, methods: builderMethods }],
  [
    KAFKA.interval,
    {
      construct: beanOf(KAFKA.interval, [["length", "unit"]]),
      factories: {
        seconds: intervalIn("SECONDS"),
        milliSeconds: intervalIn("MILLISECONDS"),
        microSeconds: intervalIn("MICROSECONDS"),
      },
    },
  ],
  [KAFKA.pattern, { factories: { compile: beanOf(KAFKA.pattern, [["regex"]]) } }],
  [
    KAFKA.mapper,
    {
      construct: beanOf(KAFKA.mapper, [[], ["boltKeyField", "boltMessageField"]]),
      methods: settersOf("boltKeyField", "boltMessageField"),
    },
  ],
  plain(KAFKA.retry, ["initialDelay", "delayPeriod", "maxRetries", "maxDelay"]),
  plain(KAFKA.translator, []),
  plain(KAFKA.listener, []),
  plain(KAFKA.namedFilter, ["topics"]),
  plain(KAFKA.patternFilter, ["topics"]),
  plain(KAFKA.partitioner, []),
  plain(KAFKA.fixedTopic, ["topic"]),
  plain(KAFKA.topicByName, ["topicField", "topic"]),
  plain(KAFKA.topicByIndex, ["topicField", "topic"]),
]);
