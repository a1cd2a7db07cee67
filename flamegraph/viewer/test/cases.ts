import assert from "node:assert/strict";
import type { Page } from "puppeteer-core";
import { boxOf, clickText, enter, press, shows, texts, until } from "./actions";
import { MARKUP, made, resize, shell, visit, write } from "./support";

const SPECIAL_NAMES: Record<number, string | undefined> = { 3: MARKUP, 4: "schedule [deploy]" };

/**
 * Saved results in JMH's format: 200 cases, the odd ones throughputs. In the head, number 157 is 100 times slower, and
 * the even ones up to 20 are 2 to 3 times slower.
 */
function results(isHead: boolean): string {
  const entries = Array.from({ length: 200 }, (_, number) => {
    const isRate = number % 2 === 1;
    const slowdown = !isHead ? 1 : number === 157 ? 100 : !isRate && number <= 20 ? 2 + number / 20 : 1;
    const score = isRate ? 1000 / slowdown : (1 + number) * slowdown;
    const rawData = Array.from({ length: 30 }, (_, run) => [score * (1 + ((run * 7 + Number(isHead)) % 11) / 5000)]);
    return {
      benchmark: SPECIAL_NAMES[number] ?? `case_${number}`,
      mode: isRate ? "thrpt" : "avgt",
      params: { tasks: String(1000 * number) },
      primaryMetric: { score, scoreUnit: isRate ? "ops/s" : "ms/op", rawData },
    };
  });
  return JSON.stringify(entries);
}

const suite = made("suite/report.html", () => {
  write("before.json", results(false));
  write("after.json", results(true));
  shell(`"$WHYSLOW" compare before.json after.json -o suite`);
});

const names = (page: Page) => texts(page, "tbody button");

visit("a suite leads with its worst case, and each other case has its sentence", suite, {}, async (page) => {
  await shows(page, "h1", /case_157.* is 100 times slower/);
  const others = await texts(page, ".others li");
  assert.match(others[0], /^case_20 /);
  assert.equal(others[8], "and 3 more that changed or failed");
  await resize(page, { width: 1280, height: 400 });
  await clickText(page, ".others a", "case_6");
  await shows(page, "h1", /^case_6 .*2.3 times slower/);
  assert.equal(await page.evaluate(() => scrollY), 0);
});

visit("sorting the cases brings the worst into view, whichever way its score runs", suite, {}, async (page) => {
  await press(page, "2");
  await shows(page, "tbody tr:first-child", "case_157");
  assert.equal((await names(page)).length, 200);
  await clickText(page, "th button", "benchmark");
  await page.$eval(".listing .table", (table) => table.scrollTo(0, 3000));
  await clickText(page, "th button", "change");
  assert.deepEqual((await names(page)).slice(0, 2), ["case_157 [throughput]", "case_20"]);
  assert.ok((await boxOf(page, "tbody tr")).top >= (await boxOf(page, ".listing .table")).top);
});

visit(
  "the cases are filtered by what they show, also after a visit elsewhere",
  suite,
  { at: "view=cases" },
  async (page) => {
    const [label] = (await texts(page, "tbody td.name")).filter((text) => text.includes("deploy"));
    for (const text of ["[deploy]", label.replace("tasks", " tasks"), "schedule 4000", "^sched"]) {
      await enter(page, "#search", text);
      assert.deepEqual(await names(page), ["schedule [deploy]"], text);
    }
    await enter(page, "#search", "onerror");
    await clickText(page, "th button", "head");
    await page.click("tbody button");
    await shows(page, ".card h2", MARKUP);
    await shows(page, "tr[aria-current]", MARKUP);
    await until(async () => (await texts(page, ".card circle")).length === 60);
    await press(page, "7");
    await shows(page, "h1", "How this was measured");
    await press(page, "2");
    await shows(page, "th[aria-sort]", "head");
    assert.deepEqual(await names(page), [`${MARKUP} [throughput]`]);
  },
);
