import { answeringBolt } from "../answering-bolt.ts";
import { resultText } from "../result-bolt.ts";
import { isSignal, refuseUnanchored } from "./signals.ts";

const NO_RESULT = "its last bolt emitted no result, or a bolt emitted without an anchor";

export const replyBolt = answeringBolt((tuple, exchange) => {
  const request = tuple.values[0] as string;
  // The signal follows any answer on the same link, and the server heeds only the first of them.
  if (isSignal(tuple)) exchange.fail(request, NO_RESULT);
  else if (!refuseUnanchored(tuple, exchange)) exchange.answer(request, resultText(tuple, 1));
});
