// The URLs of libpq and of PostgreSQL's JDBC driver.

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] as const;
const PARAMETERS = ["user", "password", "currentSchema", "ssl", "sslmode", "sslrootcert", "sslcert", "sslkey"] as const;
/** They tune another client, and change nothing that is read or written. */
const TUNING = /^(application_?name|reWriteBatchedInserts|stringtype|tcp.*|prepare.*|.*timeout|.*FetchSize)$/i;

const FORM =
  'a URL such as postgresql://localhost:5432/shop. A password in it must be percent-encoded, or else given as "password"';

export interface Address extends Partial<Record<(typeof PARAMETERS)[number], string>> {
  readonly host: string;
  readonly port: number;
  readonly database: string;
  readonly sslmode: (typeof SSL_MODES)[number];
}

/** For a URL that will not do, it gives what that must be. */
export function readUrl(text: string): Address | string {
  let address: Omit<Address, "sslmode">;
  let query: Record<string, string>;
  try {
    // JDBC's shortest form names only the database.
    const url = new URL(text.replace(/^jdbc:postgresql:(?!\/)/, "postgresql://localhost/").replace(/^jdbc:/, ""));
    const { protocol, hostname, port, pathname, hash, username, password } = url;
    if (!/^postgres(ql)?:$/.test(protocol) || !/^[^,%]+$/.test(hostname) || hash !== "") return FORM;
    if (pathname.includes("@")) return FORM;
    query = Object.fromEntries(url.searchParams);
    address = {
      host: hostname.replace(/^\[|\]$/g, ""),
      port: Number(port || 5432),
      database: decodeURIComponent(pathname.slice(1)),
      user: decodeURIComponent(username),
      password: decodeURIComponent(password),
    };
  } catch {
    return FORM;
  }
  const counted = Object.entries(query).filter(([name]) => !TUNING.test(name));
  if (counted.some(([name]) => !PARAMETERS.some((known) => known === name)))
    return `a URL whose parameters are among ${PARAMETERS.join(", ")}`;
  const written = query.sslmode ?? (query.ssl === undefined || query.ssl === "false" ? "prefer" : "verify-full");
  const sslmode = SSL_MODES.find((mode) => mode === written);
  if (!sslmode) return `a URL whose sslmode is one of ${SSL_MODES.join(", ")}`;
  return { ...address, ...Object.fromEntries(counted), sslmode };
}
