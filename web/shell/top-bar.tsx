import type { AnswerOf } from "../core/api.ts";
import { linkTo, type Route } from "../core/route.ts";
import { ThemeToggle } from "./theme.tsx";

type Crumb = readonly [label: string, href: string];

function crumbsOf(site: AnswerOf<"overview">, { topology, section, item }: Route): Crumb[] {
  const home = { cluster: "Cluster", run: "Local run", logviewer: "Logs" }[site.kind];
  const crumbs: Crumb[] = [[home, linkTo.overview]];
  if (topology === undefined) return crumbs;
  crumbs.push([site.topologies.find(({ id }) => id === topology)?.name ?? topology, linkTo.topology(topology)]);
  if (item === undefined) return crumbs;
  if (section === "component") return [...crumbs, [item, linkTo.component(topology, item)]];
  return [...crumbs, [`Trace ${item.slice(0, 8)}`, linkTo.trace(topology, item)]];
}

export function TopBar({ site, at }: { site: AnswerOf<"overview"> | undefined; at: Route }) {
  return (
    <header class="top-bar">
      <a class="brand" href={linkTo.overview}>
        <img src="assets/icon.svg" alt="" width="24" height="24" />
        Shamal
      </a>
      <nav aria-label="Breadcrumb">
        {site &&
          crumbsOf(site, at).map(([label, href]) => (
            <a key={href} class="crumb" href={href}>
              {label}
            </a>
          ))}
      </nav>
      <ThemeToggle />
    </header>
  );
}
