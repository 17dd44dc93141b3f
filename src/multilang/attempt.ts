/** For reading a file that may vanish at any moment, as while an editor saves it. */
export function attempt<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch {
    return otherwise;
  }
}
