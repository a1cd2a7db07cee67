// Loaded into each thread of Node through NODE_OPTIONS. Runs V8's profilers, and writes their samples for node.cpp:
//   frame <tab> ID <tab> CALLER <tab> LINE <tab> FIRST_LINE <tab> FUNCTION <tab> FILE
//   time <tab> FRAME <tab> MICROSECONDS
//   heap <tab> FRAME <tab> BYTES
//   no-heap
"use strict";

function startProfilers(sampleMicroseconds, sampleBytes, measuresTime, folder) {
  const fs = require("node:fs");
  fs.mkdirSync(`${folder}/${process.pid}`, { recursive: true });
  const { fileURLToPath } = require("node:url");
  const session = new (require("node:inspector").Session)();
  const tid = fs.readlinkSync("/proc/thread-self").split("/").pop();
  const lines = [];
  const frames = new Map();
  const urls = new Map();

  // A session in the same thread answers at once.
  function post(method, parameters) {
    let answer;
    session.post(method, parameters, (_error, result) => (answer = result));
    return answer;
  }

  function frameOf(caller, { functionName, url, scriptId, lineNumber }, line) {
    // The heap profiler forgets the name of a script that was collected.
    if (url) urls.set(scriptId, url);
    url = urls.get(scriptId) ?? "";
    const file = url.startsWith("file://") ? fileURLToPath(url) : url;
    const names = [functionName, file].map((text) => text.replace(/[\t\n]/g, " "));
    const fields = [caller, line, lineNumber + 1, ...names].join("\t");
    if (!frames.has(fields)) {
      frames.set(fields, frames.size + 1);
      lines.push(`frame\t${frames.size}\t${fields}`);
    }
    return frames.get(fields);
  }

  // V8 counts the samples on each line of a function, and does not say which sample was where.
  function addTimes({ nodes, samples, timeDeltas, startTime }) {
    const byId = new Map(nodes.map((node) => [node.id, node]));
    for (const node of nodes) {
      node.frame = node.caller === undefined ? 0 : frameOf(node.caller, node.callFrame, 0);
      const ownLine = (line) => (line > node.callFrame.lineNumber ? line : 0); // Or that of inlined code.
      node.lines = (node.positionTicks ?? []).flatMap(({ line, ticks }) => Array(ticks).fill(ownLine(line)));
      for (const child of node.children ?? []) byId.get(child).caller = node.frame;
    }
    let time = startTime;
    samples.forEach((id, at) => {
      const node = byId.get(id);
      const line = node.lines[Math.floor(((at * 0.6180339887) % 1) * node.lines.length)];
      time += timeDeltas[at];
      lines.push(`time\t${line ? frameOf(node.caller, node.callFrame, line) : node.frame}\t${time}`);
    });
  }

  function addHeap(parent, caller) {
    for (const node of parent.children) {
      const frame = frameOf(caller, node.callFrame, 0);
      if (node.selfSize > 0) lines.push(`heap\t${frame}\t${node.selfSize}`);
      addHeap(node, frame);
    }
  }

  // The heap profiler charges an inlined function to its caller, and so did the CPU profiler before V8 14.6 where it
  // is the innermost. Where time counts, functions too small for a loop are still inlined.
  const [major, minor] = process.versions.v8.split(".").map(Number);
  if (!measuresTime || major * 100 + minor < 1406) {
    const { setFlagsFromString } = require("node:v8");
    const bytes = measuresTime ? 30 : 0;
    setFlagsFromString(`--max-inlined-bytecode-size=${bytes}`);
    if (major >= 12) setFlagsFromString(`--max-maglev-inlined-bytecode-size=${bytes}`);
  }
  session.connect();
  post("Profiler.enable");
  post("Profiler.setSamplingInterval", { interval: sampleMicroseconds });

  // Before Node 20, V8 forgets the samples of objects that it has collected.
  const samplesHeap = major >= 11;

  function start() {
    post("Profiler.start");
    if (!samplesHeap) return;
    post("HeapProfiler.startSampling", {
      samplingInterval: sampleBytes,
      includeObjectsCollectedByMajorGC: true,
      includeObjectsCollectedByMinorGC: true,
    });
  }

  const { writeFileSync, renameSync } = fs; // Tests may mock these later.
  function stop() {
    try {
      const heap = samplesHeap && post("HeapProfiler.stopSampling");
      addTimes(post("Profiler.stop").profile);
      if (samplesHeap) addHeap(heap.profile.head, 0);
      else lines.push("no-heap");
      writeFileSync(`${folder}/${process.pid}/${tid}.part`, `${lines.splice(0).join("\n")}\n`);
      renameSync(`${folder}/${process.pid}/${tid}.part`, `${folder}/${process.pid}/${tid}`);
      frames.clear();
    } catch {
      // whyslow reports that the script was not seen.
    }
  }

  start();
  process.once("exit", stop);
  // A server outlives the run, so whyslow asks for its samples by making a file.
  const watcher = fs.watch(`${folder}/${process.pid}`, { persistent: false }, (_event, file) => {
    if (!file?.startsWith("ask")) return;
    stop();
    start();
  });
  watcher.on("error", () => watcher.close());
}

try {
  const [, microseconds, bytes, timed, folder] = /^(\d+) (\d+) (\w+) (.*)$/s.exec(process.env.WHYSLOW_NODE);
  startProfilers(Number(microseconds), Number(bytes), timed === "true", folder);
} catch {
  // As above. The program must run as it would have.
}
