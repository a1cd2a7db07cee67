// The wording of each kind of finding, on results that are written out here.
import assert from "node:assert/strict";
import { fitsTheWindow, shows, texts } from "./actions";
import { MARKUP, made, shell, visit, write } from "./support";

const hunk = (file: string, text: string) => ({
  file,
  line: 7,
  commit: "a643613",
  subject: "Tidy",
  hunk: `@@ -7 +7 @@\n${text}\n`,
});

const scores = (...samples: number[]) => ({ status: "ok", median: (samples[0] + samples[1]) / 2, samples });

const reportOf = (name: string, fields: object) =>
  made(`${name}/report.html`, () => {
    const measured = { base: scores(108e6, 109e6), head: scores(238e6, 240e6), base_mean: 108.5e6, head_mean: 239e6 };
    const entry = { name: "./bench", ...measured, improvement: -1.2, interval: [-1.3, -1], verdict: "regressed" };
    const sides = [{ name: "base" }, { name: "head" }];
    write(`${name}.saved/result.json`, JSON.stringify({ schema: 1, sides, cases: [{ ...entry, ...fields }] }));
    shell(`"$WHYSLOW" merge ${name}.saved -o ${name}`);
  });

const confirmed = reportOf("confirmed", {
  findings: [
    {
      function: "",
      certainty: "confirmed",
      cause: hunk("limits.conf", "-cache = 64\n+cache = 1"),
      tied: [hunk("Makefile", `+# ${MARKUP}`)],
      delta: 130.5e6,
      share: 1,
      evidence: ["without this edit the head takes 109 ms (107 to 111)", "it is a group of 2 tied hunks"],
    },
  ],
  unexplained: 1e-14,
  experiments: [
    { variant: "the head without limits.conf:7", outcome: "unusable", detail: MARKUP },
    { variant: "the head without 2 hunks", outcome: "as_base", score: 109e6, unit: "ns/op", runs: 6 },
  ],
});

visit("a confirmed edit leads, with all its hunks and the experiments", confirmed, { phone: true }, async (page) => {
  await shows(page, "main > section:first-of-type h2", /The cause: limits.conf.*confirmed/);
  await shows(page, ".measurement", "the head takes 109 ms");
  await shows(page, ".cause", "2 tied hunks");
  assert.deepEqual(await texts(page, ".added"), ["+cache = 1\n", `+# ${MARKUP}\n`]);
  await shows(page, "tbody tr", `${MARKUP}unusable`);
  await shows(page, "tbody tr", "like the base109 ms6");
  assert.doesNotMatch((await texts(page, ".waterfall"))[0], /unexplained/);
  await fitsTheWindow(page);
});

const unconfirmed = reportOf("unconfirmed", {
  findings: [
    { function: "split", certainty: "suspected", cause: hunk("plan.cpp", "+sort();"), delta: 164e6, share: 1.26 },
    { function: "estimate", certainty: "location", delta: -34e6, share: -0.26 },
  ],
  unexplained: 0,
});

visit("a suspect and a location are not called the cause", unconfirmed, {}, async (page) => {
  await shows(page, ".unconfirmed", "No cause is confirmed");
  await shows(page, "summary", /^split.*not confirmed/);
  await shows(page, "summary", /^estimate.*where the cost shows/);
  await shows(page, "details[open] h3", "A suspect, not confirmed");
  await shows(page, ".guide", "add up to more than 100%");
  assert.doesNotMatch((await texts(page, "h1, h2, h3, summary")).join(), /the cause|cause:|accounts for/i);
});

const modes = [91e6, 127e6].map((median) => ({ median, share: 0.5 }));
const lines = (cost: number) => [{ file: "bench.cpp", line: 3, text: "realign();", cost }];
const twoModes = reportOf("modes", {
  base: { ...scores(91e6, 127e6), modes },
  head: { ...scores(127e6, 91e6), modes },
  mode_findings: [{ function: "realign", delta: 36e6, share: 1, base_lines: lines(1e3), head_lines: lines(36e6) }],
});

visit("two modes are shown as two, and their finding sets slow runs against fast", twoModes, {}, async (page) => {
  await shows(page, "details[open] thead", "fast runsslow runs");
  assert.deepEqual(await texts(page, ".scores strong"), ["91.0 ms or 127 ms", "91.0 ms or 127 ms"]);
});
