// What a window remembers in place of its tuples. Each aggregate gives the same whatever the order of its input.
import { keyText } from "../state/key-text.ts";
import { toPlain } from "../values/admit.ts";
import { parseNumber } from "../values/json-parse.ts";
import type { Exact } from "../values/value.ts";
import { ExactSum, type Numeric } from "./exact-sum.ts";
import type { Measure } from "./options.ts";

export interface Aggregate<Held = unknown> {
  /** The field that must hold a number or null, and the one that may hold anything. */
  readonly numberField?: string | undefined;
  readonly labelField?: string | undefined;
  create(): Held;
  /** Not called for a null in the `numberField`. */
  add(held: Held, number: Exact, label: Exact): Held;
  /** Must not change the parts. */
  result(parts: readonly Held[]): Exact;
  save(held: Held): Exact;
  load(saved: Exact): Held;
}

/** Wider than JSON's: programs also write "+5", "007", ".5" and "5.". */
const NUMERAL = /^(?:\+|(-))?(?=\.?\d)(\d*)(?:\.(\d*))?(e[+-]?\d+)?$/i;

/** A finite number, which may have come as text, as from a CSV file. Undefined for anything else. */
export function numberIn(value: Exact): Exact | undefined {
  const exact = typeof value === "string" ? readNumeral(value) : value;
  const plain = toPlain(exact);
  return typeof plain === "bigint" || Number.isFinite(plain) ? exact : undefined;
}

/** Any other text comes back as it is. */
function readNumeral(text: string): Exact {
  const [, sign = "", whole, fraction, exponent = ""] = NUMERAL.exec(text.trim()) ?? [];
  if (whole === undefined) return text;
  return parseNumber(`${sign}${whole.replace(/^0+/, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`);
}

export function aggregateOf(written: "count" | Measure): Aggregate {
  if (written === "count") return count;
  const { sum, mean, min, max, top, of, by } = written;
  if (sum !== undefined) return summing(sum, (total) => total);
  if (mean !== undefined) return summing(mean, (total, size) => (size === 0 ? null : Number(total) / size));
  if (top !== undefined) return ranking(top, of as string, by);
  return min === undefined ? extreme(max as string, (a, b) => a > b) : extreme(min, (a, b) => a < b);
}

const numeric = (exact: Exact) => toPlain(exact) as Numeric;

const count: Aggregate<number> = {
  create: () => 0,
  add: (held) => held + 1,
  result: (parts) => parts.reduce((sum, part) => sum + part, 0),
  save: (held) => held,
  load: (saved) => saved as number,
};

function summing(numberField: string, finish: (total: Numeric, size: number) => Exact) {
  const aggregate: Aggregate<{ size: number; readonly sum: ExactSum }> = {
    numberField,
    create: () => ({ size: 0, sum: new ExactSum() }),
    add(held, number) {
      held.size++;
      held.sum.add(numeric(number));
      return held;
    },
    result: (parts) =>
      finish(
        ExactSum.of(parts.flatMap(({ sum }) => sum.terms)).total,
        count.result(parts.map(({ size }) => size)) as number,
      ),
    save: ({ size, sum }) => [size, ...sum.terms],
    load(saved) {
      const [size, ...terms] = (saved as Exact[]).map(numeric);
      return { size: size as number, sum: ExactSum.of(terms) };
    },
  };
  return aggregate;
}

function extreme(numberField: string, beats: (a: Numeric, b: Numeric) => boolean): Aggregate<Exact> {
  const add = (held: Exact, number: Exact) =>
    held === null || (number !== null && beats(numeric(number), numeric(held))) ? number : held;
  const same = (held: Exact) => held;
  return { numberField, create: () => null, add, result: (parts) => parts.reduce(add, null), save: same, load: same };
}

/** By the text of the label. */
type Scores = Map<string, readonly [label: Exact, score: Exact]>;

/** A label's score is its greatest number, and then only the leaders need be kept; or else how often it occurs. */
function ranking(size: number, labelField: string, numberField: string | undefined): Aggregate<Scores> {
  const scoreField = numberField ?? (labelField === "count" ? "occurrences" : "count");
  function enter(scores: Scores, id: string, label: Exact, score: Exact): void {
    const known = scores.get(id);
    if (known && numberField === undefined) scores.set(id, [known[0], (known[1] as number) + (score as number)]);
    else if (!known || numeric(score) > numeric(known[1])) scores.set(id, [label, score]);
  }
  function leaders(scores: Scores) {
    const sign = <T>(a: T, b: T) => (a < b ? -1 : a > b ? 1 : 0);
    const all = [...scores].sort(
      ([a, [, first]], [b, [, second]]) => sign(numeric(second), numeric(first)) || sign(a, b),
    );
    return all.slice(0, size);
  }
  return {
    numberField,
    labelField,
    create: () => new Map(),
    add(scores, number, label) {
      enter(scores, keyText(toPlain(label)), label, numberField === undefined ? 1 : number);
      return numberField !== undefined && scores.size > 2 * size ? new Map(leaders(scores)) : scores;
    },
    result(parts) {
      const scores: Scores = new Map();
      for (const part of parts) for (const [id, [label, score]] of part) enter(scores, id, label, score);
      return leaders(scores).map(([, [label, score]]) => ({ [labelField]: label, [scoreField]: score }));
    },
    save: (scores) => [...scores.values()],
    load: (saved) => new Map((saved as [Exact, Exact][]).map((entry) => [keyText(toPlain(entry[0])), entry])),
  };
}
