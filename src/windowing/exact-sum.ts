import { narrowInteger } from "../values/value.ts";

export type Numeric = number | bigint;

/**
 * A sum that is the same in whatever order its terms come. Integers are added exactly. Other numbers are kept as
 * floats that do not overlap (Shewchuk's partials), and rounded once, at the end.
 */
export class ExactSum {
  #whole: Numeric = 0;
  #partials: number[] = [];

  static of(terms: readonly Numeric[]): ExactSum {
    const sum = new ExactSum();
    for (const term of terms) sum.add(term);
    return sum;
  }

  /** A few numbers with the same sum. */
  get terms(): Numeric[] {
    return [this.#whole, ...this.#partials];
  }

  get total(): Numeric {
    if (this.#partials.length === 0) return this.#whole;
    return rounded(withTerm(this.#partials, Number(this.#whole)));
  }

  add(term: Numeric): void {
    const whole = this.#whole;
    if (typeof term === "number" && !Number.isSafeInteger(term)) this.#partials = withTerm(this.#partials, term);
    else if (typeof term === "number" && typeof whole === "number" && Number.isSafeInteger(whole + term))
      this.#whole = whole + term;
    else this.#whole = narrowInteger(BigInt(whole) + BigInt(term));
  }
}

/** Partials are in ascending order of magnitude. */
function withTerm(partials: readonly number[], term: number): number[] {
  const result: number[] = [];
  let carried = term;
  for (const partial of partials) {
    const sum = carried + partial;
    if (!Number.isFinite(sum)) return [sum];
    const error = Math.abs(carried) < Math.abs(partial) ? carried - (sum - partial) : partial - (sum - carried);
    if (error !== 0) result.push(error);
    carried = sum;
  }
  result.push(carried);
  return result;
}

function rounded(partials: number[]): number {
  let total = partials.pop() as number;
  let error = 0;
  while (error === 0 && partials.length > 0) {
    const [before, partial] = [total, partials.pop() as number];
    total = before + partial;
    error = partial - (total - before);
  }
  // What looked like a tie, and was rounded to even, is none if more is left on the same side.
  const leansOn = error !== 0 && Math.sign(error) === Math.sign(partials.at(-1) ?? 0);
  return leansOn && total + 2 * error - total === 2 * error ? total + 2 * error : total;
}
