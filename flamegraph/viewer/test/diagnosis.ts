import assert from "node:assert/strict";
import { statSync } from "node:fs";
import {
  boxOf,
  clickFrame,
  clickText,
  enter,
  fitsTheWindow,
  goBack,
  painted,
  pasted,
  press,
  shows,
  texts,
} from "./actions";
import { COMMIT, MARKUP, made, shell, visit, write } from "./support";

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

const report = made("repo/whyslow-out/report.html", () => {
  write("repo/bench.cpp", program("usleep(500);"));
  shell(`cd repo; git init -q; git add .; ${COMMIT} -am base`);
  write("repo/bench.cpp", program(`usleep(20000);  // ${MARKUP}`));
  shell(`cd repo; ${COMMIT} -am "$MARKUP"
    "$WHYSLOW" diagnose --base HEAD~ --head HEAD --build 'g++ -std=c++20 -O2 -pthread bench.cpp -o bench' -- ./bench`);
});

visit("a finding leads to its edit and into the graph, and Back", report, {}, async (page) => {
  assert.ok(statSync(report()).size < 1e6);
  await shows(page, "h1", /slower.*add_row/);
  await shows(page, ".source header", MARKUP);
  await shows(page, ".added", MARKUP);
  await clickText(page, "a", "Show in the flame graph");
  await shows(page, "#function h2", "add_row");
  await shows(page, "#function .status", /add_row.*→.*\+/);
  await goBack(page);
  await page.focus("summary");
  await press(page, "Enter");
  assert.deepEqual(await texts(page, "details[open]"), []);
});

visit("the confirmed edit's patch, copied or saved, undoes it", report, {}, async (page) => {
  await shows(page, ".cause h2", /The cause: bench.cpp:\d+ in add_row/);
  await shows(page, ".measurement", "without this edit");
  await shows(page, "tbody tr", "like the base");
  await clickText(page, "button", "Copy the patch");
  await shows(page, "button", "Copied");
  const patch = await pasted(page);
  const saved = await page.$eval("a[download='undo.patch']", (link) => link.href);
  assert.equal(await (await fetch(saved)).text(), patch);
  write("copied.patch", patch);
  shell("git clone -q repo undone; cd undone; git apply ../copied.patch; git diff --quiet HEAD~; rm -rf ../undone");
});

visit("a span of the timeline can be typed", report, { at: "view=timeline&from=10&to=50" }, async (page) => {
  await painted(page, "#graph");
  await enter(page, "#from", "100");
  await press(page, "Tab", "1", "2", "0", "Enter");
  assert.match(page.url(), /view=timeline&from=100&to=120$/);
  await shows(page, ".status b", /^[2-6]\d\.\d ms/);
});

visit("locks have waiters and holders, and memory a peak", report, { at: "view=locks" }, async (page) => {
  await shows(page, "table", "table_lock");
  assert.deepEqual(await texts(page, "#menu-only-lock"), [], "there is one lock");
  await clickFrame(page, "#held", 1, 0.1);
  await shows(page, ".pane:has(#held)", "Reset zoom");
  await enter(page, "#search", "add_row");
  await shows(page, ".matches div", "Who held the lock. Matched");
  await press(page, "Enter");
  await shows(page, ".pane:has(#wait) .status", "add_row");
  await page.click("#side-base");
  assert.ok((await texts(page, "tbody tr")).length <= 1, "the head's row is gone");
  await page.click("#tab-memory");
  await clickText(page, "button", "Head");
  await shows(page, ".pane:has(#peak_space) .status", /all \d.\d\d MB/);
  await enter(page, "#search", "absent");
  await shows(page, ".matches", "No match");
});

visit("the method gives one slowdown for the kinds of one run", report, { at: "view=method" }, async (page) => {
  await shows(page, "main ul", /head: a run that profiles lock and alloc takes \d+\.\d\d×/);
  assert.equal((await texts(page, "li")).filter((text) => text.includes("profiles cpu and wall takes")).length, 2);
});

visit("every view fits a phone", report, { phone: true, at: "theme=dark" }, async (page) => {
  for (const key of ["2", "3", "4", "5", "6", "1", "7"] as const) {
    await press(page, key);
    await page.waitForSelector(`nav a:nth-child(${key})[aria-current]`);
    await page.waitForSelector("[data-theme=dark] main h1");
    await fitsTheWindow(page);
  }
  await shows(page, "pre", "whyslow diagnose --base");
});

const modes = made("modes/whyslow-out/report.html", () => {
  write(
    "modes/bench.c",
    `#include <stdio.h>
    #include <unistd.h>
    __attribute__((noinline)) void realign(void) { usleep(60000); asm(""); }
    int main(void) {
      if (remove("slow") == 0) realign(); else fclose(fopen("slow", "w"));
      usleep(20000);
    }`,
  );
  shell(`cd modes; gcc -O2 -g bench.c -o bench; "$WHYSLOW" diagnose --runs 16 -- ./bench`);
});

visit("a finding on two modes leads to the slow runs against the fast", modes, {}, async (page) => {
  await shows(page, ".scores", / ms or .* ms/);
  await shows(page, "details[open] summary", "realign");
  await clickText(page, "a", "Show in the flame graph");
  await shows(page, ".legend", "more in slow runs");
  await shows(page, "#function .status", /realign 0 ns → ([5-9]\d\.\d|\d{3}) ms/);
});

const crowd = made("crowd/report.html", () => {
  write(
    "crowd.c",
    `#define _GNU_SOURCE
    #include <pthread.h>
    #include <unistd.h>
    static void* nap(void* name) { pthread_setname_np(pthread_self(), name); usleep(200000); return 0; }
    int main(void) {
      pthread_t threads[60];
      for (int at = 0; at < 60; ++at) pthread_create(threads + at, 0, nap, at == 7 ? "lone" : "worker");
      for (int at = 0; at < 60; ++at) pthread_join(threads[at], 0);
    }`,
  );
  shell(`gcc -pthread crowd.c -o napping; "$WHYSLOW" profile -o crowd -- ./napping`);
});

visit("many lanes of the timeline keep their place and their axis", crowd, { at: "view=timeline" }, async (page) => {
  await painted(page, "#graph");
  const [whole] = await texts(page, ".status b");
  await page.$eval("#lanes", (lanes) => lanes.scrollTo(0, 500));
  const { x, y } = await boxOf(page, "#lanes");
  await page.mouse.move(x + 400, y + 100);
  await page.mouse.down();
  await page.mouse.move(x + 600, y + 100);
  await page.mouse.up();
  await shows(page, ".range button:not([hidden])", "Whole run");
  assert.notEqual((await texts(page, ".status b"))[0], whole);
  await goBack(page);
  await shows(page, ".status b", whole);
  await page.click("#fold-libraries");
  assert.equal(await page.$eval("#lanes", (lanes) => lanes.scrollTop), 500);
  assert.equal((await boxOf(page, ".axis")).top, (await boxOf(page, "#lanes")).top);
  await page.select("#menu-only-thread", "lone");
  assert.equal((await texts(page, ".tracks .lane")).length, 1);
});
