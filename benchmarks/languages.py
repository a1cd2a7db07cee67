"""How much profiling slows Python, Node and Go, beside py-spy, node --cpu-prof and Go's own profiler."""

import re
import shlex
import shutil
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from common import WHYSLOW, Timing, argument_parser, interleaved, print_table, timed

TARGET = 1.10

# Each makes small calls and small objects, at a depth like a test framework's, and prints that work's time and CPU time.
PYTHON = """import sys, time
def checksum(word):
    total = 7
    for letter in word: total = (total * 31 + ord(letter)) % 1000003
    return total
def work(depth):
    if depth: return work(depth - 1)
    return sum(checksum(f"word{i}") for i in range(int(sys.argv[1]) * 100000))
start, cpu = time.perf_counter(), time.process_time()
work(30)
print("workload", time.perf_counter() - start, time.process_time() - cpu)
"""
NODE = """function checksum(word) {
  let total = 7;
  for (let at = 0; at < word.length; at++) total = (total * 31 + word.charCodeAt(at)) % 1000003;
  return total;
}
function work(depth) {
  if (depth) return work(depth - 1);
  let total = 0;
  for (let i = 0; i < process.argv[2] * 500000; i++) total += checksum(`word${i}`);
  return total;
}
const start = performance.now(), before = process.cpuUsage();
work(30);
const { user, system } = process.cpuUsage(before);
console.log("workload", (performance.now() - start) / 1000, (user + system) / 1e6);
"""
GO = """package work
import ("fmt"; "strconv"; "syscall"; "testing"; "time")
var sink int
func checksum(word string) (total int) {
    for at := range word { total = (total*31 + int(word[at])) % 1000003 }
    return
}
func cpu() float64 {
    var used syscall.Rusage
    syscall.Getrusage(0, &used)
    return float64(used.Utime.Nano()+used.Stime.Nano()) / 1e9
}
func BenchmarkWork(b *testing.B) {
    start, before := time.Now(), cpu()
    for i := 0; i < b.N; i++ { sink += checksum("word" + strconv.Itoa(i)) }
    fmt.Println("workload", time.Since(start).Seconds(), cpu()-before)
}
"""


def contenders_by_language(folder: Path, size: int) -> dict[str, dict[str, str]]:
    (folder / "work.py").write_text(PYTHON)
    (folder / "work.js").write_text(NODE)
    (folder / "work_test.go").write_text(GO)
    python = f"{shlex.quote(sys.executable)} work.py {size}"
    languages = {"Python": {"alone": python}}
    if shutil.which("py-spy"):
        for rate in (250, 1000):
            # It fails at times to find its child once that has ended.
            languages["Python"][f"py-spy, {rate} Hz"] = f"py-spy record -r {rate} -o spy.svg -- {python} || true"
    if shutil.which("node"):
        languages["Node"] = {"alone": f"node work.js {size}", "node --cpu-prof": f"node --cpu-prof work.js {size}"}
    if shutil.which("go"):
        timed("go test -c -o work.test work_test.go", folder)
        go = f"./work.test -test.bench=. -test.benchtime={size * 2_000_000}x"
        languages["Go"] = {"alone": go, "-test.cpuprofile, 100 Hz": f"{go} -test.cpuprofile=cpu.pb"}
    for contenders in languages.values():
        for name, options in [("whyslow, cpu and wall", "--kind cpu,wall"), ("whyslow, all four", "")]:
            contenders[name] = f"{shlex.quote(WHYSLOW)} profile {options} -o out -- {contenders['alone']}"
    return languages


def ratio(profiled: list[Timing], alone: list[Timing], field: int) -> float:
    def own(timing: Timing) -> float:
        return float(re.findall(r"workload (\S+) (\S+)", timing.output)[-1][field])

    return statistics.median(own(first) / own(second) for first, second in zip(profiled, alone))


def main() -> None:
    quick = argument_parser(__doc__).parse_args().quick
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for language, contenders in contenders_by_language(folder, 3 if quick else 10).items():
            runs = {name: partial(timed, line, folder) for name, line in contenders.items()}
            timings = interleaved(runs, 5 if quick else 11)
            alone = timings.pop("alone")
            for profiler, profiled in timings.items():
                slowdown = ratio(profiled, alone, 0)
                verdict = ("met" if slowdown <= TARGET else "missed") if profiler.startswith("whyslow") else ""
                rows.append([language, profiler, f"{slowdown:.2f}", f"{ratio(profiled, alone, 1):.2f}", verdict])
    header = ["Language", "Profiler", "Time", "CPU time", f"Time at most {TARGET:.2f}"]
    print_table("Slowdown under a profiler, in other languages", header, rows)


if __name__ == "__main__":
    main()
