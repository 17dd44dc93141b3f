import { DEFAULT_STREAM } from "../topology/spec.ts";
import { suggest } from "../topology/suggest.ts";
import { admit, sourceOf } from "../values/admit.ts";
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

  /** What a native component emitted, as an array of our own: the caller is free to reuse theirs. */
  arrange(emitted: unknown): readonly unknown[] {
    if (Array.isArray(emitted)) return sourceOf(emitted) === undefined ? emitted.slice() : emitted;
    const { fields, stream } = this.origin;
    if (typeof emitted !== "object" || emitted === null) {
      throw new EmitError(`emit takes an object with the fields [${fields.join(", ")}], or an array, not ${emitted}`);
    }
    const values = new Array(fields.length);
    let count = 0;
    for (const key in emitted) {
      const index = fields[count] === key ? count : fields.indexOf(key);
      if (index === -1) throw new EmitError(`stream "${stream}" has no field "${key}". ${suggest(key, fields)}`);
      values[index] = (emitted as Record<string, unknown>)[key];
      count++;
    }
    if (count === fields.length) return values;
    const given = Object.keys(emitted).join(", ");
    throw new EmitError(`emitted the fields [${given}], but stream "${stream}" declares [${fields.join(", ")}]`);
  }

  admit(emitted: readonly unknown[]): Values {
    const values = admit(emitted, this.#maxDepth);
    const { fields, stream } = this.origin;
    if (values.length === fields.length) return values;
    throw new EmitError(
      `emitted ${plural(values.length, "value")}, ${preview(values)}, but stream "${stream}" declares ` +
        `${plural(fields.length, "field")}, [${fields.join(", ")}]. Change the emit or the declared outputs`,
    );
  }

  choose(values: Values, directTask: number | undefined): Choice {
    if (directTask !== undefined || this.#directChoices.size > 0) return this.#chooseDirect(directTask);
    const choosers = this.#choosers;
    if (choosers.length === 1) return (choosers[0] as Chooser)(values);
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
  readonly #byStream: ReadonlyMap<string, Outlet>;
  readonly #default: Outlet | undefined;

  constructor(outlets: readonly Outlet[]) {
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
