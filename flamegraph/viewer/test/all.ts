// One process for all tests. Each runs in every browser, on files that are made once.
import "./graphs";
import "./search";
import "./svg";
import "./cases";
import "./findings";
import "./diagnosis";
import "./history";
import { runVisits } from "./support";

await runVisits(new RegExp(process.argv[2] ?? ""));
