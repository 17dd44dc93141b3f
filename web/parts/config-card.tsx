import { useState } from "preact/hooks";
import type { ConfigView } from "../../src/ui/views.ts";
import { Card } from "./card.tsx";
import { holds, SearchBox } from "./search-box.tsx";
import { Table } from "./table.tsx";

export function ConfigCard({ config }: { config: ConfigView }) {
  const [wanted, setWanted] = useState("");
  const entries = Object.entries(config).sort(([a], [b]) => a.localeCompare(b));
  const filter = <SearchBox label="Filter the config" value={wanted} onChange={setWanted} />;
  return (
    <Card title="Config" note="Secrets are masked" tools={entries.length > 0 && filter}>
      <Table
        columns={[
          { title: "Key", cell: ([key]) => <code>{key}</code> },
          { title: "Value", kind: "data", cell: ([, value]) => value },
        ]}
        rows={entries.filter((entry) => holds(entry.join(" "), wanted))}
        keyOf={([key]) => key}
        empty={entries.length > 0 ? "No key or value matches." : "Nothing is set."}
      />
    </Card>
  );
}
