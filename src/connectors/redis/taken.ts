import { chunksOf } from "../shared/chunks.ts";

/** The ids that a task has taken from the server and not yet cleared there. */
export class Taken {
  readonly ids = new Set<string>();
  #acked: string[] = [];

  /** False if it has this one already. */
  add(id: string): boolean {
    return this.ids.size < this.ids.add(id).size;
  }

  readonly acked = (id: string): void => void this.#acked.push(id);

  /** Hands the acked ids to `clear`, and forgets them. */
  async commit(clear: (ids: string[]) => Promise<unknown>): Promise<void> {
    for (const ids of chunksOf(this.#acked.splice(0), 1000)) {
      await clear(ids);
      for (const id of ids) this.ids.delete(id);
    }
  }
}
