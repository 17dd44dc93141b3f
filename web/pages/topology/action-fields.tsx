import type { Action, TopologyView } from "../../../src/ui/views.ts";

const EXECUTORS = "executors:";

interface FieldProps {
  readonly label: string;
  readonly name: string;
  readonly least: number;
  readonly most?: number;
  /** What holds if it is left empty. */
  readonly otherwise: string;
}

function NumberField({ label, name, least, most, otherwise }: FieldProps) {
  return (
    <label class="field inline">
      <span class="clip">{label}</span>
      <input type="number" name={name} min={least} max={most} step={1} placeholder={otherwise} />
    </label>
  );
}

export function ActionFields({ action, topology }: { action: Action["action"]; topology: TopologyView }) {
  const wait = <NumberField label="Seconds to wait, at most" name="wait" least={0} otherwise="default" />;
  if (action === "kill") return wait;
  if (action !== "rebalance") return null;
  return (
    <>
      <NumberField label="Workers" name="workers" least={1} otherwise={`now ${topology.workerCount}`} />
      {wait}
      <fieldset>
        <legend>Executors, up to one for each task</legend>
        <div>
          {topology.components.map(({ id, executorCount, taskCount }) => (
            <NumberField
              key={id}
              label={id}
              name={EXECUTORS + id}
              least={1}
              most={taskCount}
              otherwise={`now ${executorCount}`}
            />
          ))}
        </div>
      </fieldset>
    </>
  );
}

export function actionFrom(action: Action["action"], form: FormData): Action {
  const given = new Map([...form].filter(([, text]) => text !== "").map(([name, text]) => [name, Number(text)]));
  const waitSecs = given.get("wait");
  if (action === "kill") return { action, waitSecs };
  if (action !== "rebalance") return { action };
  const executors = [...given]
    .filter(([name]) => name.startsWith(EXECUTORS))
    .map(([name, amount]) => [name.slice(EXECUTORS.length), amount] as const);
  return { action, waitSecs, workers: given.get("workers"), executors: Object.fromEntries(executors) };
}
