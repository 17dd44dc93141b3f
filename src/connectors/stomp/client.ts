// STOMP 1.2 on a socket, with the library's frames. Its own client needs a WebSocket, trims the values of headers, and
// reads an escaped backslash before an "n" as a newline.
import { Buffer } from "node:buffer";
import type * as Library from "@stomp/stompjs";
import { type Endpoint, Refusal, type Session } from "../shared/session.ts";

export type Headers = Record<string, string>;

export interface Frame {
  readonly headers: Headers;
  readonly body?: string | Uint8Array;
}

interface Waiter {
  resolve(headers: Headers): void;
  reject(error: Error): void;
}

const UNESCAPED: Headers = { "\\r": "\r", "\\n": "\n", "\\c": ":", "\\\\": "\\" };
/** An error has no code. These are the words of a broker that is full, stopping or not yet rid of our last connection. */
const PASSING =
  /usage manager|is full|memory|shut(ting)? ?down|stopp(ed|ing)|disposed|not (been )?started|already connected|inactive|interrupted|i\/?o ?(error|exception)|no space/i;
const DENIAL = /not authori[sz]ed|does not have permission|access_refused/i;
const LOGIN = "login";

export class StompClient {
  readonly session: Session;
  onMessage = (_headers: Headers, _body: Buffer): void => {};
  readonly #library: typeof Library;
  readonly #wire: ReturnType<Session["openSocket"]>;
  readonly #waiters = new Map<string, Waiter>();
  #receipts = 0;

  constructor(library: typeof Library, endpoint: Endpoint, session: Session) {
    this.session = session;
    this.#library = library;
    this.#wire = session.openSocket(endpoint);
    const parser = new library.Parser(
      (frame) => this.#receive(frame),
      () => {},
    );
    // It takes any bytes, though its type says otherwise.
    this.#wire.socket.on("data", (chunk: ArrayBuffer) => parser.parseChunk(chunk));
  }

  async logIn(headers: Headers, heartbeatMs: number): Promise<void> {
    const terms = { "accept-version": "1.2", "heart-beat": `${heartbeatMs},${heartbeatMs}` };
    const reply = await this.#ask(LOGIN, "CONNECT", { headers: { ...headers, ...terms } });
    if (reply.version !== "1.2") throw new Refusal(`it speaks STOMP ${reply.version ?? "1.0"}, and 1.2 is needed`);
    const [sendsMs, wantsMs] = (reply["heart-beat"] ?? "").split(",").map(Number);
    if (sendsMs) this.session.endIfSilent(this.#wire.socket, Math.max(sendsMs, heartbeatMs));
    // ActiveMQ allows no lateness.
    if (wantsMs) this.session.every(heartbeatMs / 3, () => this.#wire.write("\n"));
  }

  /** Text goes without a length, which makes it a JMS TextMessage. */
  tell(command: string, { headers, body = "" }: Frame): void {
    const content =
      typeof body === "string" ? { body, skipContentLengthHeader: !body.includes("\0") } : { binaryBody: body };
    const frame = this.#library.FrameImpl.marshall({ command, headers, escapeHeaderValues: true, ...content });
    this.#wire.write(typeof frame === "string" ? frame : new Uint8Array(frame));
  }

  /** Resolves with the broker's receipt. */
  request(command: string, frame: Frame): Promise<unknown> {
    const receipt = String(++this.#receipts);
    return this.#ask(receipt, command, { ...frame, headers: { ...frame.headers, receipt } });
  }

  readonly send = (frame: Frame) => this.request("SEND", frame);
  readonly goodbye = () => this.request("DISCONNECT", { headers: {} });

  #ask(id: string, command: string, frame: Frame): Promise<Headers> {
    return this.session.expect((resolve, reject) => {
      this.#waiters.set(id, { resolve, reject });
      this.tell(command, frame);
    });
  }

  #receive({ command, headers: pairs, binaryBody = new Uint8Array() }: Library.IRawFrameType): void {
    // Of a header that is repeated, the first counts.
    const headers: Headers = Object.fromEntries(pairs.map((pair) => pair.map(unescaped)).reverse());
    const body = Buffer.from(binaryBody.buffer, binaryBody.byteOffset, binaryBody.length);
    if (command === "MESSAGE") this.onMessage(headers, body);
    else if (command === "ERROR") this.#answer(headers, errorOf(headers.message ?? String(body).replace(/\n.*/s, "")));
    else this.#answer(headers);
  }

  #answer(headers: Headers, error?: Error): void {
    const id = headers["receipt-id"] ?? LOGIN;
    const waiter = this.#waiters.get(id);
    this.#waiters.delete(id);
    // After an error that names its frame, ActiveMQ goes on to the next.
    if (error) (waiter?.reject ?? this.session.end)(error);
    else waiter?.resolve(headers);
  }
}

function errorOf(reason: string): Error {
  // A denial quotes the destination, which may hold any word.
  return PASSING.test(reason) && !DENIAL.test(reason) ? new Error(reason) : new Refusal(reason);
}

function unescaped(text: string): string {
  return text.includes("\\") ? text.replace(/\\[rnc\\]/g, (found) => UNESCAPED[found] as string) : text;
}
