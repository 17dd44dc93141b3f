import { connectionOf } from "../deploy/connection.ts";
import { secureContextOf } from "../storm/nimbus/tls.ts";
import { tokenOf } from "../ui/http/access.ts";
import { viewsAt } from "../ui/http/client.ts";
import { urlsOfRuns } from "../ui/local-runs.ts";
import { Monitor } from "../ui/monitor/monitor.ts";
import { SiteError } from "../ui/site.ts";
import { ClusterSite } from "../ui/sites/cluster-site.ts";
import { viewsOf } from "../ui/viewer/viewer.ts";
import type { Views } from "../ui/views.ts";
import { EXIT } from "./exit-status.ts";
import type { NimbusFlags } from "./nimbus-session.ts";
import type { Output } from "./output.ts";
import { reportFailure } from "./report-failure.ts";
import { readStormYaml } from "./storm-yaml.ts";

export interface ViewsFlags extends NimbusFlags {
  /** The address of a UI. */
  readonly ui?: string;
  readonly json?: boolean;
}

const LOCAL_HINT = 'To see into a local run, start it with "shamal run --ui".';

/** Does a command's work on the topology `name`, wherever it runs, and reports what goes wrong. Returns the exit status. */
export async function viewsSession(
  name: string,
  flags: ViewsFlags,
  output: Output,
  work: (views: Views) => Promise<number>,
): Promise<number> {
  let site: ClusterSite | undefined;
  try {
    const base = await readStormYaml(flags.config, output);
    const { config, access = {} } = connectionOf(base, flags.conf);
    const url = flags.ui ?? (flags.nimbus === undefined && flags.config === undefined ? localRunOf(name) : undefined);
    // Says what is wrong with the files.
    if (!url?.startsWith("http:")) secureContextOf(access);
    if (url !== undefined) return await work(viewsAt(url, access.secret && tokenOf(access.secret), access.tls));
    site = new ClusterSite({ nimbus: flags.nimbus, config, access });
    return await work(viewsOf(site, new Monitor(site)));
  } catch (error) {
    const isAbsent = error instanceof SiteError && /^(cannot reach Nimbus|no topology)/.test(error.message);
    if (!isAbsent || !site || flags.nimbus !== undefined) return reportFailure(error, output);
    output.error(`${error.message}\n${LOCAL_HINT}`);
    return EXIT.unclean;
  } finally {
    site?.close();
  }
}

function localRunOf(name: string): string | undefined {
  const urls = urlsOfRuns(name);
  if (urls.length <= 1) return urls[0];
  throw new SiteError("refused", `several runs here are named "${name}". Choose one: --ui ${urls.join(", or --ui ")}`);
}
