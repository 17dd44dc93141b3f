import type { Address } from "../../thrift/address.ts";
import { formatAddress } from "../../thrift/address.ts";
import type { NimbusSummary } from "./cluster-structs.ts";
import { NimbusError } from "./errors.ts";
import { Link } from "./link.ts";
import type { NimbusSettings } from "./settings.ts";

export interface LeaderOptions {
  readonly signal?: AbortSignal;
  readonly onWarning?: (message: string) => void;
}

const ADVICE =
  "Give Nimbus's host and Thrift port (6627 by default) by --nimbus HOST:PORT, or by nimbus.seeds in storm.yaml.";

/** Connects to the leader, by way of the first seed that names one. */
export async function findLeader(settings: NimbusSettings, options: LeaderOptions): Promise<Link> {
  const greet = (address: Address) => greeting(new Link(address, settings, options.signal));
  const failures: NimbusError[] = [];
  for (const address of settings.seeds) {
    const seed = await greet(address);
    if (seed instanceof NimbusError) {
      failures.push(seed);
      continue;
    }
    if (await isLeader(seed)) return seed.link;
    const leader = await greet(seed.leader).catch((error) => {
      seed.link.close();
      throw error;
    });
    if (leader instanceof NimbusError) {
      // The seed may be the leader under another name. If it is not, it refuses every change.
      options.onWarning?.(`staying with ${formatAddress(address)}, which names another leader; ${leader.message}`);
      return seed.link;
    }
    seed.link.close();
    return leader.link;
  }
  const lines = failures.map(({ message }) => message);
  throw new NimbusError([...lines, ADVICE].join("\n"), { cause: failures[0]?.cause });
}

interface Greeted {
  readonly link: Link;
  readonly leader: NimbusSummary;
}

async function greeting(link: Link): Promise<Greeted | NimbusError> {
  try {
    const leader = await link.call("getLeader", {});
    link.isShamal = leader.shamal_is_self !== undefined;
    return { link, leader };
  } catch (error) {
    link.close();
    if (error instanceof NimbusError) return error;
    throw error;
  }
}

/**
 * A cluster's only Nimbus is its leader, whatever it calls itself. Seen through a tunnel or from outside a container,
 * the address that it advertises leads nowhere, or to another cluster.
 */
async function isLeader({ link, leader }: Greeted): Promise<boolean> {
  if (leader.shamal_is_self !== undefined) return leader.shamal_is_self;
  if (formatAddress(link.address) === formatAddress(leader)) return true;
  try {
    return (await link.call("getClusterInfo", {})).nimbuses.length === 1;
  } catch (error) {
    if (error instanceof NimbusError) return false;
    link.close();
    throw error;
  }
}
