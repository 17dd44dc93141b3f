/** A call of a DRPC function, as a spout receives it. */
export interface DrpcRequest {
  readonly args: string;
  /** Names the request and its server. Whoever has it can answer. */
  readonly returnInfo: string;
}

/** One task's offer to take a function's requests. */
export interface DrpcOffer {
  /** How many requests it may hold at once. It starts at 0. */
  setWindow(requests: number): void;
  /** The task holds the request no longer. Its caller still waits for an answer. */
  release(returnInfo: string): void;
  /** Fails the requests that it holds. */
  withdraw(): void;
}

/** A worker's way to its DRPC servers. The first answer or failure of a request counts, and later ones do nothing. */
export interface DrpcExchange {
  /** Resolves once each server has heard of it, or has been found unreachable. */
  offer(name: string, take: (request: DrpcRequest) => void): Promise<DrpcOffer>;
  answer(returnInfo: string, result: string): void;
  /** `reason` completes the sentence "The request failed: ...". */
  fail(returnInfo: string, reason: string): void;
}
