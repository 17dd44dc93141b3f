import { useEffect, useRef } from "preact/hooks";
import { type AnswerOf, connection } from "../core/api.ts";
import { useView } from "../core/poll.ts";
import { linkTo, type Route, replaceRoute, route } from "../core/route.ts";
import { useStore } from "../core/store.ts";
import { ClusterPage } from "../pages/cluster.tsx";
import { LogviewerPage } from "../pages/logviewer.tsx";
import { TopologyFrame } from "../pages/topology/frame.tsx";
import { Icon } from "../parts/icon.tsx";
import { Loaded } from "../parts/notice.tsx";
import { SignIn } from "./sign-in.tsx";
import { TopBar } from "./top-bar.tsx";

function Page({ site, at }: { site: AnswerOf<"overview">; at: Route }) {
  // A run has one topology, whose id changes when it is started again. An open page follows it.
  const only = site.kind === "run" ? site.topologies[0]?.id : undefined;
  const isAstray = only !== undefined && only !== at.topology;
  useEffect(() => {
    if (isAstray) replaceRoute(linkTo.samePage(only, at));
  }, [isAstray, only, at]);

  if (isAstray) return null;
  if (site.kind === "logviewer") return <LogviewerPage site={site} at={at} />;
  if (at.topology === undefined) return <ClusterPage cluster={site} />;
  return <TopologyFrame key={at.topology} reference={at.topology} at={at} isLocal={site.kind === "run"} />;
}

export function App() {
  const at = useStore(route);
  const state = useStore(connection);
  const overview = useView("overview", {});
  const main = useRef<HTMLElement>(null);
  const focusMain = () => main.current?.focus({ preventScroll: true });

  // A new page starts at its top, and takes the focus if the link that had it is gone.
  useEffect(() => {
    scrollTo(0, 0);
    if (document.activeElement === document.body) focusMain();
  }, [at.topology, at.section, at.item]);

  // A topology's pages report a server's trouble themselves.
  const polled = overview.data && at.topology !== undefined ? { ...overview, error: undefined } : overview;
  return (
    <>
      <button type="button" class="skip" onClick={focusMain}>
        Skip to the content
      </button>
      <TopBar site={overview.data} at={at} />
      {state === "lost" && (
        <div class="banner" role="alert">
          <Icon name="alert" />
          <strong>The server does not answer.</strong> These are the last figures that it gave. Trying again every
          second.
        </div>
      )}
      <main ref={main} tabIndex={-1} data-connection={state}>
        {state === "locked" ? <SignIn /> : <Loaded polled={polled}>{(site) => <Page site={site} at={at} />}</Loaded>}
      </main>
    </>
  );
}
