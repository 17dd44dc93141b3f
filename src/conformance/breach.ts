/** What a child did wrong. The message completes "The child ...". */
export class Breach extends Error {
  override name = "Breach";
  /** Given when what was seen says more than the scenario's own guess. */
  readonly likelyCause: string | undefined;

  constructor(message: string, likelyCause?: string) {
    super(message);
    this.likelyCause = likelyCause;
  }
}
