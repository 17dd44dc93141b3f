import { Buffer } from "node:buffer";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { HostContext } from "../../../engine/hosting.ts";
import { guardFor } from "./guard.ts";
import type { SpoutOptions } from "./options.ts";
import { Post } from "./post.ts";
import { type Splitter, splitterFor } from "./records.ts";
import { Refusal, refuse, reply, tryAgain } from "./reply.ts";
import { tooLarge, unpacked } from "./unpack.ts";

/** A task holds at most this many times `maxBodyBytes`, or `MIN_ROOM_BYTES` if that is more. */
const BODIES_HELD = 8;
const MIN_ROOM_BYTES = 2 ** 26;
const HEALTH_PATH = "/health";
const [FULL, INACTIVE] = ["the spout is full", "the spout is not active"];

/** Takes requests in, within the limits, and keeps them until they are answered. */
export class Reception {
  readonly unanswered = new Set<Post>();
  /** Those with records yet to be taken, oldest first. */
  readonly waiting = new Set<Post>();
  onWaiting = () => {};
  readonly #options: SpoutOptions;
  readonly #context: HostContext;
  readonly #guard: ReturnType<typeof guardFor>;
  readonly #split: Splitter;
  readonly #timeoutMs: number;
  #roomBytes: number;
  #isActive = false;

  constructor(options: SpoutOptions, context: HostContext) {
    this.#options = options;
    this.#context = context;
    this.#guard = guardFor(options);
    this.#split = splitterFor(options, context.settings["shamal.value.max.depth"]);
    this.#timeoutMs = options.timeout ?? 1000 * context.settings["topology.message.timeout.secs"];
    this.#roomBytes = Math.max(BODIES_HELD * options.maxBodyBytes, MIN_ROOM_BYTES);
  }

  get isActive(): boolean {
    return this.#isActive;
  }

  /** A request that needs nothing more emitted may still get its acks. */
  setActive(isActive: boolean): void {
    this.#isActive = isActive;
    if (isActive) return;
    for (const post of this.unanswered) if (!post.isAllTaken || post.hasFailed) post.refuse(tryAgain(INACTIVE));
  }

  readonly receive = (request: IncomingMessage, response: ServerResponse): void => {
    const [path = ""] = (request.url ?? "").split("?", 1);
    const isProbe = path === HEALTH_PATH && (request.method === "GET" || request.method === "HEAD");
    const { maxBodyBytes, maxRequests } = this.#options;
    try {
      if (!isProbe) this.#guard(request);
      if (Number(request.headers["content-length"]) > maxBodyBytes) throw tooLarge(maxBodyBytes);
      if (!this.#isActive) throw tryAgain(INACTIVE);
      if (isProbe) reply(response, 200, { active: true });
      else if (this.unanswered.size >= maxRequests) throw tryAgain(FULL);
      else this.#collect(request, this.#admit(path, response));
    } catch (error) {
      refuse(response, this.#refusalOf(error));
    }
  };

  #admit(path: string, response: ServerResponse): Post {
    const post = new Post(path, response, this.#release);
    this.unanswered.add(post);
    post.cancelTimeout = this.#context.clock.after(this.#timeoutMs, () =>
      post.refuse(tryAgain(`it was not acked within ${this.#timeoutMs} ms`)),
    );
    // A sender that has hung up will send it again, so no more of it is emitted.
    response.on("close", () => post.end());
    return post;
  }

  #collect(request: IncomingMessage, post: Post): void {
    const chunks: Buffer[] = [];
    request.on("error", () => post.end());
    request.on("data", (chunk: Buffer) => {
      if (this.#charge(post, chunk.length)) chunks.push(chunk);
      else chunks.length = 0;
    });
    request.on("end", () => {
      if (post.isOver) return;
      try {
        const { "content-encoding": encoding, "content-type": type = "" } = request.headers;
        const body = unpacked(Buffer.concat(chunks.splice(0)), encoding, this.#options);
        if (this.#charge(post, body.length - post.bytes)) post.fill(this.#split(body, type.toLowerCase()));
      } catch (error) {
        post.refuse(this.#refusalOf(error));
      }
      if (post.isOver) return;
      this.waiting.add(post);
      this.onWaiting();
    });
  }

  /** False if the request is over, as it is once it passes a limit. */
  #charge(post: Post, bytes: number): boolean {
    if (post.isOver) return false;
    post.bytes += bytes;
    this.#roomBytes -= bytes;
    if (post.bytes > this.#options.maxBodyBytes) post.refuse(tooLarge(this.#options.maxBodyBytes));
    else if (this.#roomBytes < 0) post.refuse(tryAgain(FULL));
    return !post.isOver;
  }

  readonly #release = (post: Post): void => {
    this.#roomBytes += post.bytes;
    this.unanswered.delete(post);
    this.waiting.delete(post);
  };

  #refusalOf(error: unknown): Refusal {
    if (!(error instanceof Refusal)) {
      this.#context.log.recurringError(error);
      return new Refusal(500, "the spout could not read it. Its log says why");
    }
    // Many senders keep no log of their own.
    this.#context.log.warnOnce(`HTTP ${error.status}`, `answered a request with ${error.status}: ${error.message}`);
    return error;
  }
}
