import type { CustomGrouping } from "../topology/component.ts";
import type { GroupingSpec } from "../topology/spec.ts";
import { hashFields, scramble } from "../values/hash.ts";
import { ownerOf, partitionOf } from "../values/partition.ts";
import type { Values } from "../values/value.ts";
import { EmitError } from "./errors.ts";
import type { Receiver } from "./inbox.ts";
import type { Random } from "./random.ts";
import type { Origin } from "./tuple.ts";

export interface Target {
  readonly receiver: Receiver;
  readonly closesCycle: boolean;
}

/** The receivers of one emit. The common ones are made once, so routing allocates nothing. */
export interface Choice {
  readonly targets: readonly Target[];
  readonly taskIds: readonly number[];
}

export type Chooser = (values: Values) => Choice;

export function choiceOf(targets: readonly Target[]): Choice {
  return { targets, taskIds: Object.freeze(targets.map(({ receiver }) => receiver.taskId)) };
}

export interface Subscription {
  readonly subscriber: string;
  readonly grouping: GroupingSpec;
  readonly custom: CustomGrouping | undefined;
  /** Whether a shuffle passes over a task whose queue is full. */
  readonly steers: boolean;
  /** Whether a fields grouping sends a key to the owner of its partition. */
  readonly keepsState: boolean;
  /** In ascending order of task id. */
  readonly targets: readonly Target[];
}

/** How one sending task picks among one subscriber's tasks. Undefined for a direct grouping, where the emit picks. */
export function chooserFor(subscription: Subscription, origin: Origin, random: Random): Chooser | undefined {
  const { grouping, targets } = subscription;
  const singles = targets.map((target) => choiceOf([target]));
  const pick = (index: number) => singles[index] as Choice;
  const count = singles.length;
  const indexes = "fields" in grouping ? grouping.fields.map((field) => origin.fields.indexOf(field)) : [];
  switch (grouping.type) {
    case "direct":
      return undefined;
    case "shuffle":
    case "local-or-shuffle":
      return shuffler(singles, subscription.steers && count > 1, random.below(count));
    case "none":
      return () => pick(random.below(count));
    case "global":
      return () => pick(0);
    case "all": {
      const all = choiceOf(targets);
      return () => all;
    }
    case "fields":
      if (count === 1) return () => pick(0);
      if (subscription.keepsState) return (values) => pick(ownerOf(partitionOf(values, indexes), count));
      return (values) => pick(hashFields(values, indexes) % count);
    case "partial-key": {
      const sent = new Float64Array(count);
      return (values) => pick(lessUsedOfTwo(hashFields(values, indexes), sent));
    }
    case "custom":
      return customChooser(subscription, origin, singles);
  }
}

/** Takes the tasks in turn, so that equals get equal shares. */
function shuffler(singles: readonly Choice[], steers: boolean, firstTurn: number): Chooser {
  const receivers = singles.map(({ targets }) => (targets[0] as Target).receiver);
  let turn = firstTurn;
  return () => {
    turn = turn + 1 === singles.length ? 0 : turn + 1;
    if (steers && (receivers[turn] as Receiver).room <= 1) turn = roundFull(receivers, turn);
    return singles[turn] as Choice;
  };
}

/** A tuple that fills a queue stops its sender. So it goes to a task with ample room or a much quicker one, if there is one. */
function roundFull(receivers: readonly Receiver[], full: number): number {
  const { limit: fullLimit } = receivers[full] as Receiver;
  for (let step = 1; step < receivers.length; step++) {
    const index = (full + step) % receivers.length;
    const { room, limit } = receivers[index] as Receiver;
    if (room > Math.max(2, limit / 4) || limit > 2 * fullLimit) return index;
  }
  return full;
}

function lessUsedOfTwo(hash: number, sent: Float64Array): number {
  const count = sent.length;
  const first = hash % count;
  const second = (first + 1 + ((scramble(hash) >>> 0) % Math.max(1, count - 1))) % count;
  const chosen = (sent[second] as number) < (sent[first] as number) ? second : first;
  sent[chosen] = (sent[chosen] as number) + 1;
  return chosen;
}

function customChooser({ subscriber, custom, targets }: Subscription, origin: Origin, singles: Choice[]): Chooser {
  const tasks = choiceOf(targets).taskIds;
  let choose: ReturnType<CustomGrouping> | undefined;
  const single = (task: number): Choice => {
    const choice = singles[tasks.indexOf(task)];
    if (choice) return choice;
    throw new EmitError(`the custom grouping of "${subscriber}" chose task ${task}, but its tasks are [${tasks}]`);
  };
  return (values) => {
    // Made on first use, where a throw from the user's code is handled like any other failed emit.
    choose ??= (custom as CustomGrouping)({ tasks, fields: origin.fields, sourceTask: origin.task });
    const chosen = choose(values);
    return Array.isArray(chosen) ? choiceOf(chosen.flatMap((task) => single(task).targets)) : single(chosen as number);
  };
}
