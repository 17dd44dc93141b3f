// Storm's KafkaSpout, as the built-in spout `kafka`.
import { describe, nameOf } from "../../topology/describe.ts";
import type { Draft } from "../draft.ts";
import { type Bean, isBean, mapAt, partsOf, scalarAt } from "../java-bean.ts";
import type { JavaClass } from "../java-object.ts";
import { exactOf, type YamlNode } from "../yaml/node.ts";
import type { Reader } from "../yaml/reader.ts";
import { expectBean } from "./expect-bean.ts";
import { accessOptions } from "./kafka-access.ts";
import { KAFKA } from "./kafka-beans.ts";
import { choose, millisecondsOf, Properties } from "./properties.ts";

type Options = Record<string, YamlNode | undefined>;

const JAVA_INT_MAX = 2 ** 31 - 1;
const UNIT_MS = {
  NANOSECONDS: 1e-6,
  MICROSECONDS: 1e-3,
  MILLISECONDS: 1,
  SECONDS: 1e3,
  MINUTES: 6e4,
  HOURS: 36e5,
  DAYS: 864e5,
};

/** Storm's own spout passes over a start time, which only its Trident spout heeds, and goes by `auto.offset.reset`. */
const STRATEGIES: Readonly<Record<string, { readonly start?: string; readonly resume?: false }>> = {
  UNCOMMITTED_EARLIEST: { start: "earliest" },
  UNCOMMITTED_LATEST: { start: "latest" },
  EARLIEST: { start: "earliest", resume: false },
  LATEST: { start: "latest", resume: false },
  TIMESTAMP: {},
  UNCOMMITTED_TIMESTAMP: {},
};
const GUARANTEES = { AT_LEAST_ONCE: "at-least-once", AT_MOST_ONCE: "at-most-once", NO_GUARANTEE: "none" };
const BUILT_IN_DESERIALIZER =
  /^org\.apache\.kafka\.common\.serialization\.(String|ByteArray|ByteBuffer|Bytes)Deserializer$/;

export const kafkaSpout: JavaClass<Draft> = {
  construct: {
    forms: [["{ref: config}"]],
    apply(draft, { args: [given], what, location }, reader) {
      const config = expectBean(given, [KAFKA.config], { what: `the argument of ${what}` }, reader);
      const about = { what: `the builder of the config of ${nameOf(draft)}` };
      const builder = expectBean(partsOf(config).builder, [KAFKA.builder], about, reader);
      const options = builder ? optionsOf(builder, nameOf(draft), reader) : {};
      draft.builtin = { name: "kafka", options: mapAt(builder?.location ?? location, options) };
    },
  },
};

function optionsOf(builder: Bean, owner: string, reader: Reader): Options {
  const parts = partsOf(builder);
  const props = new Properties(parts.props, owner, reader);
  const text = (value: string | boolean | undefined) =>
    value === undefined ? undefined : scalarAt(builder.location, value);
  const outOfRange = props.takeChoice("auto.offset.reset", { earliest: undefined, latest: "latest", none: "fail" });
  const strategy = choose(parts.firstPollOffsetStrategy, `the first-poll strategy of ${owner}`, STRATEGIES, reader);
  const start = strategy && (strategy.start ?? outOfRange?.text);
  const guarantee = choose(parts.processingGuarantee, `the guarantee of ${owner}`, GUARANTEES, reader);
  const group = props.takeText("group.id");
  const options = {
    brokers: props.take("bootstrap.servers") ?? parts.servers,
    ...subscriptionOf(builder, owner, reader),
    group: parts.groupId ?? group,
    start: text(start === "latest" ? start : undefined),
    resume: text(strategy?.resume),
    outOfRange,
    format: formatOf(props, "value"),
    keyFormat: formatOf(props, "key"),
    guarantee: text(guarantee === "at-most-once" ? guarantee : undefined),
    retry:
      guarantee === "none"
        ? mapAt(builder.location, { limit: scalarAt(builder.location, 0) })
        : retryOf(parts.retry, owner, reader),
    commitEvery: millisecondsOf(parts.offsetCommitPeriodMs),
    discoverEvery: millisecondsOf(parts.partitionRefreshPeriodMs),
    maxUncommitted: parts.maxUncommittedOffsets,
    ...accessOptions(props),
  };
  if (!options.group) reader.report(builder, `${owner} has no consumer group. Add setProp with "group.id".`);
  const isolation = props.takeText("isolation.level");
  if (isolation && isolation.text.toLowerCase() !== "read_committed") {
    reader.warn(isolation, `${props.nameOf("isolation.level")} has no effect: only committed records are read.`);
  }
  props.reportRest();
  checkHelpers(parts, owner, reader);
  return options;
}

function subscriptionOf(builder: Bean, owner: string, reader: Reader): Options {
  const { filter, topics: given } = partsOf(builder);
  const about = { what: `the topic filter of ${owner}`, instead: 'Set "topics" or "pattern".' };
  const topics = given ?? partsOf(expectBean(filter, [KAFKA.namedFilter, KAFKA.patternFilter], about, reader)).topics;
  if (!isBean(topics)) return { topics };
  return { pattern: partsOf(expectBean(topics, [KAFKA.pattern], about, reader)).regex };
}

function formatOf(props: Properties, part: "key" | "value"): YamlNode | undefined {
  const written = props.takeText(`${part}.deserializer`);
  const [, type] = BUILT_IN_DESERIALIZER.exec(written?.text.trim() ?? "") ?? [];
  if (!written || type === "String") return undefined;
  if (type) return scalarAt(written.location, "bytes");
  const fix = `Set the option "${part === "key" ? "keyFormat" : "format"}" to text, json or bytes, and decode the rest in a script.`;
  const what = props.nameOf(`${part}.deserializer`);
  return props.reader.report(written, `${what} is ${describe(written.text)}, which is Java. ${fix}`);
}

/** Storm has one pause before the first replay, and another that it doubles for the rest. We double the longer. */
function retryOf(given: YamlNode | undefined, owner: string, reader: Reader): YamlNode | undefined {
  const what = `the retry service of ${owner}`;
  const service = expectBean(given, [KAFKA.retry], { what, instead: 'Set "retry".' }, reader);
  if (!service) return undefined;
  const { initialDelay, delayPeriod, maxRetries, maxDelay } = partsOf(service);
  const msOf = (node: YamlNode | undefined) => {
    const { length, unit } = partsOf(expectBean(node, [KAFKA.interval], { what: `a delay of ${what}` }, reader));
    const count = reader.integer(length, `the length of a delay of ${what}`)?.value ?? 0;
    return count * (choose(unit, `the unit of a delay of ${what}`, UNIT_MS, reader) ?? 0);
  };
  const duration = (ms: number) => scalarAt(service.location, ms % 1000 === 0 ? `${ms / 1000}s` : `${Math.ceil(ms)}ms`);
  return mapAt(service.location, {
    delay: duration(Math.max(msOf(initialDelay), msOf(delayPeriod))),
    maxDelay: duration(msOf(maxDelay)),
    limit: maxRetries && exactOf(maxRetries) === JAVA_INT_MAX ? undefined : maxRetries,
  });
}

/** Storm's defaults for these do what our spout does. */
function checkHelpers(parts: Options, owner: string, reader: Reader): void {
  const emitted = parts.translatorFields ? ` It emitted ${describe(exactOf(parts.translatorFields))}.` : "";
  const helpers = [
    [
      parts.recordTranslator,
      KAFKA.translator,
      "record translator",
      `Set "fields" and "format", or add a bolt with a script that does its work.${emitted}`,
    ],
    [
      parts.tupleListener,
      KAFKA.listener,
      "tuple listener",
      'Read the stream "errors" for records that pass retry.limit.',
    ],
    [parts.partitioner, KAFKA.partitioner, "partitioner", "Partitions are always dealt to the tasks in turn."],
  ] as const;
  for (const [node, className, role, instead] of helpers) {
    expectBean(node, [className], { what: `the ${role} of ${owner}`, instead }, reader);
  }
}
