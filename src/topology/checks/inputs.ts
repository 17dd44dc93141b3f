import type { Blueprint, SpecPath } from "../blueprint.ts";
import { describe, nameOf } from "../describe.ts";
import { type ComponentSpec, type InputSpec, KEYED_GROUPINGS, KEYLESS_GROUPINGS, type StreamSpec } from "../spec.ts";
import { suggest } from "../suggest.ts";
import { type Findings, isName, repeatsIn } from "./finding.ts";

const GROUPING_TYPES: readonly string[] = [...KEYLESS_GROUPINGS, ...KEYED_GROUPINGS, "custom"];

interface Subscription extends InputSpec {
  readonly subscriber: ComponentSpec;
  readonly at: SpecPath;
}

/** What can be wrong with the edges of the graph. */
export function* checkInputs(blueprint: Blueprint): Findings {
  const { components } = blueprint.spec;
  const sources = new Map(components.map((component) => [component.id, component]));
  const firstSubscriptions = new Map<StreamSpec, Subscription>();
  for (const subscription of components.flatMap(subscriptionsOf)) {
    const { subscriber, from, at } = subscription;
    const name = nameOf(subscriber);
    if (subscriber.role === "spout") {
      const message = `${name} has an input from ${describe(from)}, but only a bolt takes input. Remove or reverse it.`;
      yield { path: [...at, "to"], message };
      continue;
    }
    const source = sources.get(from);
    const stream = source?.streams.find(({ id }) => id === subscription.stream);
    if (!source) {
      const hint = suggest(from, [...sources.keys()].filter(isName));
      yield { path: [...at, "from"], message: `${name} reads from ${describe(from)}, which is no component. ${hint}` };
    } else if (!stream && !blueprint.unreadable?.has(from)) {
      yield { path: [...at, "stream"], message: missingStream(subscription, source) };
    }
    yield* checkGrouping(subscription, stream, blueprint);
    if (!stream) continue;
    if (!firstSubscriptions.has(stream)) firstSubscriptions.set(stream, subscription);
    yield* checkDirectness(subscription, stream, firstSubscriptions.get(stream) ?? subscription);
  }
  yield* checkRepeats(components);
}

function subscriptionsOf(subscriber: ComponentSpec, index: number): Subscription[] {
  return subscriber.inputs.map((input, position) => ({
    ...input,
    subscriber,
    at: ["components", index, "inputs", position],
  }));
}

function streamName({ from, stream }: InputSpec): string {
  return `stream ${describe(stream)} of ${describe(from)}`;
}

function missingStream(subscription: Subscription, source: ComponentSpec): string {
  const declared = source.streams.map(({ id }) => id);
  const hint = declared.length === 0 ? `Give ${describe(source.id)} outputs.` : suggest(subscription.stream, declared);
  return `${nameOf(subscription.subscriber)} reads ${streamName(subscription)}, which is not declared. ${hint}`;
}

function* checkGrouping(subscription: Subscription, stream: StreamSpec | undefined, blueprint: Blueprint): Findings {
  const { grouping, subscriber } = subscription;
  const path = [...subscription.at, "grouping"];
  const groups = `${nameOf(subscriber)} groups ${streamName(subscription)} by`;
  if (!GROUPING_TYPES.includes(grouping.type)) {
    const hint = suggest(grouping.type, GROUPING_TYPES);
    yield { path, message: `${groups} ${describe(grouping.type)}, which is no grouping. ${hint}` };
  } else if (grouping.type === "custom") {
    const code = blueprint.groupings.get(grouping.name);
    if (typeof code === "function") return;
    yield { path, message: `${groups} a custom grouping that is ${describe(code)}. It must be a function.` };
  } else if (grouping.type === "fields" || grouping.type === "partial-key") {
    if (!Array.isArray(grouping.fields) || grouping.fields.length === 0) {
      const fix = "They must be a list of one field or more; to send everything to one task, group by global.";
      yield { path: [...path, "fields"], message: `${groups} the fields ${describe(grouping.fields)}. ${fix}` };
      return;
    }
    for (const [index, field] of grouping.fields.entries()) {
      if (!stream || stream.fields.includes(field)) continue;
      const hint = suggest(field, stream.fields.filter(isName));
      const message = `${groups} the field ${describe(field)}, which that stream lacks. ${hint}`;
      yield { path: [...path, "fields", index], message };
    }
  }
}

/** Flux cannot declare a stream direct, so a direct grouping does not need the declaration. */
function* checkDirectness(subscription: Subscription, stream: StreamSpec, first: Subscription): Findings {
  const path = [...subscription.at, "grouping"];
  const isDirect = ({ grouping }: Subscription) => grouping.type === "direct";
  const reads = `${nameOf(subscription.subscriber)} reads ${streamName(subscription)}`;
  const how = `by the ${subscription.grouping.type} grouping`;
  if (stream.direct) {
    if (isDirect(subscription)) return;
    yield { path, message: `${reads} ${how}, but the stream is declared direct. Use the direct grouping.` };
  } else if (isDirect(subscription) !== isDirect(first)) {
    const other = `${nameOf(first.subscriber)} by the ${first.grouping.type} grouping`;
    const fix = "An emit either names its task or does not: give the direct subscribers a stream of their own.";
    yield { path, message: `${reads} ${how}, and ${other}. ${fix}` };
  }
}

function* checkRepeats(components: readonly ComponentSpec[]): Findings {
  for (const subscriptions of components.map(subscriptionsOf)) {
    const repeats = repeatsIn(
      subscriptions.map(({ from, stream }) => (isName(stream) ? `${from}\0${stream}` : stream)),
    );
    for (const repeat of repeats.flatMap((index) => subscriptions[index] ?? [])) {
      const message = `${nameOf(repeat.subscriber)} subscribes to ${streamName(repeat)} twice. Remove one.`;
      yield { path: repeat.at, message };
    }
  }
}
