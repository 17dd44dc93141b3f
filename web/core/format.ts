export const NONE = "–";

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const precise = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 });
const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

export type Format = (value: number | undefined) => string;

const orNone =
  (format: (value: number) => string): Format =>
  (value) =>
    value !== undefined && Number.isFinite(value) ? format(value) : NONE;

export const count = orNone(whole.format);
export const exact = orNone(precise.format);
export const brief = orNone((value) => compact.format(Math.round(value * 100) / 100).replace("K", "k"));
export const rate = orNone((value) => `${brief(value)}/s`);
export const percent = orNone((share) => `${Math.round(share * 100)}%`);
export const time = orNone(clock.format);
export const preciseTime = orNone((ms) => `${time(ms)}.${String(Math.floor(ms % 1000)).padStart(3, "0")}`);

export const duration = orNone((ms) => {
  if (ms <= 0) return "0";
  if (ms < 0.9995) return `${rounded.format(ms * 1000)} µs`;
  return ms < 999.5 ? `${rounded.format(ms)} ms` : `${rounded.format(ms / 1000)} s`;
});

export const bytes = orNone((size) =>
  size < 2 ** 30 ? `${count(size / 2 ** 20)} MiB` : `${rounded.format(size / 2 ** 30)} GiB`,
);

export const uptime = orNone((secs) => {
  const [days, hours, minutes] = [secs / 86_400, (secs / 3600) % 24, (secs / 60) % 60].map(Math.floor);
  if (days) return `${days}d ${hours}h`;
  if (hours) return `${hours}h ${minutes}m`;
  return `${minutes ? `${minutes}m ` : ""}${Math.floor(secs % 60)}s`;
});

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function address({ host, port }: { host?: string | undefined; port?: number | undefined }): string | undefined {
  return host === undefined || port === undefined ? host : `${host}:${port}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}
