// One process and one browser for all tests.
import { testCases } from "./cases";
import { testDiagnosis } from "./diagnosis";
import { testGraphs } from "./graphs";
import { cleanUp } from "./support";
import { testSvg } from "./svg";

await testGraphs();
await testSvg();
await testCases();
await testDiagnosis();
await cleanUp();
