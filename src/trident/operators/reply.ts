import { exchangeOf } from "../../drpc/intake.ts";
import type { TaskContext } from "../../topology/component.ts";
import { encodeValuesJson } from "../../values/json-encode.ts";
import { NO_ROWS, type Operator } from "./operator.ts";

/** Gathers a DRPC request's last rows, and answers with them as a JSON list. */
export async function reply(context: TaskContext): Promise<Operator> {
  const exchange = await exchangeOf(context);
  return {
    stage({ batch }) {
      const texts: string[] = [];
      return {
        take(rows) {
          for (const row of rows) texts.push(encodeValuesJson(row));
          return NO_ROWS;
        },
        finish() {
          exchange.answer(batch.lineage, `[${texts.join(",")}]`);
          return NO_ROWS;
        },
      };
    },
  };
}
