import type { Message } from "../multilang/frames.ts";
import { showField } from "../multilang/mistakes.ts";
import { Breach } from "./breach.ts";

type Type = readonly [description: string, holds: (value: unknown) => boolean];

const TEXT: Type = ["a string", (value) => typeof value === "string"];
const NAME: Type = ["a string that is not empty", (value) => typeof value === "string" && value !== ""];
const LIST: Type = ["a list", Array.isArray];
const FLAG: Type = ["true or false", (value) => typeof value === "boolean"];
const POSITIVE: Type = ["an integer above 0", (value) => Number.isInteger(value) && (value as number) > 0];
const COUNT: Type = ["an integer from 0", (value) => Number.isInteger(value) && (value as number) >= 0];

/** Storm reads these on any command, and dies of a wrong type. */
const IF_PRESENT = { msg: TEXT, stream: NAME, task: POSITIVE, need_task_ids: FLAG, tuple: LIST, done: COUNT };

const NEEDED = new Map<unknown, Readonly<Record<string, Type>>>([
  ["emit", { tuple: LIST }],
  ["log", { msg: TEXT }],
  ["error", { msg: TEXT }],
  ["abort", { msg: TEXT }],
  ["metrics", { name: NAME }],
  ["batch", { items: LIST }],
  ["task_ids", { from: COUNT }],
]);

export function checkPid(message: Message): void {
  check(message, "pid", POSITIVE, "The pid must be a JSON number.");
}

export function checkFieldTypes(message: Message): void {
  for (const [key, type] of Object.entries({ command: NAME, ...NEEDED.get(message.command) })) {
    check(message, key, type, "The key is misspelt, or its value is not converted.");
  }
  for (const [key, type] of Object.entries(IF_PRESENT)) {
    if (message[key] === undefined || message[key] === null) continue;
    check(message, key, type, "A field that is not set is written with a zero value. Leave it out.");
  }
}

function check(message: Message, key: string, [description, holds]: Type, cause: string): void {
  if (!holds(message[key])) {
    throw new Breach(`sent ${showField(message[key])} as "${key}", which must be ${description}`, cause);
  }
}
