import { isIP } from "node:net";
import type { Connection, ConnectionOptions } from "@platformatic/kafka";
import { MAX_TIMER_MS } from "../../../engine/clock.ts";
import type { Address } from "../../../thrift/address.ts";
import { formatAddress } from "../../../thrift/address.ts";
import { tlsSettings } from "../../shared/tls.ts";
import type { ConnectionSettings } from "../options.ts";
import type { Client } from "./client.ts";
import { faultOfError, KafkaFault } from "./faults.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const FIND_COORDINATOR = 10;

/** A broker answers one connection's requests in turn, so a fetch that waits for data has a connection to itself. */
export type Lane = "control" | "data";

export type Request<T> = (connection: Connection) => Promise<T>;

interface Opened {
  readonly connection: Connection;
  readonly ready: Promise<void>;
  /** What broke it. The requests that were under way hear only that it closed. */
  failure?: Error;
}

/** Connections to brokers, made on use, and made again after a failure. */
export class Connections {
  readonly #client: Client;
  readonly #clientId: string;
  readonly #options: ConnectionOptions;
  readonly #open = new Map<string, Opened>();
  #isClosed = false;

  constructor(client: Client, { clientId, sasl, tls: tlsOption, requestTimeout }: ConnectionSettings) {
    const tls = tlsSettings(tlsOption);
    this.#client = client;
    this.#clientId = clientId;
    this.#options = {
      connectTimeout: CONNECT_TIMEOUT_MS,
      requestTimeout: Math.min(requestTimeout, MAX_TIMER_MS),
      ...(tls && { tls }),
      ...(sasl && { sasl: { ...sasl, mechanism: sasl.mechanism.toUpperCase() } as never }),
    };
  }

  /** Gives the response even if it holds error codes, since those are by partition. Rejects with a `KafkaFault`. */
  async ask<T>(broker: Address, lane: Lane, request: Request<T>): Promise<T> {
    if (this.#isClosed) throw new KafkaFault("the task has stopped", false);
    const key = `${lane} ${formatAddress(broker)}`;
    const opened = this.#open.get(key) ?? this.#connect(key, broker);
    const { connection, ready } = opened;
    try {
      await ready;
      return await request(connection);
    } catch (error) {
      if (error instanceof this.#client.ResponseError) return (error as { response?: T }).response as T;
      this.#drop(key, connection);
      throw faultOfError(this.#client, opened.failure ?? error, formatAddress(broker));
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const [key, { connection }] of this.#open) this.#drop(key, connection);
  }

  #connect(key: string, broker: Address) {
    const { tls } = this.#options;
    // Node sends no server name unless told to, and hosted brokers route by it.
    const tlsServerName = tls !== undefined && tls.servername === undefined && isIP(broker.host) === 0;
    const connection = new this.#client.Connection(this.#clientId, { ...this.#options, tlsServerName });
    connection.on("error", (error) => {
      opened.failure ??= error;
    });
    connection.once("close", () => this.#drop(key, connection));
    const opened: Opened = { connection, ready: this.#greet(connection, broker) };
    this.#open.set(key, opened);
    return opened;
  }

  async #greet(connection: Connection, broker: Address): Promise<void> {
    await new Promise<void>((resolve, reject) => {
      connection.connect(broker.host, broker.port, (error) => (error ? reject(error) : resolve()));
    });
    const { apiKeys } = await this.#client.apiVersionsV3.api.async(connection, "shamal", "1");
    // The newest request that we send is this one's version 4.
    if (apiKeys.some(({ apiKey, maxVersion }) => apiKey === FIND_COORDINATOR && maxVersion >= 4)) return;
    throw new KafkaFault(`${formatAddress(broker)} is older than Kafka 3.0, which is the oldest that works`, false);
  }

  #drop(key: string, connection: Connection): void {
    if (this.#open.get(key)?.connection !== connection) return;
    this.#open.delete(key);
    connection.close(() => {});
    connection.socket?.destroy();
  }
}
