import type { Reply } from "../site.ts";

export function replyOf<T>(answer: Promise<T>): Promise<Reply<T>> {
  return answer.then(
    (given) => ({ answer: given }),
    ({ message }: Error) => ({ trouble: message }),
  );
}
