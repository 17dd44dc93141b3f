const POOL_SIZE = 256;

/** Chris Doty-Humphrey's SFC32 generator. It is not linear, as one whose outputs are XORed together must not be. */
export class Random {
  readonly #state = new Int32Array(4);
  /** Filled in one go, with the state in registers, which leaves `int32` small enough to be inlined. */
  readonly #pool = new Int32Array(POOL_SIZE);
  #left = 0;

  /** `seed` is up to three 32-bit words. */
  constructor(seed: ArrayLike<number>) {
    this.#state.set(seed);
    // The first outputs still show the seed.
    this.#fill();
    this.#fill();
  }

  int32(): number {
    if (this.#left === 0) this.#fill();
    return this.#pool[--this.#left] as number;
  }

  below(limit: number): number {
    return (this.int32() >>> 1) % limit;
  }

  #fill(): void {
    const state = this.#state;
    const pool = this.#pool;
    let a = state[0] as number;
    let b = state[1] as number;
    let c = state[2] as number;
    let counter = state[3] as number;
    for (let index = 0; index < POOL_SIZE; index++) {
      const result = (a + b + counter) | 0;
      a = b ^ (b >>> 9);
      b = (c + (c << 3)) | 0;
      c = (((c << 21) | (c >>> 11)) + result) | 0;
      counter = (counter + 1) | 0;
      pool[index] = result;
    }
    state.set([a, b, c, counter]);
    this.#left = POOL_SIZE;
  }
}
