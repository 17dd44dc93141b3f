import { z } from "zod";
import type { HostContext } from "../../engine/hosting.ts";
import { builtin } from "../../topology/builtin.ts";
import type { Value } from "../../values/value.ts";
import { decoderFor } from "../shared/decode.ts";
import { contentOf, giveBackOption, isToGoBack, prefetchOption, SPOUT_OPTIONS } from "../shared/message.ts";
import { clientOf } from "../shared/session-link.ts";
import { Delivery, type Source } from "../shared/source.ts";
import { sourceSpout } from "../shared/source-spout.ts";
import { connectionOptions, openBeanstalkd } from "./connection.ts";
import { type Job, Reservations } from "./reservations.ts";

const tube = z.string().regex(/^(?!-)[\w+/;.$()-]{1,200}$/, {
  error: 'a name of at most 200 letters, digits and "-+/;.$_()", which does not begin with "-"',
});

const spoutOptions = z.strictObject({
  tubes: z.array(tube).min(1).default(["default"]).describe("The tubes to watch."),
  prefetch: prefetchOption(100),
  releaseAfter: giveBackOption,
  ...SPOUT_OPTIONS,
});

const options = connectionOptions.extend(spoutOptions.shape);

/** Reserves the jobs of beanstalkd's tubes. */
export const beanstalkdSpout = builtin(
  { name: "beanstalkd", role: "spout", summary: "Reserves the jobs of beanstalkd's tubes.", options },
  (options) =>
    sourceSpout<{ readonly value: Value; readonly id: string }, Job>({
      outputs: ["value", "id"],
      retry: options.retry,
      open: (context) => jobSource(options, context),
    }),
);

async function jobSource(given: z.output<typeof options>, context: HostContext): Promise<Source<Job>> {
  const decode = decoderFor(given.format, context.settings["shamal.value.max.depth"]);
  const link = await openBeanstalkd(given, given.tubes, context);
  let held = new Reservations(await clientOf(link, context), context);
  const positionOf = ({ id }: Job) => ({ job: id });

  return {
    async read() {
      const { connection } = held;
      if (connection.session.failure) held = new Reservations(await clientOf(link, context, connection), context);
      const jobs = await held.reserve(given.prefetch);
      return jobs.map(([job, body]) => new Delivery(contentOf(body, decode, positionOf(job), job.id), job));
    },
    positionOf,
    acked: (job, isRejected) => job.holder.settle(job, isRejected ? "bury" : "delete"),
    takesBack(delivery) {
      const { receipt: job } = delivery;
      if (!job.holder.holds(job)) return true;
      const isDue = isToGoBack(delivery, given.releaseAfter, given.retry);
      if (isDue) job.holder.settle(job, { releaseInSecs: Math.max(1, Math.ceil(given.retry.maxDelay / 1000)) });
      return isDue;
    },
    commit: () => held.renew(),
    async close() {
      await held.connection.session.leave(() => held.settled);
      link.close();
    },
  };
}
