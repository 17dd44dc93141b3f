import { plural } from "../../../engine/errors.ts";
import type { HostContext } from "../../../engine/hosting.ts";
import { Reject } from "../../shared/rejects.ts";
import { Delivery, type Source } from "../../shared/source.ts";
import type { SpoutOptions } from "./options.ts";
import { openPort } from "./port.ts";
import type { Post } from "./post.ts";
import { Reception } from "./reception.ts";
import type { BodyRecord } from "./records.ts";
import { tryAgain } from "./reply.ts";

export interface Receipt {
  readonly post: Post;
  readonly number: number;
}

/** It stores nothing: until a request is answered with 200, its records are still its sender's. */
export async function openSource(options: SpoutOptions, context: HostContext): Promise<Source<Receipt>> {
  if (context.settings["topology.acker.executors"] === 0)
    context.log.warn("topology.acker.executors is 0, so a request is answered before its tuples are processed");
  const reception = new Reception(options, context);
  const door = await openPort(options, context, reception.receive);
  return {
    positionOf,
    async read(wanted) {
      if (reception.waiting.size === 0) await new Promise<void>((resolve) => (reception.onWaiting = resolve));
      return take(reception.waiting, wanted);
    },
    acked: ({ post }) => post.ack(),
    handBack({ post }, failures) {
      post.hasFailed = true;
      if (!post.isOver && (failures > options.replays || !reception.isActive))
        post.refuse(tryAgain(`a tuple failed ${plural(failures, "time")}`));
      return post.isOver;
    },
    setActive: (isActive) => reception.setActive(isActive),
    close() {
      for (const post of reception.unanswered) post.refuse(tryAgain("the spout has stopped"));
      return door.close();
    },
  };
}

function take(waiting: Set<Post>, wanted: number): Delivery<Receipt>[] {
  const deliveries: Delivery<Receipt>[] = [];
  for (const post of waiting) {
    while (!post.isAllTaken) {
      if (deliveries.length === wanted) return deliveries;
      deliveries.push(deliveryOf(post, post.take() as BodyRecord));
    }
    waiting.delete(post);
  }
  return deliveries;
}

function deliveryOf(post: Post, record: BodyRecord): Delivery<Receipt> {
  const receipt = { post, number: record.number };
  if ("value" in record) return new Delivery([record.value, post.path], receipt);
  const reject = new Reject(record.bytes, record.error, positionOf(receipt));
  post.noteRejected(`record ${record.number}: ${reject.values[1]}`);
  return new Delivery(reject, receipt);
}

function positionOf({ post, number }: Receipt) {
  return { sender: post.sender, path: post.path, record: number };
}
