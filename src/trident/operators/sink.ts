import type { HostContext } from "../../engine/hosting.ts";
import { Turns } from "../../engine/turns.ts";
import type { AnyTuple, BoltCode } from "../../topology/component.ts";
import type { Values } from "../../values/value.ts";
import { gathering, NO_ROWS, type Operator, type Rows, type Scope } from "./operator.ts";

/** What the bolt of a `BoltCode` with `isSink` also is. */
export interface SinkBolt {
  /** In place of `prepare`. */
  openForRows(): Promise<RowSink>;
}

export interface RowSink {
  /** Resolves once each is safe or has been set aside. Calls never overlap. */
  write(tuples: readonly AnyTuple[]): Promise<void>;
  close(): void | Promise<void>;
}

/** Writes a batch's rows while it commits, and then hands them on. */
export async function sink(code: BoltCode, fields: readonly string[], context: HostContext): Promise<Operator> {
  const opened = await (code.create(context) as unknown as SinkBolt).openForRows();
  const { componentId: component, taskId: task } = context;
  const tupleOf = (values: Values): AnyTuple => ({ component, stream: "default", task, fields, values, isTick: false });
  const turns = new Turns();
  async function write(rows: Rows, scope: Scope): Promise<Rows> {
    if (scope.isAbandoned || rows.length === 0) return NO_ROWS;
    await opened.write(rows.map(tupleOf));
    return rows;
  }
  return {
    close: () => turns.take(() => opened.close()),
    stage: (scope) => gathering((rows) => turns.take(() => write(rows, scope))),
  };
}
