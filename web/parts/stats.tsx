export interface Stat {
  readonly label: string;
  readonly value: string;
  readonly note?: string;
  readonly isBad?: boolean;
}

export function Stats({ stats }: { stats: readonly Stat[] }) {
  return (
    <dl class="card stats">
      {stats.map(({ label, value, note, isBad }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd class={isBad ? "value bad" : "value"}>{value}</dd>
          <dd class="muted">{note}</dd>
        </div>
      ))}
    </dl>
  );
}
