import type { Address } from "../../thrift/address.ts";
import { formatAddress } from "../../thrift/address.ts";
import { Client } from "../../thrift/client.ts";
import type { ArgsOf, ResultOf } from "../../thrift/service.ts";
import { proofOf } from "../../transport/access.ts";
import { explain, NimbusError } from "./errors.ts";
import { NIMBUS, PROOF_ROLE } from "./service.ts";
import type { NimbusSettings } from "./settings.ts";
import { secureContextOf } from "./tls.ts";

const MAX_REPLY_BYTES = 16 * 1024 * 1024;
/** A wrong address should be told soon, although Storm allows a call ten minutes. */
const FIRST_ANSWER_MS = 10_000;

type Calls = typeof NIMBUS;

/** A connection to one Nimbus. A call that fails rejects with a `NimbusError`. */
export class Link {
  readonly address: Address;
  /** Known once `getLeader` has been answered. */
  isShamal = false;
  readonly #client: Client<Calls>;
  readonly #timeoutMs: number;
  /** Until it has been used. */
  #secret: string | undefined;
  #answered = false;

  constructor(
    address: Address,
    { timeoutMs, maxCallBytes, access }: Omit<NimbusSettings, "seeds">,
    signal?: AbortSignal,
  ) {
    this.address = { host: address.host, port: address.port };
    this.#client = new Client(NIMBUS, {
      ...this.address,
      maxCallBytes,
      maxReplyBytes: MAX_REPLY_BYTES,
      tls: secureContextOf(access),
      signal,
    });
    this.#timeoutMs = timeoutMs;
    this.#secret = access.secret;
  }

  /** Proves the secret when it is first refused, so that Apache Storm is never sent a call that it lacks. */
  async call<Name extends keyof Calls>(method: Name, args: ArgsOf<Calls[Name]>): Promise<ResultOf<Calls[Name]>> {
    try {
      return await this.#call(method, args);
    } catch (error) {
      const secret = this.#secret;
      if (secret === undefined || !(error instanceof NimbusError) || error.exception !== "AuthorizationException")
        throw error;
      this.#secret = undefined;
      const challenge = await this.#call("shamalChallenge", {}).catch(() => Promise.reject(error));
      await this.#call("shamalProve", { proof: proofOf(secret, PROOF_ROLE, challenge) });
      return this.#call(method, args);
    }
  }

  close(): void {
    this.#client.close();
  }

  async #call<Name extends keyof Calls>(method: Name, args: ArgsOf<Calls[Name]>): Promise<ResultOf<Calls[Name]>> {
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
}
