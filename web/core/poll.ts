import { useEffect, useState } from "preact/hooks";
import { type AnswerOf, type ApiError, type QueryOf, read, toApiError, type ViewName } from "./api.ts";

const INTERVAL_MS = 1000;

/**
 * Takes the step about once a second while the tab shows, never two at once, and afresh when `key` changes.
 * A step must drop its answer once `isCurrent` says no. Gives the last step's error.
 */
export function useRepeat(key: string, step: (isCurrent: () => boolean) => Promise<void>): ApiError | undefined {
  const [error, setError] = useState<ApiError>();
  useEffect(() => {
    let isCurrent = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    async function repeat(isDue: boolean) {
      const startMs = performance.now();
      if (isDue) {
        const outcome = await step(() => isCurrent).then(() => undefined, toApiError);
        if (!isCurrent) return;
        setError(outcome);
      }
      timer = setTimeout(() => repeat(!document.hidden), INTERVAL_MS - (performance.now() - startMs));
    }
    void repeat(true);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [key]);
  return error;
}

export interface Polled<T> {
  /** The last good answer, which outlasts an error and a change of the query. */
  readonly data: T | undefined;
  readonly error: ApiError | undefined;
  refresh(): void;
}

export function useView<Name extends ViewName>(name: Name, query: QueryOf<Name>): Polled<AnswerOf<Name>> {
  const [data, setData] = useState<AnswerOf<Name>>();
  const [round, setRound] = useState(0);
  const error = useRepeat(JSON.stringify([name, query, round]), async (isCurrent) => {
    const answer = await read(name, query);
    if (isCurrent()) setData(answer);
  });
  return { data, error, refresh: () => setRound((last) => last + 1) };
}
