import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { MARKUP, clickFrame, folder, painted, shell, shows, visit, write } from "./support";

const program = (pause: string) => `#include <unistd.h>
#include <mutex>
#include <thread>
#include <vector>

std::mutex table_lock;
std::vector<std::vector<char>> table;

[[gnu::noinline]] void add_row() {
  std::lock_guard guard(table_lock);
  table.emplace_back(1 << 20);
  ${pause}
}

int main() {
  const auto work = [] { for (int row = 0; row < 4; ++row) add_row(); };
  std::jthread first(work), second(work);
}
`;

function prepare(): void {
  const commit = (subject: string) => `git -c user.name=test -c user.email=test@localhost commit -qam ${subject}`;
  write("repo/bench.cpp", program("usleep(500);"));
  shell(`cd repo; git init -q; git add .; ${commit("base")}`);
  write("repo/bench.cpp", program(`usleep(20000);  // ${MARKUP}`));
  shell(`cd repo; ${commit('"$MARKUP"')}
    "$WHYSLOW" diagnose --base HEAD~ --head HEAD --build 'g++ -std=c++20 -O2 -pthread bench.cpp -o bench' -- ./bench`);
}

const REPORT = "repo/whyslow-out/report.html";

export async function testDiagnosis(): Promise<void> {
  await visit("a finding leads to its edit and into the graph, and Back", REPORT, { prepare }, async (page) => {
    assert.ok(statSync(join(folder, REPORT)).size < 1e6);
    await shows(page, "h1", /slower.*add_row/);
    await shows(page, ".waterfall", "unexplained");
    await shows(page, ".source header", MARKUP);
    await shows(page, ".added", MARKUP);
    await page.click("text=Show in the flame graph");
    await shows(page, "#function h2", "add_row");
    await shows(page, "#function .status", /add_row.*→.*\+/);
    await page.goBack();
    await page.press("summary", "Enter");
    assert.equal(await page.locator("details[open]").count(), 0);
  });

  await visit("a range of the timeline filters the graph", `${REPORT}#view=timeline`, {}, async (page) => {
    await painted(page, "#graph");
    assert.equal(await page.locator(".tracks canvas").count(), 3);
    const whole = await page.textContent(".status b");
    const tracks = page.locator(".tracks");
    await tracks.dragTo(tracks, { sourcePosition: { x: 300, y: 9 }, targetPosition: { x: 500, y: 9 } });
    await shows(page, ".range", "Whole run");
    assert.notEqual(await page.textContent(".status b"), whole);
    await page.goBack();
    await shows(page, ".status b", whole ?? "");
  });

  await visit("locks have waiters and holders, and memory a peak", `${REPORT}#view=locks`, {}, async (page) => {
    await shows(page, "table", "table_lock");
    await clickFrame(page, "#held", 1, 0.1);
    await shows(page, ".pane:has(#held)", "Reset zoom");
    await page.click("#tab-memory");
    await page.click("#side-head");
    await shows(page, ".pane:has(#peak_space) .status", /all \d.\d\d MB/);
  });

  await visit("the method gives one slowdown for the kinds of one run", `${REPORT}#view=method`, {}, async (page) => {
    await shows(page, "main ul", /head: a run that profiles lock and alloc takes \d+\.\d\d×/);
    assert.equal(await page.locator("li", { hasText: "a run that profiles cpu and wall takes" }).count(), 2);
  });

  for (const colorScheme of ["light", "dark"] as const) {
    const phone = { colorScheme, viewport: { width: 375, height: 700 } };
    await visit(`every view fits a phone, in the ${colorScheme} theme`, REPORT, phone, async (page) => {
      assert.equal(await page.getAttribute("html", "data-theme"), colorScheme);
      assert.equal(await page.locator("nav a").count(), 7);
      for (const tab of await page.locator("nav a").all()) {
        await tab.click();
        await page.locator("main h1").waitFor();
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), page.url());
      }
      await shows(page, "pre", "whyslow diagnose --base");
    });
  }
}
