type Matcher = (name: string) => boolean;

// As a regular expression, "[sleep]" would match nearly every name.
const BRACKETED = /^\[[^\]]*\]$/;

function patternMatcher(source: string, flags: string): Matcher {
  try {
    const pattern = new RegExp(source, flags);
    return (name) => pattern.test(name);
  } catch {
    return () => false; // Not a regular expression, or not yet.
  }
}

/**
 * Reads the text in the first way that matches any of the names: as it stands, as words in any order, or as a regular
 * expression. So "operator[]", "parse 4000" and "^parse_" all do what was meant. Letter case counts only when the text
 * has a capital.
 */
export function matcherFor(text: string, names: readonly string[]): Matcher {
  const flags = text === text.toLowerCase() ? "i" : "";
  const literal = (piece: string) => patternMatcher(piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);
  const whole = literal(text);
  if (BRACKETED.test(text) || names.some(whole)) return whole;
  const words = text.trim().split(/\s+/).map(literal);
  const everyWord: Matcher = (name) => words.every((word) => word(name));
  return names.some(everyWord) ? everyWord : patternMatcher(text, flags);
}
