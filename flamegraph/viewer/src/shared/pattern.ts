/**
 * Matches names that contain the text, or that it describes as a regular expression: "operator[]" and "^parse_" both
 * do what was meant. Letter case counts only when the text has a capital.
 */
export function matcherFor(text: string): (name: string) => boolean {
  const flags = text === text.toLowerCase() ? "i" : "";
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  let pattern = new RegExp(literal, flags);
  try {
    if (literal !== text) pattern = new RegExp(`${literal}|${new RegExp(text).source}`, flags);
  } catch {
    // Not a regular expression, or not yet: the plain text is all there is to match.
  }
  return (name) => pattern.test(name);
}
