import { type NimbusFlags, nimbusSession } from "./nimbus-session.ts";
import type { Output } from "./output.ts";
import { printResult } from "./print-result.ts";

// Scripts parse Storm's table, so this one matches it to the space.
const HEADINGS = ["Topology_name", "Status", "Num_tasks", "Num_workers", "Uptime_secs", "Topology_Id", "Owner"];
const WIDTHS = [20, 10, 10, 12, 12, 20, 20];
const RULE = "-".repeat(88);

/** `shamal list`. Returns the exit status. */
export function listCommand(flags: NimbusFlags, output: Output): Promise<number> {
  return nimbusSession(flags, output, async (nimbus) => {
    const topologies = await nimbus.list();
    for (const { name, sched_status } of nimbus.isShamal ? topologies : []) {
      if (sched_status) output.problem("warn", { message: `${name} has ${sched_status}.` });
    }
    const rows = topologies.map(({ name, status, num_tasks, num_workers, uptime_secs, id, owner }) =>
      row([name, status, num_tasks, num_workers, uptime_secs, id, owner ?? "null"]),
    );
    return rows.length === 0 ? printResult("No topologies running.") : printResult(row(HEADINGS), RULE, ...rows);
  });
}

function row(cells: readonly (string | number)[]): string {
  return WIDTHS.map((width, column) => String(cells[column]).padEnd(width)).join(" ");
}
