/** The end of a message about a value that would meet `rule` if it were not in quotes. Otherwise empty. */
export function quotesHint(value: unknown, rule: string): string {
  if (typeof value !== "string") return "";
  const isNumber = /^-?\d+(\.\d+)?$/.test(value) && /be a (whole )?number/.test(rule);
  const isFlag = /^(true|false)$/i.test(value) && rule.includes("true or false");
  return isNumber || isFlag ? " Remove its quotes." : "";
}
