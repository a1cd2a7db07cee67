import assert from "node:assert/strict";
import { MARKUP, shell, shows, visit, write } from "./support";

/** Saved results in hyperfine's format: 200 cases, of which number 57 is three times slower in the head. */
function results(slowdown: number): string {
  const entries = Array.from({ length: 200 }, (_, number) => {
    const mean = (1 + number) * (number === 57 ? slowdown : 1);
    const times = Array.from({ length: 30 }, (_, run) => mean * (1 + ((run * 7 + slowdown) % 11) / 5000));
    return { command: number === 3 ? MARKUP : `case_${number}`, mean, stddev: mean / 1500, times };
  });
  return JSON.stringify({ results: entries });
}

function prepare(): void {
  write("before.json", results(1));
  write("after.json", results(3));
  shell(`"$WHYSLOW" compare before.json after.json -o suite`);
}

export async function testCases(): Promise<void> {
  await visit(
    "a suite leads with its regression, sorts and filters",
    "suite/report.html",
    { prepare },
    async (page) => {
      await shows(page, "h1", "case_57 is 3.0 times slower");
      await page.keyboard.press("2");
      await shows(page, "tbody tr:first-child", "case_57");
      assert.equal(await page.locator("tbody tr").count(), 200);
      await page.click("th >> text=head");
      await shows(page, "tbody tr:first-child", "case_199");
      await page.fill("#search", "onerror");
      assert.equal(await page.locator("tbody tr").count(), 1);
      await page.click("tbody button");
      await shows(page, ".card h2", MARKUP);
      await shows(page, "tr[aria-current]", MARKUP);
      await page.locator(".card circle").nth(59).waitFor();
    },
  );
}
