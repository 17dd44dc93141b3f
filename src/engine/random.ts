/** Chris Doty-Humphrey's SFC32 generator. It is not linear, as one whose outputs are XORed together must not be. */
export class Random {
  readonly #state = new Int32Array(4);

  /** `seed` is up to three 32-bit words. */
  constructor(seed: ArrayLike<number>) {
    this.#state.set(seed);
    for (let round = 0; round < 16; round++) this.int32();
  }

  int32(): number {
    const state = this.#state;
    const b = state[1] as number;
    const c = state[2] as number;
    const counter = state[3] as number;
    const result = ((state[0] as number) + b + counter) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + result;
    state[3] = counter + 1;
    return result;
  }

  below(limit: number): number {
    return (this.int32() >>> 1) % limit;
  }
}
