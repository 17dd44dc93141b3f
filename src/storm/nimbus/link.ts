import { type Address, Client } from "../../thrift/client.ts";
import type { ArgsOf, ResultOf } from "../../thrift/service.ts";
import { explain } from "./errors.ts";
import { NIMBUS } from "./service.ts";
import { formatAddress, type NimbusSettings } from "./settings.ts";

const MAX_REPLY_BYTES = 16 * 1024 * 1024;
/** A wrong address should be told soon, although Storm allows a call ten minutes. */
const FIRST_ANSWER_MS = 10_000;

type Calls = typeof NIMBUS;

/** A connection to one Nimbus. A call that fails rejects with a `NimbusError`. */
export class Link {
  readonly address: Address;
  readonly #client: Client<Calls>;
  readonly #timeoutMs: number;
  #answered = false;

  constructor(address: Address, { timeoutMs, maxCallBytes }: NimbusSettings, signal?: AbortSignal) {
    this.address = { host: address.host, port: address.port };
    this.#client = new Client(NIMBUS, { ...this.address, maxCallBytes, maxReplyBytes: MAX_REPLY_BYTES, signal });
    this.#timeoutMs = timeoutMs;
  }

  async call<Name extends keyof Calls>(method: Name, args: ArgsOf<Calls[Name]>): Promise<ResultOf<Calls[Name]>> {
    const answered = this.#answered;
    try {
      const timeoutMs = answered ? this.#timeoutMs : Math.min(this.#timeoutMs, FIRST_ANSWER_MS);
      const result = await this.#client.call(method, args, timeoutMs);
      this.#answered = true;
      return result;
    } catch (error) {
      const topology = (args as { name?: string }).name;
      throw explain(error, { address: formatAddress(this.address), method, topology, answered });
    }
  }

  close(): void {
    this.#client.close();
  }
}
