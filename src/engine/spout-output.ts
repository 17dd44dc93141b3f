import type { EmitOptions } from "../topology/component.ts";
import type { HostSpoutOutput } from "./hosting.ts";
import type { SpoutTask } from "./spout-task.ts";

const NO_TASKS: readonly number[] = Object.freeze([]);

/** One instance's way into its spout task. It goes dead when that instance is replaced. */
export class SpoutCollector implements HostSpoutOutput {
  readonly #task: SpoutTask;
  readonly #generation: number;

  constructor(task: SpoutTask) {
    this.#task = task;
    this.#generation = task.generation;
  }

  get credit(): number {
    return this.#task.credit;
  }

  get overloaded(): boolean {
    return this.#task.overloaded;
  }

  #isLive(): boolean {
    return this.#generation === this.#task.generation;
  }

  emit(values: unknown, options?: EmitOptions & { readonly id?: unknown }): readonly number[] {
    if (!this.#isLive()) return NO_TASKS;
    const outlet = this.#task.outlets.get(options?.stream, values);
    return this.#task.emit(outlet, outlet.arrange(values), options?.task, options?.id);
  }

  send(values: readonly unknown[], stream: string | undefined, task: number | undefined, id: unknown) {
    return this.#isLive() ? this.#task.emit(this.#task.outlets.get(stream, values), values, task, id) : NO_TASKS;
  }

  refuse(id: unknown): void {
    if (this.#isLive()) this.#task.refuse(id);
  }

  excuse(id: unknown): void {
    if (this.#isLive()) this.#task.excuse(id);
  }

  leave(): void {
    if (this.#isLive()) this.#task.cutOff();
  }

  ready(): Promise<void> {
    return this.#task.ready();
  }

  finish(): void {
    if (this.#isLive()) this.#task.finish();
  }
}
