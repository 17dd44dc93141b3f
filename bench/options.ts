import { Argument, Command, InvalidArgumentError } from "commander";
import { SYSTEM_NAMES } from "./connectors/assignment.ts";
import type { Timing } from "./measure.ts";
import { ROWS, type Row, type RowName } from "./rows.ts";

export interface BenchOptions extends Timing {
  readonly rows: readonly Row[];
  readonly withRecovery: boolean;
  readonly withDrpc: boolean;
  readonly withKafka: boolean;
  readonly withScale: boolean;
  readonly withIdle: boolean;
  readonly withSoak: boolean;
  /** The systems whose connectors are measured. */
  readonly connectors: readonly string[];
  readonly rounds: number;
  readonly withStorm: boolean;
}

const RECOVERY = "recovery";
const DRPC = "drpc";
const KAFKA = "kafka";
const CONNECTORS = "connectors";
const [SCALE, IDLE, SOAK] = ["scale", "idle", "soak"];
const USUAL = [...Object.keys(ROWS), DRPC, KAFKA, CONNECTORS, SCALE, IDLE];
const FULL = { rounds: 3, warmup: 20, measure: 15 };
const QUICK = { rounds: 1, warmup: 1, measure: 3 };

export function parseOptions(argv: readonly string[]): BenchOptions {
  const defaults = (key: keyof typeof FULL) => `(default: ${FULL[key]}; quick: ${QUICK[key]})`;
  const command = new Command("npm run bench --")
    .description("Runs the word count on Shamal and on tuned Apache Storm in turn, and compares the medians.")
    .addArgument(
      new Argument("[rows...]", `what to measure, by default all but ${RECOVERY} and ${SOAK}`).choices([
        ...USUAL,
        ...SYSTEM_NAMES.map((system) => `${CONNECTORS}:${system}`),
        RECOVERY,
        SOAK,
      ]),
    )
    .option("--quick", "leave the peers out, and run briefly")
    .option("--rounds <count>", `runs of each workload on each host ${defaults("rounds")}`, wholeFrom(1))
    .option("--warmup <secs>", `time before measuring ${defaults("warmup")}`, wholeFrom(0))
    .option("--measure <secs>", `time measured ${defaults("measure")}`, wholeFrom(1))
    .parse(argv);
  const { quick, ...given } = command.opts<Partial<typeof FULL> & { quick?: true }>();
  const { rounds, warmup, measure } = { ...(quick ? QUICK : FULL), ...given };
  const names = command.args.length > 0 ? command.args : USUAL;
  const rows = names.filter((name) => name in ROWS).map((name) => ROWS[name as RowName]);
  return {
    rows,
    withRecovery: names.includes(RECOVERY),
    withDrpc: names.includes(DRPC),
    withKafka: names.includes(KAFKA),
    withScale: names.includes(SCALE),
    withIdle: names.includes(IDLE),
    withSoak: names.includes(SOAK),
    connectors: SYSTEM_NAMES.filter(
      (system) => names.includes(CONNECTORS) || names.includes(`${CONNECTORS}:${system}`),
    ),
    rounds,
    warmupSecs: warmup,
    measureSecs: measure,
    withStorm: !quick,
  };
}

function wholeFrom(min: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${min} or more.`);
  };
}
