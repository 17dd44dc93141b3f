import { DEFAULT_STREAM } from "../topology/spec.ts";
import { suggest } from "../topology/suggest.ts";
import { admit, sourceOf, weigh, weighScalars } from "../values/admit.ts";
import { preview } from "../values/json-encode.ts";
import type { Values } from "../values/value.ts";
import { EmitError, plural } from "./errors.ts";
import { type Choice, type Chooser, choiceOf, chooserFor, type Subscription } from "./groupings.ts";
import type { Random } from "./random.ts";
import type { Origin } from "./tuple.ts";

const NOBODY = choiceOf([]);

/** One stream of one task: checks what is emitted on it, and picks the receivers. */
export class Outlet {
  readonly origin: Origin;
  /** The weight of the values that `admit` last returned. */
  admittedBytes = 0;
  emitted = 0;
  /** One for each receiver of each emit. */
  transferred = 0;
  readonly #maxDepth: number;
  readonly #choosers: Chooser[] = [];
  readonly #directChoices = new Map<number, Choice>();

  constructor(origin: Origin, maxDepth: number) {
    this.origin = origin;
    this.#maxDepth = maxDepth;
  }

  subscribe(subscription: Subscription, random: Random): void {
    const chooser = chooserFor(subscription, this.origin, random);
    if (chooser) this.#choosers.push(chooser);
    else for (const target of subscription.targets) this.#directChoices.set(target.receiver.taskId, choiceOf([target]));
  }

  count(receivers: number): void {
    this.emitted++;
    this.transferred += receivers;
  }

  /** What a native component emitted, as an array of our own: the caller is free to reuse theirs. */
  arrange(emitted: unknown): readonly unknown[] {
    if (Array.isArray(emitted)) return sourceOf(emitted) === undefined ? emitted.slice() : emitted;
    const { fields } = this.origin;
    const values = new Array(fields.length);
    let count = 0;
    for (const key in emitted as object) {
      if (key !== fields[count]) return this.#arrangeByName(emitted);
      values[count++] = (emitted as Record<string, unknown>)[key];
    }
    return count === fields.length && count > 0 ? values : this.#arrangeByName(emitted);
  }

  #arrangeByName(emitted: unknown): readonly unknown[] {
    const { fields, stream } = this.origin;
    if (typeof emitted !== "object" || emitted === null) {
      throw new EmitError(`emit takes an object with the fields [${fields.join(", ")}], or an array, not ${emitted}`);
    }
    const keys = Object.keys(emitted);
    const unknown = keys.find((key) => !fields.includes(key));
    if (unknown !== undefined)
      throw new EmitError(`stream "${stream}" has no field "${unknown}". ${suggest(unknown, fields)}`);
    if (keys.length === fields.length) return fields.map((name) => (emitted as Record<string, unknown>)[name]);
    throw new EmitError(
      `emitted the fields [${keys.join(", ")}], but stream "${stream}" declares [${fields.join(", ")}]`,
    );
  }

  admit(emitted: readonly unknown[]): Values {
    this.admittedBytes = weighScalars(emitted);
    const simple = this.admittedBytes > 0 && emitted.length === this.origin.fields.length;
    return simple ? (emitted as Values) : this.#admitWithCare(emitted);
  }

  #admitWithCare(emitted: readonly unknown[]): Values {
    const values = admit(emitted, this.#maxDepth);
    this.admittedBytes = weigh(values);
    const { fields, stream } = this.origin;
    if (values.length === fields.length) return values;
    throw new EmitError(
      `emitted ${plural(values.length, "value")}, ${preview(values)}, but stream "${stream}" declares ` +
        `${plural(fields.length, "field")}, [${fields.join(", ")}]. Change the emit or the declared outputs`,
    );
  }

  choose(values: Values, directTask: number | undefined): Choice {
    if (directTask !== undefined || this.#directChoices.size > 0) return this.#chooseDirect(directTask);
    return this.#choosers.length === 1 ? (this.#choosers[0] as Chooser)(values) : this.#chooseAmongAll(values);
  }

  #chooseAmongAll(values: Values): Choice {
    const choosers = this.#choosers;
    if (choosers.length === 0) return NOBODY;
    const targets = [];
    const taskIds = [];
    for (const chooser of choosers) {
      for (const target of chooser(values).targets) {
        targets.push(target);
        taskIds.push(target.receiver.taskId);
      }
    }
    return { targets, taskIds };
  }

  #chooseDirect(task: number | undefined): Choice {
    const choice = this.#directChoices.get(task as number);
    if (choice) return choice;
    const stream = `stream "${this.origin.stream}"`;
    const tasks = [...this.#directChoices.keys()].join(", ");
    if (task === undefined)
      throw new EmitError(`${stream} is direct, so an emit must name one of the tasks [${tasks}]`);
    const fix = tasks
      ? `its direct subscribers are the tasks [${tasks}]`
      : "no bolt subscribes to it by direct grouping";
    throw new EmitError(`emitted directly to task ${task} on ${stream}, but ${fix}`);
  }
}

/** All the streams of one task. */
export class Outlets {
  readonly all: readonly Outlet[];
  readonly #byStream: ReadonlyMap<string, Outlet>;
  readonly #default: Outlet | undefined;

  constructor(outlets: readonly Outlet[]) {
    this.all = outlets;
    this.#byStream = new Map(outlets.map((outlet) => [outlet.origin.stream, outlet]));
    this.#default = this.#byStream.get(DEFAULT_STREAM);
  }

  /** `emitted` only serves the error message. */
  get(stream: string | undefined, emitted?: unknown): Outlet {
    return (stream === undefined ? this.#default : this.#byStream.get(stream)) ?? this.#refuse(stream, emitted);
  }

  #refuse(stream = DEFAULT_STREAM, emitted: unknown): never {
    const declared = [...this.#byStream.values()].map(
      ({ origin }) => `"${origin.stream}" [${origin.fields.join(", ")}]`,
    );
    const what = Array.isArray(emitted) ? ` ${previewUnchecked(emitted)}` : "";
    const fix = declared.length === 0 ? "It declares no outputs" : `It declares ${declared.join(", ")}`;
    throw new EmitError(`emitted${what} on stream "${stream}", which this component does not declare. ${fix}`);
  }
}

function previewUnchecked(emitted: readonly unknown[]): string {
  try {
    return preview(admit(emitted, 16));
  } catch {
    return plural(emitted.length, "value");
  }
}
