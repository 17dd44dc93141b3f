import { StartError } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import type { SpoutOutput } from "../../topology/component.ts";
import { type SpoutDefinition, spout } from "../../topology/definition.ts";
import { DEFAULT_STREAM } from "../../topology/spec.ts";
import { Intake, servingConfig } from "../intake.ts";
import { ABANDON, BEGIN, finishOf, REPLY_ID } from "./signals.ts";

interface Progress {
  readonly request: string;
  readonly args: string;
  step: number;
}

/** `gatherers` are the ids of the request bolts, in order. */
export function stepSpout(name: string, gatherers: readonly string[]): SpoutDefinition {
  const finishes = [...gatherers, REPLY_ID].map(finishOf);
  const steps = [...(gatherers.length > 0 ? [BEGIN] : []), DEFAULT_STREAM, ...finishes];
  const emitStep = (progress: Progress, out: SpoutOutput) => {
    const { request, args, step } = progress;
    const stream = steps[step];
    out.emit(stream === DEFAULT_STREAM ? [request, args] : [request], { stream, id: progress });
  };
  return spout({
    outputs: ["request", "args"],
    streams: Object.fromEntries([BEGIN, ABANDON, ...finishes].map((stream) => [stream, ["request"]])),
    config: servingConfig(name),
    create(context) {
      if ((context as HostContext).settings["topology.acker.executors"] === 0) {
        throw new StartError(
          "topology.acker.executors is 0, and acks tell it when a request is complete. Remove that.",
        );
      }
      let intake: Intake | undefined;
      return {
        open(out) {
          intake = new Intake(context, ({ args, returnInfo }) => emitStep({ request: returnInfo, args, step: 0 }, out));
          return intake.open(out);
        },
        activate: () => intake?.activate(),
        next: (out) => intake?.next(out),
        ack(progress: Progress, out) {
          if (++progress.step < steps.length) emitStep(progress, out);
          else intake?.release(progress.request);
        },
        fail({ request }: Progress, out) {
          out.emit([request], { stream: ABANDON });
          intake?.fail(request);
        },
        deactivate: () => intake?.deactivate(),
        close: () => intake?.close(),
      };
    },
  });
}
