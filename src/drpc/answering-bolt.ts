import type { AnyTuple } from "../topology/component.ts";
import { basicBolt } from "../topology/definition.ts";
import type { DrpcExchange } from "../topology/drpc-exchange.ts";
import { exchangeOf } from "./intake.ts";

/** A last bolt, which gives each tuple to `answer` with the way back to the server. It ignores ticks. */
export function answeringBolt(answer: (tuple: AnyTuple, exchange: DrpcExchange) => void) {
  return basicBolt<unknown>({
    create(context) {
      let exchange: DrpcExchange;
      return {
        async prepare() {
          exchange = await exchangeOf(context);
        },
        tick() {},
        execute: (tuple) => answer(tuple, exchange),
      };
    },
  });
}
