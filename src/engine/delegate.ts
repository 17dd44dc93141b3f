/** An object that does what `inner` does, except for `overrides`. Methods keep `inner` as their `this`. */
export function delegate<T extends object>(inner: T, overrides: Partial<T>): T {
  const methods = new Map<PropertyKey, unknown>(Object.entries(overrides));
  return new Proxy(inner, {
    get(_inner, key) {
      if (methods.has(key)) return methods.get(key);
      const member = inner[key as keyof T];
      if (typeof member !== "function") return member;
      methods.set(key, member.bind(inner));
      return methods.get(key);
    },
  });
}
