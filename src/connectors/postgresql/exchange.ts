import type { Connection, FieldDef, Submittable } from "pg";

/** Values in PostgreSQL's text form. */
export type Row = readonly (string | null)[];

/** A statement that is parsed once, and run for each row of parameters. With none, it is only described. */
export interface Step {
  readonly sql: string;
  readonly runs: readonly Row[];
  /** For the first step alone. It hears its rows while the server works on, and only then is the last step sent. */
  readonly hearEarly?: (rows: readonly Row[]) => void;
}

export const once = (sql: string, ...parameters: Row): Step => ({ sql, runs: [parameters] });

export interface Reply {
  /** For each run of each step, its rows. */
  readonly results: Row[][];
  /** Of the last step that was only described. Types are given by their oids. */
  parameterTypes: readonly number[];
  columns: readonly FieldDef[];
}

/** The part of pg's connection that is used, which its published types have in an older form. */
interface Wire extends Pick<Connection, "stream" | "flush" | "sync" | "on" | "off"> {
  parse(statement: { text: string }): void;
  describe(what: { type: "S" }): void;
  bind(portal: { values: Row }): void;
  execute(portal: object): void;
  sendCopyFail(reason: string): void;
}

/**
 * Steps that travel in one round trip, and are one transaction unless they begin their own. pg's own queries each take a
 * round trip or a transaction, so this is a query of the kind that its cursors are.
 */
export class Exchange implements Submittable {
  readonly #steps: readonly Step[];
  readonly #settle: (error: unknown, reply: Reply) => void;
  readonly #reply: Reply = { results: [], parameterTypes: [], columns: [] };
  #rows: Row[] = [];
  #wire: Wire | undefined;
  #heldBack: Step | undefined;

  constructor(steps: readonly Step[], settle: (error: unknown, reply: Reply) => void) {
    this.#steps = steps;
    this.#settle = settle;
  }

  submit(connection: Connection): void {
    const wire = connection as unknown as Wire;
    this.#wire = wire;
    wire.on("parameterDescription", this.#noteParameters);
    this.#heldBack = this.#steps[0]?.hearEarly && this.#steps.at(-1);
    this.#send(wire, this.#heldBack ? this.#steps.slice(0, -1) : this.#steps);
  }

  #send(wire: Wire, steps: readonly Step[]): void {
    wire.stream.cork();
    for (const { sql, runs, hearEarly } of steps) {
      wire.parse({ text: sql });
      if (runs.length === 0) wire.describe({ type: "S" });
      for (const values of runs) {
        wire.bind({ values });
        wire.execute({});
      }
      if (hearEarly) wire.flush();
    }
    if (!this.#heldBack) wire.sync();
    wire.stream.uncork();
  }

  readonly #noteParameters = ({ dataTypeIDs }: { dataTypeIDs: number[] }): void => {
    this.#reply.parameterTypes = dataTypeIDs;
  };

  handleRowDescription({ fields }: { fields: FieldDef[] }): void {
    this.#reply.columns = fields;
  }

  handleDataRow({ fields }: { fields: Row }): void {
    this.#rows.push(fields);
  }

  handleCommandComplete(): void {
    this.#reply.results.push(this.#rows);
    this.#rows = [];
    const last = this.#heldBack;
    if (!last) return;
    this.#heldBack = undefined;
    this.#steps[0]?.hearEarly?.(this.#reply.results[0] as Row[]);
    this.#send(this.#wire as Wire, [last]);
  }

  handleEmptyQuery(): void {
    this.handleCommandComplete();
  }

  handleCopyInResponse(): void {
    this.#wire?.sendCopyFail("COPY has no input here");
    this.#wire?.sync();
  }

  handleCopyData(): void {}

  handleError(error: unknown): void {
    if (this.#heldBack) this.#wire?.sync();
    this.#wire?.off("parameterDescription", this.#noteParameters);
    this.#settle(error, this.#reply);
  }

  handleReadyForQuery(): void {
    this.handleError(undefined);
  }
}
