import assert from "node:assert/strict";
import { boxOf, fitsTheWindow, pasted, shows, texts } from "./actions";
import { COMMIT, made, shell, visit } from "./support";

const trends = made("trends/page.html", () =>
  shell(`git init -q trends; cd trends
    for day in 10 11 12 13 14 15 16 17 18 19 20 21; do
      GIT_COMMITTER_DATE=2026-03-\${day}T12:00:00Z ${COMMIT} --allow-empty -m "$MARKUP"
      echo "BenchmarkSum 100 $((day < 16 ? 1000 + day % 3 : 1300 + day % 3)) ns/op" > scores
      "$WHYSLOW" history add scores --commit HEAD
    done
    "$WHYSLOW" history show -o page.html`),
);

visit("the history has dates, a command to copy, and charts for a phone", trends, { phone: true }, async (page) => {
  assert.deepEqual(await texts(page, "time"), ["2026-03-10", "2026-03-15", "2026-03-21"]);
  await shows(page, "li", /regressed.*2026-03-16/);
  assert.ok((await boxOf(page, "time")).height >= 12);
  const chart = await boxOf(page, "figure > svg");
  assert.ok(chart.width > 250 && chart.height > 100);
  await fitsTheWindow(page);
  await page.click("button");
  await shows(page, "button", "Copied");
  assert.match(await pasted(page), /^whyslow bisect --base/);
});
