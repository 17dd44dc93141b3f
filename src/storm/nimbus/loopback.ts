/** For an address as a socket reports it. */
export function isLoopback(address: string): boolean {
  return /^((::ffff:)?127\.\d+\.\d+\.\d+|::1)$/.test(address);
}
