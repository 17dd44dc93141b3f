/** One record's place in an `AckedRun`. */
export interface Link<Mark> {
  /** Where reading resumes once this record and all before it are acked. */
  mark: Mark;
  before: Link<Mark>;
  after: Link<Mark> | undefined;
}

/**
 * Finds how far an ordered input is acked without a gap. An acked record hands its mark to the one before it, so memory
 * follows the records that are pending, however long one of them is stuck.
 */
export class AckedRun<Mark> {
  readonly #head: Link<Mark>;
  #last: Link<Mark>;

  constructor(start: Mark) {
    this.#head = { mark: start, after: undefined } as Link<Mark>;
    this.#last = this.#head;
  }

  /** All that comes before it is acked. */
  get mark(): Mark {
    return this.#head.mark;
  }

  /** The last mark that was given. */
  get latest(): Mark {
    return this.#last.mark;
  }

  get isSettled(): boolean {
    return this.#last === this.#head;
  }

  add(mark: Mark): Link<Mark> {
    const link = { mark, before: this.#last, after: undefined };
    this.#last.after = link;
    this.#last = link;
    return link;
  }

  /** Steps over input that needs no ack. */
  skipTo(mark: Mark): void {
    this.#last.mark = mark;
  }

  /** Once for each link. */
  ack({ mark, before, after }: Link<Mark>): void {
    before.mark = mark;
    before.after = after;
    if (after) after.before = before;
    else this.#last = before;
  }
}
