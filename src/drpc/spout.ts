import { z } from "zod";
import { builtin } from "../topology/builtin.ts";
import { field, spout } from "../topology/definition.ts";
import { Intake, servingConfig } from "./intake.ts";

const functionName = z.string().min(1).describe("The name by which clients call it.");

/** A spout that emits each call of a function as `args` and `return-info`. */
export const drpcSpout = builtin(
  {
    name: "drpc",
    role: "spout",
    summary: "Emits each call of a function as `args` and `return-info`. A tuple that fails fails its call.",
    options: z.strictObject({ function: functionName }),
  },
  (options) =>
    spout({
      outputs: { args: field<string>(), "return-info": field<string>() },
      config: servingConfig(options.function),
      create(context) {
        let intake: Intake | undefined;
        return {
          open(out) {
            intake = new Intake(context, ({ args, returnInfo }) => out.emit([args, returnInfo], { id: returnInfo }));
            return intake.open(out);
          },
          activate: () => intake?.activate(),
          next: (out) => intake?.next(out),
          ack: (returnInfo: string) => intake?.release(returnInfo),
          fail: (returnInfo: string) => intake?.fail(returnInfo),
          deactivate: () => intake?.deactivate(),
          close: () => intake?.close(),
        };
      },
    }),
);
