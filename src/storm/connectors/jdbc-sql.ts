/** Comments, quoted text and names, in which a question mark is no parameter; then `??` and `?`. */
const TOKEN =
  /--[^\n]*|\/\*.*?\*\/|(?<![\w$])[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|(?<![\w$])(\$(?:[a-zA-Z_]\w*)?\$).*?\1|\?\??/gs;

/** JDBC's `?` as PostgreSQL's `$1`, `$2` and so on. `??` is how JDBC writes the operator `?`. */
export function numberedParameters(sql: string): string {
  let count = 0;
  return sql.replace(TOKEN, (token, _tag, at: number) => {
    if (token !== "?") return token === "??" ? "?" : token;
    // `LIMIT$1` would be one name.
    const [before, after] = [sql[at - 1], sql[at + 1]].map((next = "") => (/[\w$]/.test(next) ? " " : ""));
    return `${before}$${++count}${after}`;
  });
}
