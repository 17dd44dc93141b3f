import { checkedUrl, withoutCredentials } from "./checked-url.ts";

/** The URLs of one protocol. With an `s` after it, the scheme asks for TLS. */
export interface UrlForm {
  readonly scheme: string;
  readonly port: number;
  readonly securePort: number;
  /** What may follow the first slash. */
  readonly path: RegExp;
  readonly example: string;
}

export type ServerUrl = NonNullable<ReturnType<typeof parse>>;

/** Its error never shows a password. */
export function urlOption(form: UrlForm) {
  return checkedUrl((text) => {
    if (parse(text, form)) return undefined;
    const hint = ', with no query. A password in it must be percent-encoded, or else given as "password"';
    return `a URL such as ${form.example}, or ${form.scheme}s:// for TLS${withoutCredentials(text) === text ? "" : hint}`;
  });
}

/** For text that has passed `urlOption`. */
export function readUrl(text: string, form: UrlForm): ServerUrl {
  return parse(text, form) as ServerUrl;
}

function parse(text: string, form: UrlForm) {
  try {
    const { protocol, hostname, port, pathname, search, hash, username, password } = new URL(text);
    const isSecure = protocol === `${form.scheme}s:`;
    if (!isSecure && protocol !== `${form.scheme}:`) return undefined;
    if (hostname === "" || search + hash !== "" || !form.path.test(pathname.slice(1))) return undefined;
    return {
      host: hostname.replace(/^\[|\]$/g, ""),
      port: Number(port || (isSecure ? form.securePort : form.port)),
      path: decodeURIComponent(pathname.slice(1)),
      isSecure,
      username: decodeURIComponent(username),
      password: decodeURIComponent(password),
    };
  } catch {
    return undefined;
  }
}
