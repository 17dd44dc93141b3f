import type { Message } from "../multilang/frames.ts";
import { floatText } from "../values/json-encode.ts";
import { parseJsonExactly } from "../values/json-parse.ts";
import { type Exact, ExactNumber, entriesOf } from "../values/value.ts";

/** A message that a scenario waits for. */
export interface Pattern {
  readonly text: string;
  readonly message: Message;
}

export function patternOf(text: string): Pattern {
  return { text, message: withDefaults(parseJsonExactly(text) as Message) };
}

/** Spells out what an emit leaves unsaid, so that equal emits look alike. */
export function withDefaults(message: Message): Message {
  if (message.command !== "emit") return message;
  const { stream, task, id, anchors } = message;
  const sorted = [anchors ?? []].flat().map(String).sort();
  return { ...message, stream: stream ?? "default", task: task ?? null, id: id ?? null, anchors: sorted };
}

/** The keys of the pattern for which the message has another value. A `msg` need only contain the pattern's. */
export function differences({ message: wanted }: Pattern, message: Message): string[] {
  return Object.keys(wanted).filter((key) =>
    key === "msg" ? !String(message.msg).includes(String(wanted.msg)) : meaning(wanted[key]) !== meaning(message[key]),
  );
}

export function matches(pattern: Pattern, message: Message): boolean {
  return pattern.message.command === message.command && differences(pattern, message).length === 0;
}

/** One spelling for each value: key order and the form of a float mean nothing, but 1 is not 1.0. */
function meaning(value: Exact | undefined): string {
  if (value instanceof ExactNumber) return value.text === "-0" ? "0" : floatText(Number(value.text));
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map(meaning)}]`;
  const members = entriesOf(value).map(([key, item]) => `${JSON.stringify(key)}:${meaning(item)}`);
  return `{${members.sort()}}`;
}
