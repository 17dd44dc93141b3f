import type { RequestListener } from "node:http";
import type { SecureContext } from "node:tls";
import { StartError } from "../../../engine/errors.ts";
import { type Door, openHttp } from "../../../http/door.ts";
import { listen } from "../../../http/listen.ts";
import { formatAddress } from "../../../thrift/address.ts";
import type { TaskContext } from "../../../topology/component.ts";
import { checkedSecureContext } from "../../../transport/secure-context.ts";
import { reasonOf } from "../../shared/retry.ts";
import { tlsSettings } from "../../shared/tls.ts";
import type { SpoutOptions } from "./options.ts";

/** Tasks may share a machine, so each has a port of its own. */
export async function openPort(options: SpoutOptions, task: TaskContext, receive: RequestListener): Promise<Door> {
  const { host, tls } = options;
  const identity = tls && identityOf(tls);
  const port = options.port === 0 ? 0 : options.port + task.taskIndex;
  const wanted = { who: "it", key: 'the option "port"', bind: host, port };
  const door = await listen(wanted, (at) => openHttp(at, receive, identity));
  task.log.info(`listening on ${tls ? "https" : "http"}://${formatAddress({ host, port: door.port })}`);
  return door;
}

function identityOf(tls: NonNullable<SpoutOptions["tls"]>): SecureContext {
  const settings = tlsSettings({ ...tls, verify: true });
  try {
    return checkedSecureContext(settings);
  } catch (cause) {
    const rule = "a certificate and its key, with the passphrase if that has one";
    throw new StartError(`the options "tls.cert" and "tls.key" must be ${rule}: ${reasonOf(cause)}`);
  }
}
