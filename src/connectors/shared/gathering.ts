interface Asker<Item, Result> {
  readonly item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Asks for one item by way of `askMany`, which gets all that arrived during its last call. An error is one item's. */
export function gathering<Item, Result>(
  askMany: (items: readonly Item[]) => Promise<readonly (Result | Error)[]>,
): (item: Item) => Promise<Result> {
  let waiting: Asker<Item, Result>[] = [];
  let isAsking = false;
  async function askAll(): Promise<void> {
    while (waiting.length > 0) {
      const askers = waiting;
      waiting = [];
      const results = await askMany(askers.map(({ item }) => item)).catch((error: Error) => askers.map(() => error));
      for (const [index, { resolve, reject }] of askers.entries()) {
        const result = results[index] as Result | Error;
        if (result instanceof Error) reject(result);
        else resolve(result);
      }
    }
    isAsking = false;
  }
  return (item) =>
    new Promise((resolve, reject) => {
      waiting.push({ item, resolve, reject });
      if (!isAsking) queueMicrotask(askAll);
      isAsking = true;
    });
}
