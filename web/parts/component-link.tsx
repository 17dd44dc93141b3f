import { linkTo } from "../core/route.ts";

export function ComponentLink(props: { topology: string; component: string; task?: number | undefined }) {
  const { topology, component, task } = props;
  return (
    <a href={linkTo.component(topology, component, task)}>
      {component}
      {task !== undefined && <span class="muted"> task {task}</span>}
    </a>
  );
}
