const PATHS = {
  alert: "M8 2.2 14.4 13.3H1.6zM8 6.5v3M8 11.4v.1",
  bolt: "M9 1.5 3.5 9H8l-1 5.5L12.5 7H8z",
  bottleneck: "M1.5 3C6 3 5.5 6.5 9 6.5h5.5M1.5 13C6 13 5.5 9.5 9 9.5h5.5",
  check: "m3 8.5 3.2 3.2L13 4.8",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  logs: "M2.5 4h11M2.5 8h11M2.5 12h7",
  minus: "M3 8h10",
  moon: "M13.5 9.5a5.8 5.8 0 0 1-7-7 5.8 5.8 0 1 0 7 7z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M4.5 3v10l8-5z",
  plus: "M3 8h10M8 3v10",
  rebalance: "M2.5 5h11M11 2.5 13.5 5 11 7.5M13.5 11h-11M5 8.5 2.5 11 5 13.5",
  spout: "M8 1.8C6 4.5 3.7 7 3.7 9.8a4.3 4.3 0 0 0 8.6 0C12.3 7 10 4.5 8 1.8z",
  stop: "m4 4 8 8M12 4l-8 8",
  sun: "M8 5.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6M8 1v1.5M8 13.5V15M1 8h1.5M13.5 8H15M3 3l1 1M12 12l1 1M3 13l1-1M12 4l1-1",
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({ icon, label, onClick }: { icon: IconName; label: string; onClick: () => void }) {
  return (
    <button type="button" class="square" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
